"""The protocols for mentions: given spans, plain text, and given candidates."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np

from linkwright.bench.entries import Benchmark, Case, Method, Problem, through_link
from linkwright.bench.scores import with_untuned
from linkwright.blocking import BlockingStrategy
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.datasets.catalogue import CHATEL, GSC_PLUS, NCBI_DISEASE
from linkwright.datasets.mentions import HPO, MEDIC, load_chatel, load_gsc, load_ncbi
from linkwright.datasets.storage import data_file
from linkwright.eval.annotated.linked_mentions import score_mentions
from linkwright.eval.metric import Metric, ratio
from linkwright.eval.report import EvaluationReport
from linkwright.formats import read_entities
from linkwright.sources.resolving import resolver

MENTIONS = "mentions"

_PHENOTYPES, _INHERITANCE = "HP:0000118", "HP:0000005"
_FIRST = Metric(
    "accuracy@1", "correct best candidates / gold mentions with an id", ("first", "linkable"), ratio
)
_NCBI = "The 960 test spans, without their types, against all of MEDIC, in shuffled order"


class Offered(BlockingStrategy):
    """Gives each mention the candidates that a data set lists for it."""

    def __init__(self, offers: Mapping[str, Sequence[str]], among: Entities) -> None:
        self.offers, self.among = offers, among

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        offers = [self.offers[mention] for mention in source.ids]
        rows = [row for row, ids in enumerate(offers) for _ in ids]
        columns = [self.among.positions[id_] for ids in offers for id_ in ids]
        return Candidates.from_pairs(source, self.among, rows, columns)


def _shuffled(folder: Path, name: str, seed: int) -> Entities:
    concepts = read_entities(data_file(folder, name))
    return concepts.take(np.random.default_rng(seed).permutation(len(concepts)))


def _ncbi(folder: Path, seed: int, *, known: bool = False, nil: bool = False) -> list[Case]:
    medic, gold = _shuffled(folder, MEDIC, seed), load_ncbi(folder, "test")[1]
    mentions = load_ncbi(folder, "train+dev+test" if known else "test")[0]
    told = load_ncbi(folder, "train+dev")[1] if known else gold.clear()
    if nil:
        concept = resolver(medic)
        used = sorted(set(filter(None, map(concept, [*told["target_id"], *gold["target_id"]]))))
        gone = set(np.random.default_rng(seed).choice(used, len(used) // 5, replace=False))
        told = told.filter([concept(id_) not in gone for id_ in told["target_id"]])
        medic = medic.take([row for row, id_ in enumerate(medic.ids) if id_ not in gone])

    def score(links: Links) -> EvaluationReport:
        decided, best = (
            score_mentions(each, gold, medic, nil=nil, partial_gold=True)
            for each in (links, links.rematch(min_probability=0))
        )
        outcomes = decided.outcomes.with_columns(first=best.outcomes["tp"])
        metrics = [_FIRST, *decided.definitions.values()]
        return EvaluationReport.from_outcomes(
            outcomes, metrics, counts=decided.counts, notes=decided.notes
        )

    return [Case(Problem(mentions, medic, {"known": told} if known else {}), score)]


def _gsc(branches: Sequence[str], folder: Path, seed: int) -> list[Case]:
    (documents, gold), hpo = load_gsc(folder, "test"), _shuffled(folder, HPO, seed)
    problem = Problem(documents, hpo, {"under": branches} if branches else {})
    return [Case(problem, partial(score_mentions, gold=gold, kb=hpo))]


def _chatel(name: str, folder: Path, seed: int) -> list[Case]:
    mentions, entities, offers, gold = load_chatel(data_file(folder, name), seed)
    problem = Problem(mentions, entities, {"blocking": Offered(offers, entities)})
    texts = zip(mentions.ids, mentions.table["text"], strict=True)
    tuning = {id_ for id_, at in texts if crc32(mentions.texts[at].encode()) % 3 == 0}
    return [Case(problem, lambda links: with_untuned(score_mentions(links, gold), tuning))]


MENTION_BENCHMARKS = {
    **{
        f"ncbi-disease{suffix}": Benchmark("el", MENTIONS, NCBI_DISEASE, cases, f"{_NCBI}; {rest}.")
        for suffix, cases, rest in (
            ("", partial(_ncbi), "no training"),
            ("-known", partial(_ncbi, known=True), "train and dev are known"),
            (
                "-nil",
                partial(_ncbi, known=True, nil=True),
                "train and dev are known, but a fifth of the gold's concepts are removed",
            ),
        )
    },
    **{
        f"gsc-plus{suffix}": Benchmark(
            "el",
            MENTIONS,
            GSC_PLUS,
            partial(_gsc, branches),
            f"The 206 test abstracts as plain text, against {part}; spans must be exact, and any "
            "other gold counts as missed.",
        )
        for suffix, branches, part in (
            ("", [_PHENOTYPES, _INHERITANCE], "HPO's phenotype and inheritance branches"),
            ("-whole", [], "all of HPO"),
            ("-phenotypes", [_PHENOTYPES], "HPO's phenotypes"),
        )
    },
    **{
        f"chatel-{short}": Benchmark(
            "el",
            MENTIONS,
            CHATEL,
            partial(_chatel, name),
            "The spans that have a gold title, each with its ten candidates or fewer, shuffled.",
        )
        for short, name in (
            ("oke-2015", "oke_2015.json"),
            ("oke-2016", "oke_2016.json"),
            ("rss-500", "RSS-500.json"),
        )
    },
}
MENTION_METHODS = {
    "mention-wording": Method(
        "classical",
        [MENTIONS],
        through_link(method="mention", encoder="none"),
        "Aliases by their spelling, with abbreviations, context and the document's other links.",
    ),
    "mention": Method(
        "deep",
        [MENTIONS],
        through_link(method="mention"),
        "Aliases by spelling and meaning, with abbreviations, context and the other links.",
        on_request=True,
    ),
}
