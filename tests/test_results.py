"""A floor under each row of the README's results, on a sample where the whole is slow."""

import runpy
from unittest.mock import patch

import pytest

from linkwright import dedupe, link
from linkwright.bench import run_named
from linkwright.bench.catalogue import BENCHMARKS
from linkwright.bench.graphs import ranked_case
from linkwright.datasets.graphs import load_openea
from linkwright.datasets.mentions import HPO, MEDIC, load_gsc, load_ncbi
from linkwright.datasets.senses import RaganatoDataset
from linkwright.datasets.storage import data_file, locate
from linkwright.eval import Evaluator, evaluate_senses
from linkwright.eval.annotated.linked_mentions import score_mentions
from linkwright.eval.clusters.scores import score_clusters
from linkwright.formats import read_entities, read_table


@pytest.mark.parametrize(
    ("dataset", "method", "floor"),
    [
        ("abt-buy", "table", 0.965),
        ("anatomy", "ontology", 0.933),
        ("conference", "ontology", 0.711),
        ("mwsa-english-no-labels", "sense-alignment", 0.725),
    ],
)
def test_whole_sets(shared, dataset, method, floor):
    (result,) = run_named([dataset], [method], data=shared)
    assert result.metrics["f1"] >= floor


def test_large_tables(root):
    source, target, gold = runpy.run_path(str(root / "benchmarks/synthetic/tables.py"))["generate"](
        5_000, 7
    )
    with patch("linkwright.linkers.tables.linker.LARGE_PAIRS", 0):
        links = link(source, target)
    assert Evaluator.evaluate_pairs(links, gold).metrics["f1"] >= 0.988


@pytest.mark.parametrize(
    ("name", "floor"), [("fake-1000", 0.95), ("geo-all", 0.95), ("patstat", 0.7)]
)
def test_duplicates(shared, name, floor):
    gold = read_table(shared / "clusters" / name / "clusters.csv").rename(
        {"cluster": "gold_cluster"}
    )
    found = dedupe(shared / "clusters" / name / "table.csv").to_frame()
    assert score_clusters(found.join(gold, "id")).metrics["f1"] >= floor


def test_graphs(shared):
    whole = load_openea(locate(BENCHMARKS["openea-d-w"].dataset, shared))
    case = ranked_case(whole.region(3_000, 0).disguised(0))
    links = link(case.problem.source, case.problem.target, **case.problem.options)
    assert case.score(links).metrics["Hits@1"] >= 0.535


def test_mentions(shared):
    """With no encoder, which would take minutes to read MEDIC."""
    folder = shared / "el/ncbi-disease"
    (mentions, gold), medic = load_ncbi(folder, "test"), read_entities(data_file(folder, MEDIC))
    links = link(mentions, medic, encoder="none", min_probability=0)
    assert score_mentions(links, gold, medic).metrics["accuracy"] >= 0.815


def test_mentions_in_plain_text(shared):
    """On the 22 dev abstracts, with no encoder."""
    folder = shared / "el/gsc-plus"
    (documents, gold), hpo = load_gsc(folder, "dev"), read_entities(data_file(folder, HPO))
    assert score_mentions(link(documents, hpo, encoder="none"), gold, hpo).metrics["f1"] >= 0.64


def test_word_senses(shared, wordnet):
    data = RaganatoDataset(shared / "wsd/raganato/semeval2015", wordnet=wordnet)
    mentions, _, gold = data.load()
    assert evaluate_senses(link(mentions[:150], wordnet), gold).metrics["precision"] >= 0.84
