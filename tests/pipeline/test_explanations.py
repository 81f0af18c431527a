import json

import polars as pl
import pytest

from linkwright import Entity, link
from linkwright.core.errors import LinkwrightError
from linkwright.core.explanations import Explanation
from linkwright.linkers import BaseLinker
from linkwright.linkers.llm import LlmRerankerLinker
from linkwright.linkers.senses.baselines import FirstSenseLinker, LeskLinker
from linkwright.linkers.strings import StringSimilarityLinker
from linkwright.llm import LlmClient
from linkwright.matching import OptimalMatcher

SOURCES = [Entity("a", ["Al", "Ann Lee"]), Entity("b", ["Ann Lee Ray"]), Entity("c", ["Zq"])]
TARGETS = [Entity("x", ["A. L.", "ann lee"]), Entity("y", ["Lee Fox"])]


def details(why):
    return {piece.name: piece.detail for piece in why.evidence}


def total(why):
    return why.base + sum(piece.amount or 0 for piece in why.evidence) + why.rivals


@pytest.fixture(scope="module")
def links():
    return link(SOURCES, TARGETS, method="string")


def test_a_link_has_its_texts_and_its_runner_up(links):
    why = links.explain("a")
    assert (why.status, why.target_id, why.runner_up.id) == ("linked", "x", "y")
    assert details(why) == {"jaccard": '"Ann Lee" vs "ann lee"'}
    assert total(why) == why.score == 1


def test_pairs_that_are_no_links_say_why(links):
    assert links.explain("a", "y").note == "The source is linked to another candidate."
    assert links.explain("c").status == "no candidates"
    exclusive = links.rematch(OptimalMatcher())
    assert exclusive.explain("b", "x").contender.id == "a"
    assert exclusive.explain("b", "x").evidence == links.explain("b").evidence
    strict = links.rematch(OptimalMatcher(min_score=0.9))
    assert strict.explain("b").note == "Its score is below the threshold of 0.9."


def test_unknown_ids_are_refused(links):
    with pytest.raises(LinkwrightError, match="'q' is not an id"):
        links.explain("q")
    with pytest.raises(LinkwrightError, match="not among the 0 candidates"):
        links.explain("c", "x")


def test_a_known_link_is_marked():
    assert link(SOURCES, TARGETS, known=[("c", "y")]).explain("c").status == "known"


def test_new_scores_do_not_inherit_the_old_evidence():
    class Doubled(StringSimilarityLinker):
        def score(self, candidates, job):
            scored = super().score(candidates, job)
            return scored.with_scores(2 * scored.scores)

    (piece,) = Doubled().link(SOURCES, TARGETS).explain("a").evidence
    assert (piece.name, piece.amount) == ("score", 2)


def test_columns_show_the_cells_as_written():
    rows = {"id": ["1", "2"], "name": ["Ann Lee", "Bo Ray"], "Town": ["Köln", "Oslo"]}
    why = link(pl.DataFrame(rows), pl.DataFrame(rows)).explain("1")
    assert '"Köln" = "Köln"' in details(why).values()


def test_a_graph_names_the_neighbour_and_both_relations():
    left = [Entity("ann", ["Ann Lee"]), Entity("paris", ["Paris"]), Entity("bo", ["Bo Ray"])]
    right = [Entity("1", ["Ann Lee"]), Entity("2", ["Parigi"]), Entity("3", ["Bo Ray"])]
    edges = [("ann", "born in", "paris"), ("bo", "born in", "paris")]
    edges += [("1", "nata a", "2"), ("3", "nata a", "2")]
    links = link(left, right, graph=edges, known=[("paris", "2")])
    (piece,) = (piece for piece in links.explain("ann").evidence if piece.neighbours)
    assert (piece.detail, piece.neighbours) == ('born in "Paris" ~ nata a "Parigi"', ("paris", "2"))


@pytest.mark.parametrize("linker", [LeskLinker(), FirstSenseLinker()])
def test_the_baselines_quote_the_gloss(linker):
    senses = [Entity("bird", ["crane"], "a marsh bird"), Entity("tool", ["crane"], "a machine")]
    word = Entity("w", ["crane"], context=("A crane in the marsh.", 2, 7))
    why = linker.link([word], senses).explain("w")
    assert '"a marsh bird"' in why.evidence[0].detail
    assert total(why) == pytest.approx(why.score)


def test_a_model_gives_its_reason_beside_the_earlier_score():
    class Contrary(LlmClient):
        def generate(self, messages, schema, max_tokens):
            line = next(line for line in messages[-1]["content"].splitlines() if "Fox" in line)
            return json.dumps({"choice": line[0], "reason": "She married."})

    before = BaseLinker().link(SOURCES[:1], TARGETS)
    why = LlmRerankerLinker(BaseLinker(), Contrary()).rerank(before).rematch().explain("a")
    assert (why.status, why.target_id) == ("linked", "y")
    assert (why.evidence[0].detail, why.evidence[0].amount) == ("it chose this: She married.", None)
    assert total(why) == why.score == before.explain("a", "y").score


def test_odd_text_and_numbers_stay_harmless():
    why = Explanation("s", "a\x1b[2J\nb", "linked", "t", "", float("inf"))
    assert str(why).splitlines()[0] == r"a\x1b[2J b (s) -> t"
    assert json.loads(json.dumps(why.to_json(), allow_nan=False))["score"] is None
