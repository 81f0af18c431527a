"""Completing one graph with rules: the logic of `linkwright reason`."""

import logging
import os
import pathlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from linkwright.core.errors import InputError, LinkwrightError, require_positive
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.eval.completion.ranks import evaluate_completion
from linkwright.eval.report import EvaluationReport
from linkwright.formats.completion.facts import Facts, Triples, read_facts, triple_table
from linkwright.formats.completion.labels import read_labels
from linkwright.formats.completion.path_files import StoredPaths, hop_record, write_paths
from linkwright.reasoning import Answer, RuleReasoner, RuleSet

_FORMAT_VERSION = 1
_LABEL_FILES = ("entities.json", "relations.json")
_WORD = re.compile(r"""(?:"([^"]+)"|'([^']+)')(?=\s|$)|(\S+)""")

logger = logging.getLogger(__name__)


class AnsweredQuery(NamedTuple):
    """A query by id, with `None` for the end that is asked for; in labels; and its answers."""

    head: str | None
    relation: str
    tail: str | None
    text: str
    answers: list[Answer]


@dataclass(frozen=True)
class Reasoning:
    """A fitted reasoner, its answers, and its scores on the `valid` or `test` triples."""

    reasoner: RuleReasoner
    queries: list[AnsweredQuery]
    reports: dict[str, EvaluationReport]

    def to_dict(self) -> dict[str, Any]:
        """Return the rules' count and origin, the answers and the scores, ready for JSON."""
        rules = self.reasoner.rules
        return {
            "format_version": _FORMAT_VERSION,
            "rules": {"count": len(rules), "origin": rules.origin._asdict()},
            "queries": [
                query._asdict() | {"answers": list(map(_answer_record, query.answers))}
                for query in self.queries
            ],
            **{name: report.to_dict() for name, report in self.reports.items()},
        }


