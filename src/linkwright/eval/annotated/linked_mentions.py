"""Linked mentions, scored by the rule of BioSyn (Sung, Jeon, Lee and Kang, ACL 2020)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.eval.calibration import with_calibration
from linkwright.eval.metric import Metric, f1_score, ratio, share
from linkwright.eval.report import EvaluationReport
from linkwright.formats.graphs.iris import reconciled
from linkwright.formats.links.files import LinksLike, read_links
from linkwright.sources.resolving import ids_of, resolver, same_id

_ACCURACY = (
    Metric("accuracy", "correct mentions / gold mentions, NIL too", ("right", "gold"), ratio),
    Metric("complete", "the same, if no gold id may be left out", ("whole", "gold"), ratio),
)
_LINKED = (
    Metric("precision", "correct mentions / linked mentions", ("tp", "fp"), share),
    Metric("recall", "correct mentions / gold mentions with an id", ("tp", "fn"), share),
    Metric("f1", "harmonic mean of the two", ("tp", "fp", "fn"), f1_score),
)
_OFFERED = Metric(
    "candidate_recall",
    "mentions with a gold concept among their candidates / gold mentions with an id",
    ("offered", "linkable"),
    ratio,
)
_RULE = (
    "A link is right if any id of its concept is a gold id of the mention, and a mention with "
    "several links if all are. A gold mention without an id (NIL) is right if left unlinked."
)
_COUNTED = ("tp", "fp", "fn", "right", "whole", "gold", "linkable", "offered")
_OUTCOMES: dict[str, Any] = {
    **dict.fromkeys(("source_id", "target_id", "outcome"), pl.String),
    "answers": pl.List(pl.String),
    **dict.fromkeys(_COUNTED, pl.Int64),
}
_CARRIED: dict[str, Any] = {
    **dict.fromkeys(("document", "mention", "type"), pl.String),
    **dict.fromkeys(("start", "end"), pl.Int64),
}

_Fits = Callable[[str, str], bool]


def score_mentions(
    predicted: LinksLike,
    gold: LinksLike,
    kb: Entities | EntitySource | None = None,
    *,
    nil: bool = False,
    partial_gold: bool = False,
) -> EvaluationReport:
    """Score links from given or found spans. An item is a mention that either side has.

    Its outcome is `correct`, `wrong`, `missed` or, for a span that the gold lacks, `spurious`.

    Args:
        predicted: `Links` bring their concepts' other ids with them, and add `candidate_recall`.
        kb: The knowledge base, whose alternative and obsolete ids then count as their concept.
        nil: A gold id that `kb` lacks means "none of these". Otherwise it cannot be got right.
        partial_gold: Ignore the spans that the gold lacks.

    >>> score_mentions([("m1", "D1")], [("m1", "MESH:D1"), ("m2", None)]).metrics["accuracy"]
    1.0
    """
    listed = kb.ids if isinstance(kb, Entities) else ()
    rows, gold_rows = reconciled(
        read_links(predicted, target_ids=listed), read_links(gold, target_ids=listed, name="gold")
    )
    given, wanted = _by_source(rows), _by_source(gold_rows)
    offers = dict(predicted.rankings()) if isinstance(predicted, Links) else None
    notes = [_RULE]
    if kb is not None:
        resolve = resolver(kb)
        absent = [key for key, ids in wanted.items() if ids and not any(map(resolve, ids))]
        if absent:
            fate = "NIL" if nil else "errors (--nil makes them NIL)"
            notes.append(
                f"Gold mentions not in the knowledge base count as {fate}: {len(absent):,}."
            )
        if nil:
            wanted = {key: [id_ for id_ in ids if resolve(id_)] for key, ids in wanted.items()}
    fits = _id_test(predicted.target if kb is None and isinstance(predicted, Links) else kb)
    extra = [key for key, ids in given.items() if ids and key not in wanted]
    if partial_gold:
        notes.append(f"Linked spans that the gold lacks are ignored: {len(extra):,}.")
    judged = [
        _judge(key, given.get(key, []), wanted.get(key), (offers or {}).get(key, []), fits)
        for key in [*wanted, *([] if partial_gold else extra)]
    ]
    outcomes = _described(pl.DataFrame(judged, schema=_OUTCOMES), rows, gold_rows)
    counts = {"gold": len(wanted), "nil": sum(not ids for ids in wanted.values())}
    counts |= {
        word: int((outcomes["outcome"] == word).sum())
        for word in ("correct", "wrong", "missed", "spurious")
    }
    outcomes, more = with_calibration(outcomes, pl.col("target_id").is_not_null(), pl.col("tp"))
    metrics = [*_ACCURACY, *_LINKED, *([] if offers is None else [_OFFERED]), *more]
    return EvaluationReport.from_outcomes(outcomes, metrics, counts=counts, notes=notes)


def _by_source(rows: pl.DataFrame) -> dict[str, list[str]]:
    ids = pl.col("target_id").drop_nulls().unique(maintain_order=True)
    return dict(rows.group_by("source_id", maintain_order=True).agg(ids).iter_rows())


def _id_test(kb: Entities | EntitySource | None) -> _Fits:
    """Return the test of whether a predicted id and a gold one name one concept."""
    if kb is None:
        return same_id
    resolve = resolver(kb)

    @cache
    def names(id_: str) -> list[str]:
        concept = kb.get(resolve(id_) or id_)
        return [id_] if concept is None else ids_of(concept)

    @cache
    def fits(given: str, wanted: str) -> bool:
        ours = names(given)
        return any(same_id(id_, wanted) for id_ in ours) or resolve(wanted) == ours[0]

    return fits


def _judge(
    key: str, given: list[str], wanted: list[str] | None, offered: Iterable[str], fits: _Fits
) -> Mapping[str, Any]:
    answers = wanted or []
    right = bool(given) == bool(answers) and all(_any(id_, answers, fits) for id_ in given)
    whole = right and all(any(fits(id_, answer) for id_ in given) for answer in answers)
    error = "spurious" if wanted is None else "wrong" if given else "missed"
    counted = {
        "tp": right and bool(given),
        "fp": not right and bool(given),
        "fn": not right and bool(answers),
        "right": right,
        "whole": whole,
        "gold": wanted is not None,
        "linkable": bool(answers),
        "offered": any(_any(id_, answers, fits) for id_ in offered),
    }
    return {
        "source_id": key,
        "target_id": "|".join(given) or None,
        "answers": answers,
        "outcome": "correct" if right else error,
        **{name: int(value) for name, value in counted.items()},
    }


def _any(given: str, answers: Sequence[str], fits: _Fits) -> bool:
    return any(fits(given, answer) for answer in answers)


def _described(outcomes: pl.DataFrame, rows: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    """Add each mention's place and its least sure link's figures. The unit is the document."""
    places = pl.concat(
        side.select(
            "source_id",
            *(
                (pl.col(name) if name in side else pl.lit(None))
                .cast(dtype, strict=False)
                .alias(name)
                for name, dtype in _CARRIED.items()
            ),
        )
        for side in (gold, rows)
    )
    figures = [pl.col(name).min() for name in ("score", "probability") if name in rows]
    if "target_label" in rows:
        figures.append(pl.col("target_label").str.join(" | ").replace("", None))
    for more in (
        places.group_by("source_id").agg(pl.all().drop_nulls().first()),
        rows.group_by("source_id").agg(figures),
    ):
        outcomes = outcomes.join(more, on="source_id", how="left", maintain_order="left")
    unused = [name for name in _CARRIED if outcomes[name].is_null().all()]
    return outcomes.with_columns(
        source_label="mention", unit=pl.coalesce("document", "source_id")
    ).drop(unused)
