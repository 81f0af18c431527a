"""Whether two sides' names can be compared by spelling, or need the multilingual encoder."""

import polars as pl

from linkwright.core.entities import Entities
from linkwright.encoders import Encoder, load_encoder
from linkwright.text.languages import language_of_texts
from linkwright.text.normalise import words

# A language counts for a side if this share of its named entities have a label in it.
_COVERAGE = 0.3
# Sides that have this share of their words in common are spelled alike, whatever their tags say.
_SHARED_WORDS = 0.5
_SHARED_WORDS_IF_UNTAGGED = 0.2
_PROPER_SHARE = 0.5


def given_encoder(encoder: str | Encoder | None) -> tuple[bool, Encoder | None]:
    """Return whether the choice of an encoder is left to the linker, and else the one to use."""
    if encoder is None or encoder == "auto":
        return True, None
    return False, load_encoder(encoder) if isinstance(encoder, str) else encoder


def unshared_languages(source: Entities, target: Entities) -> str | None:
    """Say so, if the two sides' names share no language. Without tags the language is guessed."""
    tagged = _tagged_languages(source), _tagged_languages(target)
    labels = _labels(source), _labels(target)
    if tagged[0] & tagged[1] or not all(map(len, labels)):
        return None
    ours, theirs = (set(words(each).str.extract_all(r"\p{L}{2,}").explode()) for each in labels)
    enough = _SHARED_WORDS if all(tagged) else _SHARED_WORDS_IF_UNTAGGED
    if len((ours & theirs) - {None}) >= enough * min(len(ours), len(theirs)):
        return None
    ours, theirs = (
        tags or {language_of_texts(each) or ""} for tags, each in zip(tagged, labels, strict=True)
    )
    if ours & theirs or "" in ours | theirs:
        return None
    named = " against ".join(", ".join(sorted(each)) for each in (ours, theirs))
    return f"the names share no language ({named})"


def are_proper(source: Entities, target: Entities) -> bool:
    """Tell proper names by their capitals. German has them anyway, so either side can deny it."""
    for labels in _labels(source), _labels(target):
        cased = labels.filter(labels.str.contains(r"[\p{Lu}\p{Ll}]"))
        capitalised = cased.str.contains(r"\p{Lu}").sum()
        if 2 * len(cased) > len(labels) and capitalised < _PROPER_SHARE * len(cased):
            return False
    return True


def _labels(side: Entities) -> pl.Series:
    return side.flat_labels()[1].cast(pl.String)


def _tagged_languages(side: Entities) -> set[str]:
    code = pl.element().str.extract("^([a-zA-Z]+)").str.to_lowercase()
    tags = side.table["label_languages"].list.eval(code).list.unique().explode().drop_nulls()
    least = _COVERAGE * side.names.count()
    return {tag for tag, count in tags.value_counts().iter_rows() if count >= least}
