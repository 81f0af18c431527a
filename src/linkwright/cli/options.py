"""Options that several commands take, declared once so that they read the same in each."""

import logging
from typing import Annotated

from typer import Option

SourceId = Annotated[str | None, Option(metavar="COLUMN", help="The source's id column.")]
TargetId = Annotated[str | None, Option(metavar="COLUMN", help="The target's id column.")]
SourceLabel = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="The source's name column; repeatable.")
]
TargetLabel = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="The target's name column; repeatable.")
]
Ignore = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A column that is no evidence; repeatable.")
]
MustAgree = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN[=COLUMN]",
        help="Rows whose filled values differ here never match; repeatable.",
    ),
]
Compare = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN=COLUMN[:KIND]",
        help="Compare these two columns, as a kind such as person, address or date; repeatable.",
    ),
]
Under = Annotated[
    list[str] | None,
    Option(metavar="ID", help="Keep only this branch of an ontology; repeatable."),
]
Encoder = Annotated[
    str | None,
    Option(metavar="NAME", help="A Hugging Face model or folder, to compare meanings; or none."),
]
Preset = Annotated[
    str | None, Option(metavar="NAME", help="For words: fast (the default) or accurate.")
]
Recogniser = Annotated[
    str | None,
    Option(metavar="NAME", help="A tagger that finds mentions, in place of the aliases."),
]
TrustRemoteCode = Annotated[
    bool, Option("--trust-remote-code", help="Let a GLiNER model run code of its own.")
]
Jobs = Annotated[
    int | None, Option(metavar="N", help="How many threads to use; by default one a core.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Say only warnings and errors.")]


def say_only_warnings() -> None:
    """Do what `--quiet` asks."""
    logging.getLogger("linkwright").setLevel(logging.WARNING)
