"""What is found in a text."""

from typing import NamedTuple

# How a span can come to stand for an alias, other than being `spelled` as it is.
WAYS = {
    "reworded": "a rewording of the alias",
    "listed": "an item of a list",
    "adjective": "the adjective of the alias",
    "abbreviation": "a short form that the document defines",
}


class Alias(NamedTuple):
    """A name and its concept.

    Args:
        loose: Whether it is only a related, narrower or broader synonym.
        spelling: The text, or another way to write it, such as "IL6" for "IL-6".
    """

    text: str
    id: str
    preferred: bool
    loose: bool
    spelling: str


class Match(NamedTuple):
    """A span of a text, the alias that it stands for, and in which of the `WAYS`."""

    start: int
    end: int
    alias: Alias
    way: str
