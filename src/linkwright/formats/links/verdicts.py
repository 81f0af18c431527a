"""A column that says of each pair whether it is a link, as labelled sets of pairs have."""

import polars as pl

from linkwright.formats.links.relations import EXACT, NEGATED, UNSURE
from linkwright.formats.tables.header_words import header_key

_WORDS = {
    EXACT: "true t yes y match matched same duplicate positive correct accept accepted relevant",
    NEGATED: """false f no n nomatch nonmatch notmatch notamatch mismatch different distinct
        negative incorrect wrong reject rejected irrelevant notrelevant nonrelevant""",
    UNSURE: "? unsure unknown maybe uncertain skip skipped nojudgement",
}
_MEANINGS = {word: verdict for verdict, words in _WORDS.items() for word in words.split()}
_YES_OR_NO = """label labels match ismatch matching matched gold isduplicate duplicate matchlabel
    verdict decision judgement judgment correct iscorrect same issame groundtruth truth"""
# Whole numbers, of which any above 0 is a yes.
_GRADES = ("relevance", "rel", "relevant", "isrelevant", "relevancegrade", "qrel")
# Splink's, from 0 to 1, which it cuts in the middle.
_CLERICAL = "clericalmatchscore"


def find_verdicts(frame: pl.DataFrame, ids: list[str]) -> pl.Series | None:
    """Return `exact`, `negated` or `?` for each row, under the header of the column that says so.

    A blank is a pair that nobody has judged yet.
    """
    keys = {header_key(header) for header in frame.columns}
    grades = (*_GRADES, "score") if keys == {"queryid", "corpusid", "score"} else _GRADES  # BEIR
    for column in frame:
        if column.dtype != pl.String or column.name in ids:
            continue
        if (key := header_key(column.name)) not in (*_YES_OR_NO.split(), *grades, _CLERICAL):
            continue
        texts = column.str.normalize("NFKC").str.strip_chars().replace("", None)
        if texts.is_null().all():
            continue
        value = pl.lit(texts.str.replace(",", ".").cast(pl.Float64, strict=False))
        if key == _CLERICAL:
            fits = value.is_between(0, 1)
        else:
            fits = value == value.floor() if key in grades else value.is_in([-1.0, 0.0, 1.0])
        words = texts.str.to_lowercase().str.replace_all("[ _-]", "")
        verdicts = pl.select(
            pl.when(fits)
            .then(pl.when(value >= 0.5).then(pl.lit(EXACT)).otherwise(pl.lit(NEGATED)))
            .otherwise(words.replace_strict(_MEANINGS, default=None, return_dtype=pl.String))
        ).to_series()
        if verdicts.null_count() == texts.null_count():
            return verdicts.fill_null(UNSURE).alias(column.name)
    return None
