"""Which encoder suits two dictionaries."""

import polars as pl

from linkwright.encoders import DEFAULT_ENCODER
from linkwright.encoders.multilingual import MULTILINGUAL_ENCODER
from linkwright.text.normalise import words

LARGER_ENCODER = "sentence-transformers/all-mpnet-base-v2"

# Common in English definitions, and rare as words of other languages.
_ENGLISH = ("the", "of", "or", "and", "that", "with", "which", "who", "from", "something")
_ENGLISH_SHARE = 0.04
_FEWEST_WORDS = 50
# The larger encoder makes a job about five times as long, so large jobs go without.
_MOST_SENSES = 10_000


def usual_encoder(definitions: pl.Series) -> str:
    """Name the small English encoder for English definitions, and a multilingual one otherwise.

    >>> usual_encoder(pl.Series(["the edge of a river"])) == DEFAULT_ENCODER
    True
    """
    tokens = words(definitions).str.split(" ").explode().drop_nulls()
    english = tokens.is_in(_ENGLISH).sum() >= _ENGLISH_SHARE * len(tokens)
    too_few_to_tell = len(tokens) < _FEWEST_WORDS and "".join(definitions.drop_nulls()).isascii()
    return DEFAULT_ENCODER if english or too_few_to_tell else MULTILINGUAL_ENCODER


def larger_encoder(usual: str, senses: int) -> str | None:
    """Name the encoder worth adding to the usual one when learning on this many senses."""
    return LARGER_ENCODER if usual == DEFAULT_ENCODER and senses <= _MOST_SENSES else None
