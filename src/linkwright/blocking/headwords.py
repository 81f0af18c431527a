"""Blocking two dictionaries on their headwords."""

import polars as pl

from linkwright.blocking.base import BlockingStrategy, gather
from linkwright.blocking.dictionaries import as_dictionary
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import warn
from linkwright.core.source import EntitySource
from linkwright.formats.lexical.parts_of_speech import coarse_pos
from linkwright.text.normalise import exact_key, fold_word

_POS_COLUMNS = ("pos", "part of speech", "part_of_speech", "partofspeech")


class SameHeadword(BlockingStrategy):
    """Proposes every pair of senses with the same lemma and part of speech.

    A sense with no part of speech suits any. Case and accents count only between lemmas that
    both dictionaries have, so `Turkey` meets `turkey` unless each has its own counterpart.
    """

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        if isinstance(target, EntitySource):
            dictionary, lemmas = as_dictionary(target), source.names.drop_nulls().unique().sort()
            target = gather(sense for lemma in lemmas for sense in dictionary.senses(lemma))
        pairs = _headwords(source).join(_headwords(target), on="key", maintain_order="left_right")
        agree = (pl.col("pos") == pl.col("pos_right")).fill_null(True)
        if pairs.height and not pairs.select(agree.any()).item():
            left, right = pairs.select("pos", "pos_right").row(0)
            warn(f"no parts of speech agree, as {left!r} and {right!r} do not: they are ignored")
        else:
            pairs = pairs.filter(agree)
        same = pl.col("lemma") == pl.col("lemma_right")
        pairs = pairs.filter(same | ~(same.any().over("row") & same.any().over("row_right")))
        return Candidates.from_pairs(source, target, pairs["row"], pairs["row_right"])


def _headwords(senses: Entities) -> pl.DataFrame:
    column = next((name for name in _POS_COLUMNS if name in senses.properties.columns), None)
    tags = [None] * len(senses) if column is None else senses.properties[column].to_list()
    rows = [
        (row, lemma, fold_word(exact_key(lemma)), _part_of_speech(tag))
        for row, (lemma, tag) in enumerate(zip(senses.names, tags, strict=True))
        if lemma
    ]
    schema = {"row": pl.Int64, "lemma": pl.String, "key": pl.String, "pos": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def _part_of_speech(tag: object) -> str | None:
    return (coarse_pos(tag) or exact_key(tag) or None) if isinstance(tag, str) else None
