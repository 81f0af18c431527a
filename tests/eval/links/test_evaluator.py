import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import AlignmentResult, Entity
from linkwright.core.errors import LinkwrightError
from linkwright.eval import EvaluationReport, Evaluator
from linkwright.matching import GreedyMatcher

GOLD = [("e1", "a"), ("e2", "b")]
SOURCES, TARGETS = st.sampled_from("pqrs"), st.sampled_from("abcde")
PAIRS = st.lists(st.tuples(SOURCES, TARGETS), max_size=15)
RANKINGS = st.dictionaries(SOURCES, st.lists(TARGETS, unique=True))


def divide(part, whole):
    return part / whole if whole else 0.0


def values(report):
    return list(report.metrics.values())


@pytest.fixture
def candidates():
    source = Entities.of(Entity(id_, [id_]) for id_ in ("e1", "e2"))
    target = Entities.of(Entity(id_, [id_]) for id_ in "abx")
    return Candidates.from_pairs(source, target, [0, 1, 1], [0, 1, 2], [0.9, 0.3, 0.6])


def test_a_report_needs_only_metrics():
    report = EvaluationReport(metrics={"f1": 0.5, "other": None})
    assert report == EvaluationReport({"f1": 0.5, "other": None})
    assert report.errors().is_empty()
    assert report.to_dict()["metrics"] == {"f1": 0.5, "other": None}


@pytest.mark.parametrize("gold", [[], GOLD])
def test_empty_input_scores_zero(gold):
    assert values(Evaluator.evaluate([], gold)) == [0, 0, 0]
    assert values(Evaluator.evaluate_pairs(gold, [])) == [0, 0, 0]
    assert values(Evaluator.evaluate_ranked([], gold, [1])) == [0, 0]
    assert values(Evaluator.evaluate_ranked([], gold, [1], best_answer=True)) == [0, 0]
    assert values(Evaluator.evaluate_blocking([], gold, 0, 0)) == [0, 0]


@given(PAIRS, PAIRS)
def test_pairs_agree_with_scikit_learn(predicted, gold):
    every = [(s, t) for s in "pqrs" for t in "abcde"]
    expected = precision_recall_fscore_support(
        [pair in gold for pair in every],
        [pair in predicted for pair in every],
        average="binary",
        zero_division=0,
    )
    assert values(Evaluator.evaluate_pairs(predicted, gold)) == pytest.approx(expected[:3])


@given(PAIRS, PAIRS, st.booleans())
def test_answers_agree_with_set_arithmetic(predicted, gold, partial):
    wanted = {source for source, _ in gold}
    judged = {pair for pair in predicted if not partial or pair[0] in wanted}
    correct = judged & set(gold)
    p, r = divide(len(correct), len(judged)), divide(len(dict(correct)), len(wanted))
    report = Evaluator.evaluate(predicted, gold, partial_gold=partial)
    assert values(report) == pytest.approx([p, r, divide(2 * p * r, p + r)])


@given(RANKINGS, PAIRS, st.booleans())
def test_ranks_agree_with_a_loop(rankings, gold, best):
    ranks = [(s, rankings[s].index(t) + 1 if t in rankings.get(s, []) else np.inf) for s, t in gold]
    if best:
        ranks = dict(sorted(ranks, reverse=True)).items()
    ranks = np.array([rank for _, rank in ranks])
    expected = [divide(part.sum(), len(ranks)) for part in (ranks <= 1, ranks <= 3, 1 / ranks)]
    rows = [(s, t, -i) for s, targets in rankings.items() for i, t in enumerate(targets)][::-1]
    schema = {"source_id": pl.String, "target_id": pl.String, "score": pl.Float64}
    for form in (list(rankings.items()), rankings, pl.DataFrame(rows, schema, orient="row")):
        report = Evaluator.evaluate_ranked(form, gold, [1, 3], best_answer=best)
        assert values(report) == pytest.approx(expected)


