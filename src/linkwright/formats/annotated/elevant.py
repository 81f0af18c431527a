"""ELEVANT's JSON Lines (Bast, Hertel and Prange, EMNLP 2022): characters, ends excluded."""

import re
from functools import partial

import polars as pl

from linkwright.core.annotations import Annotations
from linkwright.core.errors import warn
from linkwright.formats.annotated.collector import Collector, Record

PREDICTIONS = re.compile(r'"entity_mentions"\s*:')
_NO_CONCEPT = re.compile(r"<NIL>|<NO_MAPPING>|Unknown.*|NIL|")
_LITERALS = ("QUANTITY", "DATETIME")
_COLUMNS: dict[str, pl.DataType] = {"optional": pl.Boolean(), "alternative": pl.Boolean()}


def read(text: str, name: str, *, predicted: bool) -> Annotations:
    """Read the gold `labels`, or a system's `entity_mentions`.

    Documents keep their annotated part in `evaluation_start` and `evaluation_end`. A gold span
    says whether it is `optional`, and whether it is an `alternative` to a longer one.
    """
    # An output repeats the gold, and an article with no prediction has nothing else. So the whole
    # file decides which key is read.
    if predicted and not PREDICTIONS.search(text):
        warn(f"{name} has no entity_mentions, so its gold labels are taken for its predictions")
        predicted = False
    found = Collector(name, "characters", span_columns=_COLUMNS)
    return found.read_json(text, partial(_add_article, predicted=predicted))


def _add_article(found: Collector, value: object, predicted: bool) -> None:
    article = found.fields(value, "text")
    text = found.text(article["text"])
    start, end, *_ = found.items(article.get("evaluation_span") or [0, len(text)], 2)
    found.add_document(
        article.get("id"),
        text=text,
        evaluation_start=found.index(start),
        evaluation_end=found.index(end),
    )
    for item in found.items(article.get("entity_mentions" if predicted else "labels") or []):
        mention = found.fields(item, "span")
        _add_mention(found, mention, mention.get("id" if predicted else "entity_id"))


def _add_mention(found: Collector, mention: Record, given: object) -> None:
    start, end, *_ = found.items(mention["span"], 2)
    concept = found.text(given or "")
    literal = concept in _LITERALS
    found.add_span(
        start,
        end,
        mention.get("type"),
        ids=[] if literal or _NO_CONCEPT.fullmatch(concept) else [concept],
        score=mention.get("score"),
        optional=literal or bool(mention.get("optional")),
        alternative=mention.get("parent") is not None,
    )
