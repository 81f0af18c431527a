"""The protocols for mentions: given spans, plain text, and given candidates."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from linkwright.bench.entries import Benchmark, Case, Method, Problem, through_link
from linkwright.blocking import BlockingStrategy
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.source import EntitySource
from linkwright.datasets.catalogue import CHATEL, GSC_PLUS, NCBI_DISEASE
from linkwright.datasets.mentions import HPO, MEDIC, data_file, load_chatel, load_gsc, load_ncbi
from linkwright.eval.annotated.linked_mentions import score_mentions
from linkwright.formats import read_entities

MENTIONS = "mentions"

_BRANCHES = ("HP:0000118", "HP:0000005")  # phenotypic abnormality, and mode of inheritance
_NCBI = "The 960 test spans, without their types, against all of MEDIC, in shuffled order"


class _Offered(BlockingStrategy):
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


def _ncbi(folder: Path, seed: int) -> list[Case]:
    (mentions, gold), medic = load_ncbi(folder, "test"), _shuffled(folder, MEDIC, seed)
    return [Case(Problem(mentions, medic), partial(score_mentions, gold=gold, kb=medic))]


def _ncbi_known(folder: Path, seed: int) -> list[Case]:
    medic = _shuffled(folder, MEDIC, seed)
    mentions = load_ncbi(folder, "train+dev+test")[0]
    known, gold = (load_ncbi(folder, split)[1] for split in ("train+dev", "test"))
    score = partial(score_mentions, gold=gold, kb=medic, partial_gold=True)
    return [Case(Problem(mentions, medic, {"known": known}), score)]


def _gsc(folder: Path, seed: int) -> list[Case]:
    (documents, gold), hpo = load_gsc(folder, "test"), _shuffled(folder, HPO, seed)
    problem = Problem(documents, hpo, {"under": _BRANCHES})
    return [Case(problem, partial(score_mentions, gold=gold, kb=hpo))]


def _chatel(name: str, folder: Path, seed: int) -> list[Case]:
    mentions, entities, offers, gold = load_chatel(data_file(folder, name), seed)
    problem = Problem(mentions, entities, {"blocking": _Offered(offers, entities)})
    return [Case(problem, partial(score_mentions, gold=gold))]


MENTION_BENCHMARKS = {
    "ncbi-disease": Benchmark("el", MENTIONS, NCBI_DISEASE, _ncbi, f"{_NCBI}; no training."),
    "ncbi-disease-known": Benchmark(
        "el", MENTIONS, NCBI_DISEASE, _ncbi_known, f"{_NCBI}; train and dev are known."
    ),
    "gsc-plus": Benchmark(
        "el",
        MENTIONS,
        GSC_PLUS,
        _gsc,
        "The 206 test abstracts as plain text, against HPO's phenotype and inheritance branches; "
        "spans must be exact, and gold outside those branches counts as missed.",
    ),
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
