"""Scoring one file against another: the logic of `linkwright eval`."""

import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linkwright.core.errors import InputError, LinkwrightError, LinkwrightWarning
from linkwright.core.system.addresses import hidden
from linkwright.core.system.files import PathLike
from linkwright.eval.annotated import annotation_files, mention_files
from linkwright.eval.clusters.files import as_clusters, holds_clusters
from linkwright.eval.completion.paths import evaluate_paths
from linkwright.eval.links import link_files, senses
from linkwright.eval.links.sense_alignment import evaluate_alignment, holds_alignments
from linkwright.eval.report import EvaluationReport
from linkwright.formats.annotated.files import SENSE_KEYS, TITLES, recognise
from linkwright.formats.io.streams import read_start
from linkwright.formats.links import trec
from linkwright.formats.registry import links_format

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Kind:
    """One way to read and score a pair of files.

    Args:
        score: Takes the two paths, then the options as keywords.
        options: The names of the options that it takes.
        needs_gold: False where one file may hold both sides.
    """

    score: Callable[..., EvaluationReport]
    options: tuple[str, ...] = ()
    needs_gold: bool = True


KINDS = {
    "pairs": Kind(link_files.as_pairs, ("partial_gold", "source", "target")),
    "answers": Kind(link_files.as_answers, ("partial_gold", "source", "target")),
    "ranks": Kind(link_files.as_ranks, ("top_k", "best_answer", "ties", "source", "target")),
    "spans": Kind(
        annotation_files.as_spans, ("overlap", "untyped", "strict_tags", "labels"), needs_gold=False
    ),
    "relations": Kind(annotation_files.as_relations, ("strict_types", "labels"), needs_gold=False),
    "mentions": Kind(
        mention_files.as_mentions, ("nil", "labels", "kb", "partial_gold"), needs_gold=False
    ),
    "senses": Kind(senses.as_senses),
    "alignments": Kind(evaluate_alignment, ("partial_gold", "source", "target")),
    "clusters": Kind(as_clusters, ("partial_gold",)),
    "paths": Kind(evaluate_paths, ("train", "rules", "max_paths")),
}


def detect_kind(predicted: PathLike, gold: PathLike | None = None) -> str:
    """Return how to score these files, judging by their content. Tables of links are `pairs`."""
    aligned = any(holds_alignments(path) for path in (predicted, gold) if path is not None)
    if aligned and not (gold is not None and _is_reference_alignment(gold)):
        logger.info("read as aligned senses, and scored as alignments (--as overrides)")
        return "alignments"
    if any(holds_clusters(path) for path in (predicted, gold) if path is not None):
        logger.info("read as groups of rows, and scored as clusters (--as overrides)")
        return "clusters"
    if Path(predicted).is_file() and trec.is_run(read_start(predicted)):
        logger.info("read as a TREC run, and scored as ranks (--as overrides)")
        return "ranks"
    formats = [_annotation_format(path) for path in (predicted, gold) if path is not None]
    keyed = formats[-1] == SENSE_KEYS or formats == [SENSE_KEYS, None]
    if keyed or (gold is not None and senses.is_ufsac(gold)):
        logger.info("read as sense keys, and scored as senses (--as overrides)")
        return "senses"
    tabled = gold is not None and (formats[0] is None or formats[1] is None)
    if gold is not None and tabled and mention_files.holds_mention_links(predicted, gold):
        logger.info("read as linked mentions, and scored as mentions (--as overrides)")
        return "mentions"
    if not any(formats):
        return "pairs"
    kind = "spans"
    if "conll" not in formats:
        with warnings.catch_warnings():  # scoring reads the files again, and warns then
            warnings.simplefilter("ignore", LinkwrightWarning)
            kind = annotation_files.read_sides(predicted, gold).usual_kind()
    titles = dict.fromkeys(TITLES[name] for name in formats if name in TITLES)
    logger.info("read as %s, and scored as %s (--as overrides)", " and ".join(titles), kind)
    return kind


def _is_reference_alignment(path: PathLike) -> bool:
    """Ontologies' links have a `relation` too, and their gold comes in a format of its own."""
    found = Path(path).is_file() and links_format(path, read_start(path))
    return bool(found and found.name in ("alignment", "sssom"))


def _annotation_format(path: PathLike) -> str | None:
    """Triples and SSSOM are lines of words too, so they can pass for CoNLL or sense keys."""
    found = recognise(path)
    if found in (None, "nif"):
        return found
    return None if links_format(path, read_start(path)) else found


def evaluate_files(
    predicted: PathLike, gold: PathLike | None = None, *, kind: str | None = None, **options: Any
) -> EvaluationReport:
    """Score any system's output file against a gold file.

    Args:
        gold: May be left out if the output repeats it, as for conlleval, DyGIE and ELEVANT.
        kind: `pairs`, `answers`, `ranks`, `spans`, `relations`, `mentions`, `senses`,
            `alignments`, `clusters` or `paths`. By default the files' content decides.
        options: `partial_gold` for pairs, answers and clusters; `top_k`, `best_answer` and `ties`
            for ranks, as in `Evaluator`; `source` and `target`, the linked tables, to label the
            outcomes of those three. `overlap`, `untyped` and `strict_tags` for spans,
            `strict_types` for relations, `nil` and `kb` (the knowledge base, for its other
            ids) for mentions, and `labels` for all three.
            `train`, `rules` and `max_paths` for paths.
            An option that is `None` or `False` counts as not given.
    """
    predicted, gold = hidden(predicted), hidden(gold)
    if kind is None and options.get("rules"):
        kind = "paths"
    if kind is None:
        kind = "mentions" if options.get("kb") else detect_kind(predicted, gold)
    if kind not in KINDS:
        raise LinkwrightError(f"cannot evaluate as {kind!r}: choose from {', '.join(KINDS)}")
    given = {name: v for name, v in options.items() if v is not None and v is not False}
    for name in given:
        if name not in KINDS[kind].options:
            takers = " or ".join(other for other in KINDS if name in KINDS[other].options)
            cause = f"applies to {takers}, not to {kind}" if takers else "is not an option"
            raise LinkwrightError(f"--{name.replace('_', '-')} {cause}")
    if gold is None and KINDS[kind].needs_gold:
        raise InputError(
            predicted, "holds only one side: give the gold file too (for compare, by --gold)"
        )
    return KINDS[kind].score(predicted, gold, **given)
