import json
import re

import numpy as np
import pytest

from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.linkers import BaseLinker
from linkwright.linkers.llm import LlmRerankerLinker
from linkwright.linkers.llm.trust import Observation, Trust
from linkwright.llm import LlmClient
from linkwright.matching import GreedyMatcher, ThresholdMatcher

SIZE, SENSES = 300, 4


@pytest.fixture(scope="module")
def world():
    """Candidates with true probabilities, a fifth of them sure, and answers drawn from those."""
    rng = np.random.default_rng(0)
    chances = rng.dirichlet([0.5] * SENSES, SIZE)
    chances[::5] = [0.994, 0.002, 0.002, 0.002]
    source = Entities.of(Entity(str(n), [str(n)]) for n in range(SIZE))
    target = Entities.of(Entity(str(n), [str(n)]) for n in range(SIZE * SENSES))
    rows, flat = np.repeat(np.arange(SIZE), SENSES), chances.ravel()
    gold = {str(n): str(n * SENSES + rng.choice(SENSES, p=p)) for n, p in enumerate(chances)}
    return Candidates.from_pairs(source, target, rows, np.arange(len(rows)), flat, flat), gold


class Model(LlmClient):
    """Knows the answer at a given rate. Otherwise it says `habit`."""

    def __init__(self, gold, rate, habit="A"):
        self.gold, self.rate, self.habit = gold, rate, habit
        self.asked, self.rng = [], np.random.default_rng(1)

    def generate(self, messages, schema, max_tokens):
        (_, source), *offered = re.findall(r'(\w+): \{"name": "(\d+)"', messages[-1]["content"])
        self.asked.append(source)
        right = next((key for key, name in offered if name == self.gold[source]), "none")
        choice = right if self.rng.random() < self.rate else self.habit
        return json.dumps({"choice": choice, "reason": ""})


def accuracy(links, gold):
    return len(set(links.pairs()) & set(gold.items())) / len(gold)


def rerank(links, model, **options):
    return LlmRerankerLinker(BaseLinker(), model, **options).rerank(links)


@pytest.mark.parametrize("probabilities", [True, False])
@pytest.mark.parametrize("habit", ["A", "none"])
def test_a_model_that_knows_nothing_does_no_harm(world, habit, probabilities):
    candidates, gold = world
    scored = candidates if probabilities else candidates.with_scores(candidates.scores)
    base = GreedyMatcher().match(scored)
    links = rerank(base, Model(gold, 0, habit))
    assert accuracy(links, gold) >= accuracy(base, gold) - 0.01
    assert links.counts.outweighed > SIZE / 3


def test_a_good_model_is_followed_and_its_links_get_true_probabilities(world):
    candidates, gold = world
    base = GreedyMatcher().match(candidates)
    links = rerank(base, Model(gold, 0.9))
    assert accuracy(base, gold) < 0.75 < 0.92 < accuracy(links, gold)
    assert links.trust == pytest.approx(0.9, abs=0.08)
    claimed = links.to_frame()["probability"].mean()
    assert claimed == pytest.approx(accuracy(links, gold), abs=0.04)


@pytest.mark.parametrize(("budget", "controls"), [(None, 20), (100, 10), (9, 0)])
def test_sure_links_are_asked_about_only_as_controls_and_never_change(world, budget, controls):
    candidates, gold = world
    base = ThresholdMatcher(min_probability=0.5).match(candidates)
    sure = {link.source_id: link for link in base if link.probability >= 0.99}
    contrary = gold | {id_: str(int(link.target_id) + 1) for id_, link in sure.items()}
    links = rerank(base, model := Model(contrary, 1), budget=budget)
    assert len(sure.keys() & model.asked) == links.counts.controls == controls
    assert [link for link in links if link.source_id in sure] == list(sure.values())


def test_an_answer_moves_the_odds_as_bayes_rule_says():
    # Right in 70 of 100 choices among four: it knows 60%, and guesses a quarter of the rest.
    certain = np.array([1 - 1e-9, 0, 0, 0])
    record = [Observation(certain, choice) for choice in [0] * 7 + [1, 2, 3]] * 100
    answer = Observation(np.array([0.5, 0.2, 0.2, 0.1 - 1e-9]), 1)
    assert Trust([*record, answer]).factors(answer)[1] == pytest.approx(0.7 / 0.1, rel=0.2)
