"""The path for large tables, forced on small ones."""

import logging
import runpy
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from linkwright import Entity, FeatureClassifierLinker, link, read_entities
from linkwright.blocking import LabelOverlap
from linkwright.core.system.threads import limited_threads
from linkwright.datasets.records import load_leipzig
from linkwright.linkers.tables.large.settling import settled
from linkwright.linkers.tables.linker import TableLinker
from linkwright.linkers.tables.standing import competed
from linkwright.matching.competition import LargeCompetition, Pairs
from linkwright.pipeline.deciding import LikelyPairs
from linkwright.pipeline.plans import as_candidates, sample_of


@pytest.fixture(scope="module", autouse=True)
def _large():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("linkwright.linkers.tables.linker.LARGE_PAIRS", 0)
        patch.setattr("linkwright.linkers.tables.linker._FITTED_SOURCES", 500)
        yield


@pytest.fixture(scope="module")
def people(root):
    generate = runpy.run_path(str(root / "benchmarks" / "synthetic" / "tables.py"))["generate"]
    source, target, gold = generate(1_200, seed=3)
    return source, target, gold.rows()


@pytest.fixture(scope="module")
def links(people):
    return link(*people[:2])


def f1(links, gold):
    return 2 * len(set(links.pairs()) & set(gold)) / (len(links) + len(gold))


def test_people_are_linked_from_a_few_candidates_each(people, links):
    assert f1(links, people[2]) > 0.97
    assert len(links.candidates) < 3 * len(links.source)


def test_row_order_changes_nothing_and_the_switch_is_told(people, links, caplog):
    with caplog.at_level(logging.INFO):
        again = link(people[0].reverse(), people[1].reverse())
    assert sorted(again.to_frame().rows()) == sorted(links.to_frame().rows())
    assert "finding candidates by rare keys" in caplog.text
    assert "exact search" in caplog.text


def test_any_batches_give_the_same_links(shared):
    """Products have codes, prices and long texts, whose weights must not come from the batch."""
    data = load_leipzig("abt_buy", shared / "records" / "abt_buy").disguised(0)
    source, whole = data.source, link(data.source, data.target)
    plan = TableLinker().plan(sample_of(source), data.target, len(source))
    cuts = [0, 1, 1, 40, len(source)]
    pairs = pl.concat(plan.score(source[a:b]) for a, b in pairwise(cuts))
    assert (
        plan.matcher.match(as_candidates(plan.compete(pairs))).to_frame().equals(whole.to_frame())
    )
    assert f1(whole, data.gold) > 0.9
    kept, likely = plan.recall(source[:100])
    assert 50 < 0.9 * likely < kept <= likely


def test_a_date_is_read_alike_in_any_batch(people):
    """By itself, 03/04/1971 would not show that the month comes first."""
    slashed = pl.col("birth_date").str.replace(r"(\d+)-(\d+)-(\d+)", "$2/$3/$1")
    source, target = read_entities(people[0].with_columns(slashed)), read_entities(people[1])
    plan = TableLinker().plan(sample_of(source), target, len(source))
    rows = people[0]["birth_date"].str.contains(r"-0[1-4]-0[5-9]$").arg_true().to_numpy()
    alone = plan.score(source.take(rows))
    among = plan.score(source).filter(pl.col("source_id").is_in(alone["source_id"].implode()))
    assert len(rows) > 20
    assert alone.equals(among)


def test_an_explanation_accounts_for_the_score(links):
    unrivalled = max(links, key=lambda found: (not found.alternatives, found.score))
    why = links.explain(unrivalled.source_id)
    assert why.base + sum(piece.amount for piece in why.evidence) == pytest.approx(why.score, abs=1)
    assert {"name", "birth_date"} <= {piece.name for piece in why.evidence}


def test_a_small_share_of_the_sources_teaches_enough(root, monkeypatch):
    """Few of a sampled source's rivals are sampled too. Clear pairs are only estimated."""
    monkeypatch.setattr("linkwright.linkers.tables.linker._FITTED_SOURCES", 3_500)
    generate = runpy.run_path(str(root / "benchmarks" / "synthetic" / "tables.py"))["generate"]
    source, target, gold = generate(14_000, seed=3)
    links = link(source, target)
    assert f1(links, gold.rows()) > 0.985
    best = max(links[:200], key=lambda found: (not found.alternatives, found.score))
    why = links.explain(best.source_id)
    assert "estimate" in {piece.name for piece in why.evidence}
    assert why.rivals == pytest.approx(0, abs=0.05)


def test_known_links_stand_and_rejected_ones_go(people, links):
    (first, taken), (second, _), wrong = links.pairs()[:3]
    steered = link(*people[:2], known=[(second, taken)], rejected=[wrong])
    assert (second, taken) in steered.pairs()
    assert not {(first, taken), wrong} & set(steered.pairs())
    assert steered.explain(second, taken).probability == 1


def test_a_fitted_classifier_brings_its_model(people):
    source, target, gold = people
    linker = FeatureClassifierLinker().fit(source.head(300), target, _among(gold, source.head(300)))
    assert f1(linker.link(source, target), gold) > 0.9


def _among(gold, source):
    return [pair for pair in gold if pair[0] in source["id"]]


def test_ranking_keeps_more_candidates(people, links):
    assert len(link(*people[:2], match="ranked").candidates) > 2 * len(links.candidates)


@pytest.mark.parametrize("name", ["", "nothing alike"])
def test_tables_that_share_no_key_give_no_links(name):
    assert not link([Entity("a", [name])], [Entity("b", ["zebra"]), Entity("c", [""])])


def test_a_chosen_blocker_is_respected(people):
    linker = TableLinker()
    linker.blocking = LabelOverlap()
    source, target = map(read_entities, people[:2])
    assert linker.plan(source, target, len(source)) is None


@pytest.mark.parametrize("jobs", [1, 3])
def test_groups_on_threads_settle_as_all_pairs_do_together(jobs):
    random = np.random.default_rng(0)
    rows, columns = np.divmod(np.unique(random.integers(400 * 500, size=450)), 500)
    pairs, own = Pairs(range(400), range(500), rows, columns), random.uniform(-7, 9, len(rows))
    nobody = np.zeros(len(rows), bool)
    with limited_threads(jobs):
        log_odds, head_start = settled(pairs, own, nobody, nobody, LikelyPairs())
    together = LargeCompetition(pairs, nobody)
    assert log_odds.tolist() == competed(own, together, LikelyPairs()).tolist()
    assert head_start == together.head_start