@given(PAIRS, PAIRS, RANKINGS)
def test_sums_by_unit_give_each_slice_and_the_total(predicted, gold, rankings):
    for score, output in [
        (Evaluator.evaluate, predicted),
        (Evaluator.evaluate_pairs, predicted),
        (Evaluator.evaluate_ranked, list(rankings.items())),
    ]:
        report = score(output, gold)
        units = report.outcomes.group_by("unit").agg(pl.selectors.numeric().sum())
        alone = [
            score([p for p in output if p[0] == unit], [g for g in gold if g[0] == unit])
            for unit in units["unit"]
        ]
        for name, metric in report.definitions.items():
            assert metric(units.to_dict()) == pytest.approx([one.metrics[name] for one in alone])
            assert metric.bounds[0] <= report.metrics[name] <= metric.bounds[1]


def test_outcomes_name_each_error():
    report = Evaluator.evaluate([("e1", "a"), ("e2", "x")], [*GOLD, ("e2", "c")])
    assert report.errors().select("outcome", "source_id", "target_id", "answers").rows() == [
        ("wrong", "e2", "x", None),
        ("missed", "e2", "b", ["b", "c"]),
    ]
    assert report.counts == {
        "predicted": 2,
        "gold_sources": 2,
        "correct": 1,
        "wrong": 1,
        "missed": 1,
    }


def test_partial_gold_still_judges_a_source_known_to_have_no_match():
    predicted = [("e1", "a"), ("e2", None), ("e3", "c"), ("e4", "d")]
    report = Evaluator.evaluate_pairs(predicted, [*GOLD, ("e3", None)], partial_gold=True)
    assert values(report) == [0.5, 0.5, 0.5]
    assert report.counts["ignored"] == 1


def test_links_results_and_candidates_are_accepted(candidates):
    links = GreedyMatcher().match(candidates)
    for form in (links, list(links), iter(links.pairs()), dict(links.pairs()), links.to_frame()):
        assert values(Evaluator.evaluate(form, GOLD)) == [0.5, 0.5, 0.5]
    for form in (links, list(links), candidates, [(s, np.array(t)) for s, t in links.rankings()]):
        assert values(Evaluator.evaluate_ranked(form, GOLD, [1, 5])) == [0.5, 1, 0.75]
    for form in (candidates, candidates.entity_pairs() * 2):
        assert values(Evaluator.evaluate_blocking(form, GOLD, 2, 3)) == [1, 0.5]
        assert values(Evaluator.evaluate_blocking(form, GOLD, 2)) == [1, None]


def test_the_best_of_several_results_gives_the_ranking():
    results = [AlignmentResult("e1", "x", 0.2, ["a"]), AlignmentResult("e1", "a", 0.8, ["x"])]
    for order in (results, results[::-1]):
        assert values(Evaluator.evaluate_ranked(order, GOLD[:1], 1)) == [1, 1]


@pytest.mark.parametrize("column", ["score", "rank"])
@pytest.mark.parametrize(("answers", "rank"), [("a", 5.5), ("j", 5.5), ("abc", 2.75)])
def test_ties_get_the_rank_that_chance_would_give(column, answers, rank):
    tied = pl.DataFrame({"source_id": "s", "target_id": list("abcdefghij"), column: 1})
    report = Evaluator.evaluate_ranked(tied, [("s", a) for a in answers], [1], best_answer=True)
    assert report.outcomes["rank"].to_list() == [rank]
    assert values(report) == pytest.approx([0, 1 / rank])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Evaluator.evaluate(["ab"], GOLD), "predictions: row 1: expected"),
        (lambda: Evaluator.evaluate(GOLD, [("a",)]), "ground_truth: row 1: expected"),
        (lambda: Evaluator.evaluate([(None, "a")], GOLD), "source id is blank"),
        (lambda: Evaluator.evaluate_ranked(GOLD, GOLD), "not the ranking 'a'"),
        (lambda: Evaluator.evaluate_ranked([("e1", [1])], GOLD), "all ids strings"),
        (lambda: Evaluator.evaluate_ranked([("e1", []), ("e1", ["a"])], GOLD), "two different"),
        (lambda: Evaluator.evaluate_ranked([], GOLD, [0]), "at least 1"),
        (lambda: Evaluator.evaluate_ranked([], GOLD, [1.5]), "whole numbers"),
        (lambda: Evaluator.evaluate_blocking(GOLD, GOLD, 1, 1), "cannot come from"),
        (lambda: Evaluator.evaluate_blocking(GOLD, GOLD, -1), "negative"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(LinkwrightError, match=cause):
        call()
