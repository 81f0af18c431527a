import logging

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linkwright
from linkwright import (
    Candidates,
    Entities,
    Entity,
    GreedyMatcher,
    LinkwrightError,
    ThresholdMatcher,
)
from linkwright.matching.thresholds import BestF1, MinPrecision


def candidates(chances):
    side = Entities.of(Entity(str(n), []) for n in range(len(chances)))
    return Candidates.from_pairs(side, side, range(len(side)), range(len(side)), chances, chances)


@pytest.mark.parametrize("shape", [(0.3, 0.3), (0.6, 1.2), (2, 3)])
def test_the_chosen_threshold_has_the_best_f1_on_drawn_outcomes(shape):
    random = np.random.default_rng(0)
    chances = random.beta(*shape, 20_000)
    right = random.random(len(chances)) < chances
    links = ThresholdMatcher().aiming_at(BestF1()).match(candidates(chances))

    def f1(chosen):
        return 2 * (chosen & right).sum() / (chosen.sum() + right.sum())

    assert f1(links.chosen) > max(f1(chances >= t) for t in np.linspace(0, 1, 51)) - 0.003
    wrong, missed = links.expected_errors()
    assert wrong == pytest.approx((links.chosen & ~right).sum(), rel=0.1)
    assert missed == pytest.approx((~links.chosen & right).sum(), rel=0.1)
    assert links.rematch(min_probability=links.matcher.min_probability) == links


@pytest.mark.parametrize("chances", [[], [0.35], [0.1] * 500])
def test_where_little_matches_nothing_is_guessed(chances):
    assert not ThresholdMatcher().aiming_at(BestF1()).match(candidates(chances))


@given(st.lists(st.sampled_from([0.1, 0.5, 0.75, 0.875, 1.0])), st.floats(0.2, 1))
def test_precision_is_kept_with_as_many_links_as_can_be(chances, precision):
    chances = np.array(chances)
    links = GreedyMatcher().aiming_at(MinPrecision(precision)).match(candidates(chances))
    sets = [chances[chances >= least] for least in set(chances)]
    fitting = [len(s) for s in sets if np.cumsum(-np.sort(-s))[-1] >= precision * len(s)]
    assert len(links) == max(fitting, default=0)


def test_known_links_do_not_pay_for_doubtful_ones():
    known = np.array([True] * 20 + [False])
    matcher = ThresholdMatcher().aiming_at(MinPrecision(0.9))
    assert len(matcher.match(candidates([1.0] * 20 + [0.6]), known=known)) == 20


def test_the_option_and_the_closing_line(root, caplog):
    files = root / "examples/data/shop.csv", root / "examples/data/supplier.csv"
    with caplog.at_level(logging.INFO, "linkwright"):
        loose = linkwright.link(*files, min_precision=0.9, top_k=1)
    wrong, missed = loose.expected_errors()
    assert caplog.messages[-1].endswith(f"about {wrong:.1f} wrong and {missed:.1f} missed")
    assert wrong <= 0.1 * len(loose)
    assert len(linkwright.link(*files, min_precision=1)) < len(loose)
    assert linkwright.link(*files, min_precision=0.9).expected_errors() == pytest.approx(
        (wrong, missed)
    )
    for options, cause in [
        ({"min_precision": 90}, "at most 1"),
        ({"min_precision": 0.9, "min_probability": 0.5}, "not both"),
        ({"min_precision": 0.9, "match": "ranked"}, "decides none"),
        ({"min_precision": 0.9, "method": "string"}, "needs probabilities"),
    ]:
        with pytest.raises(LinkwrightError, match=cause):
            linkwright.link(*files, **options)