def reason(
    train: Triples,
    queries: str | Sequence[str] = (),
    *,
    valid: Triples | None = None,
    test: Triples | None = None,
    rules: RuleSet | PathLike | None = None,
    labels: Mapping[str, str] | PathLike | Sequence[PathLike] = (),
    top_k: int = 10,
    known: bool = False,
    save_rules: PathLike | None = None,
    save_paths: PathLike | None = None,
    budget: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Reasoning:
    """Mine rules from a graph, or apply given ones, to answer queries or score held-out triples.

    Args:
        queries: Each is `HEAD RELATION ?` or `? RELATION TAIL`, in ids or labels. Quote a part
            that has spaces.
        valid: Filters the ranks of `test`. Without `test`, it is scored itself.
        labels: Names to show, or files of them. By default, those in `train` and in any
            `entities.json` and `relations.json` beside it.
        known: Also list the answers that the graph already holds.
        save_paths: Where to write the paths of the scored triples' tail queries.
    """
    require_positive("top_k", top_k)
    if rules is not None and budget is not None:
        raise LinkwrightError("--budget is for mining, and --rules takes the place of that")
    if save_paths is not None and valid is None and test is None:
        raise LinkwrightError("--save-paths needs the triples of --test or --valid")
    # Everything is checked first, because mining can take minutes.
    for output in filter(None, (save_rules, save_paths)):
        _check_output(output, inputs=(train, valid, test))
    miner = RuleReasoner(budget=1.0 if budget is None else budget, seed=seed, jobs=jobs)
    if isinstance(train, str | os.PathLike):
        facts = read_facts(train)
        labels = labels or _label_files(train)
    else:
        facts = Facts(triple_table(train, "train"))
    names = facts.labels | _labels(labels)
    held_out = {
        name: triple_table(triples, name, held_out=True)
        for name, triples in (("valid", valid), ("test", test))
        if triples is not None
    }
    texts = [queries] if isinstance(queries, str) else queries
    asked = [_parse(text, facts.triples, names) for text in texts]
    if rules is None:
        reasoner = miner.fit(facts.triples, labels=names)
    else:
        reasoner = RuleReasoner.from_rules(rules, facts.triples, labels=names, jobs=jobs)
    if save_rules is not None:
        reasoner.rules.write(save_rules)
    for query in asked:
        if query.head is not None:
            query.answers.extend(reasoner.tails(query.head, query.relation, top_k, known=known))
        elif query.tail is not None:
            query.answers.extend(reasoner.heads(query.relation, query.tail, top_k, known=known))
    reports = {}
    if held_out:
        name, scored = held_out.popitem()
        reports[name] = evaluate_completion(
            reasoner, scored, train=facts.triples, valid=held_out.get("valid", ())
        )
        if save_paths is not None:
            write_paths(_paths(reasoner, scored), save_paths)
    return Reasoning(reasoner, asked, reports)


def _check_output(output: PathLike, inputs: Sequence[object]) -> None:
    file = pathlib.Path(output).resolve()
    if not file.parent.is_dir():
        raise InputError(output, "cannot write: there is no such folder")
    if file in (pathlib.Path(i).resolve() for i in inputs if isinstance(i, str | os.PathLike)):
        raise InputError(output, "is an input, and would be overwritten")


def _label_files(train: PathLike) -> list[pathlib.Path]:
    files = [f for name in _LABEL_FILES if (f := pathlib.Path(train).with_name(name)).is_file()]
    for file in files:
        logger.info("labels from %s (--labels overrides)", file)
    return files


def _labels(given: Mapping[str, str] | PathLike | Sequence[PathLike]) -> dict[str, str]:
    if isinstance(given, Mapping):
        return dict(given)
    files = [given] if isinstance(given, str | os.PathLike) else given
    return {id_: label for file in files for id_, label in read_labels(file).items()}


def _parse(text: str, triples: pl.DataFrame, labels: Mapping[str, str]) -> AnsweredQuery:
    words = ["".join(groups) for groups in _WORD.findall(text)]
    if len(words) != 3 or words[1] == "?" or (words[0] == "?") == (words[2] == "?"):
        raise LinkwrightError(
            'expected a query such as "HEAD RELATION ?" or "? RELATION TAIL", with quotes round '
            f"a part that has spaces, not {text!r}"
        )
    entities = {*triples["head"].unique(), *triples["tail"].unique()}
    head, tail = (None if w == "?" else _id(w, entities, labels, "entity") for w in words[::2])
    relation = _id(words[1], set(triples["relation"].unique()), labels, "relation")
    shown = ("?" if id_ is None else labels.get(id_, id_) for id_ in (head, relation, tail))
    return AnsweredQuery(head, relation, tail, "({}, {}, {})".format(*shown), [])


def _id(word: str, ids: Collection[str], labels: Mapping[str, str], noun: str) -> str:
    if (bare := word.removeprefix("<").removesuffix(">")) in ids or word in ids:
        return word if word in ids else bare
    named = sorted(id_ for id_ in ids if labels.get(id_, "").casefold() == word.casefold())
    if not named:
        raise LinkwrightError(f"the graph has no {noun} {word!r}")
    if len(named) > 1:
        raise LinkwrightError(f"{word!r} is the label of {', '.join(named[:5])}: give the id")
    return named[0]


def _paths(reasoner: RuleReasoner, triples: pl.DataFrame) -> StoredPaths:
    queries = triples.select("head", "relation").unique(maintain_order=True).rows()
    paths = {query: reasoner.generate_paths(*query) for query in track(queries, "Finding paths")}
    return StoredPaths(paths, reasoner.rules.origin)


def _answer_record(answer: Answer) -> dict[str, Any]:
    reasons = [
        {"rule": rule._asdict(), "hops": list(map(hop_record, hops)), "text": text}
        for rule, hops, text in answer.reasons
    ]
    return {"id": answer.id, "label": answer.label, "score": answer.score, "reasons": reasons}
