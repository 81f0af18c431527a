import random

import pytest

from linkwright import (
    BaseLinker,
    Entity,
    EntitySource,
    ExactMatch,
    InputError,
    Linker,
    LinkwrightError,
    LinkwrightWarning,
    OptimalMatcher,
    Scorer,
    StringSimilarityLinker,
    ThresholdMatcher,
)

SOURCE = [Entity("a", ["red apple"]), Entity("b", ["green apple"]), Entity("c", ["zzz"])]
TARGET = [Entity("x", ["red apple"]), Entity("y", ["green apple pie"]), Entity("z", ["qqq"])]


class Senses(EntitySource):
    def __init__(self):
        self.senses = [Entity(f"bank.{n}", ["bank"]) for n in (7, 2, 9, 4, 1)]
        self.shore = Entity("shore.1", ["shore"])

    def search(self, query, top_k=10):
        return self.senses[:top_k] if query == "bank" else []

    def get(self, id):
        return self.shore if id in ("shore.1", "old shore") else None


def test_results_follow_the_callers_order():
    links = StringSimilarityLinker().link(SOURCE[::-1], TARGET)
    assert links.pairs() == [("b", "y"), ("a", "x")]
    assert (links[1].score, links[1].alternatives, links[1].probability) == (1, ["y"], None)
    assert links.unmatched == {"c": "no candidates"}
    assert StringSimilarityLinker().link(SOURCE, TARGET, None, ExactMatch()).pairs() == [("a", "x")]


@pytest.mark.parametrize("matcher", [None, OptimalMatcher()])
def test_row_order_changes_no_link(matcher):
    shuffler = random.Random(0)
    source, target = ([Entity(str(i), [f"name {i % 3}"]) for i in range(60)] for _ in range(2))
    linker = StringSimilarityLinker(matcher=matcher)
    before = set(linker.link(source, target).pairs())
    shuffler.shuffle(source)
    shuffler.shuffle(target)
    assert set(linker.link(source, target).pairs()) == before
    assert sum(left == right for left, right in before) < 10


def test_known_links_always_come_out():
    linker = StringSimilarityLinker(matcher=OptimalMatcher())
    links = linker.link(SOURCE, TARGET, known=[("c", "z"), ("b", "x"), ("b", "x")])
    assert links.pairs() == [("a", "y"), ("b", "x"), ("c", "z")]
    assert [link.probability == 1 for link in links] == [False, True, True]
    assert links.rematch(ThresholdMatcher(min_score=9)).rematch().pairs() == links.pairs()[1:]


def test_score_is_told_of_known_links_and_cannot_lose_them():
    class Forgetful(BaseLinker):
        def score(self, candidates, job):
            [i], [j] = job.known_sources, job.known_targets
            self.saw = (
                candidates.source.ids[i],
                candidates.target.ids[j],
                candidates.source.graph.relations,
            )
            return candidates.keep(candidates.scores > 9)

    linker, graph = Forgetful(), ([("a", "knows", "b")], [("x", "meets", "y")])
    assert linker.link(SOURCE, TARGET, graph, known=[("c", "y")]).pairs() == [("c", "y")]
    assert linker.saw == ("c", "y", ["knows"])


def test_known_links_that_do_not_fit_are_reported():
    linker = StringSimilarityLinker()
    with pytest.warns(LinkwrightWarning, match="left out 1 of 2 links: 'gone' .* target"):
        linker.link(SOURCE, TARGET, known=[("a", "x"), ("b", "gone")])
    with pytest.raises(InputError, match="swapped"):
        linker.link(SOURCE, TARGET, known=[("x", "a")])
    with pytest.raises(InputError, match=r"none of its .* 'gone' .* source"):
        linker.link(SOURCE, TARGET, known=[("gone", "x")])


def test_probability_is_null_until_fitted():
    linker, known = StringSimilarityLinker(), [("a", "x"), ("b", "y")]
    assert linker.link(SOURCE, TARGET, known=known).candidates.probabilities is not None
    assert linker.link(SOURCE, TARGET)[0].probability is None
    links = linker.fit(SOURCE, TARGET, known).link(SOURCE, TARGET)
    assert links.rematch(ThresholdMatcher(min_probability=0.5)).pairs() == known
    with pytest.raises(LinkwrightError, match="nothing to fit"):
        linker.fit(SOURCE, TARGET, [("c", "z")])


def test_a_queried_target_keeps_its_order_and_supplies_known_entities():
    mentions, senses = [Entity("m1", ["bank"]), Entity("m2", ["bank"])], Senses()
    links = StringSimilarityLinker().link(mentions, senses, known=[("m2", "old shore")])
    assert links.pairs() == [("m1", "bank.7"), ("m2", "shore.1")]
    assert links.rankings()[0] == ("m1", [sense.id for sense in senses.senses])


def test_own_scorer_sees_the_callers_objects():
    class Price(Scorer):
        def score_pair(self, source, target):
            return -abs(source.properties["price"] - target.properties["price"])

    target = [Entity(str(price), ["lamp"], properties={"price": price}) for price in (5, 11, 30)]
    [link] = Linker(Price()).link([Entity("a", ["lamp"], properties={"price": 10})], target)
    assert (link.target_id, link.score, link.alternatives) == ("11", -1, ["5", "30"])


def test_empty_sides_give_no_links():
    linker = StringSimilarityLinker()
    assert linker.link([], TARGET) == linker.link(SOURCE, []) == linker.link(SOURCE, Senses()) == []
