import numpy as np
import pytest

from linkwright import Entity, InputError, RDGCNLinker
from linkwright.eval import Evaluator, rank_exhaustive
from linkwright.linkers.embedding.rdgcn import _dual, _members

SIZE = 100
_random = np.random.default_rng(0)
_facts = _random.integers([SIZE, 4, SIZE], size=(400, 3))
GOLD = [(f"a{n}", f"b{n}") for n in range(SIZE)]
KNOWN, TEST = GOLD[:50], GOLD[50:]
# Five entities share each name, so the names alone find a fifth of the links.
SIDES = [[Entity(f"{side}{n}", [str(n % 20)]) for n in range(SIZE)] for side in "ab"]
_VECTORS = _random.normal(size=(20, 32))


class Table:
    def encode(self, texts):
        return _VECTORS[[int(text) for text in texts]]


def fitted(noise=0, **options):
    graphs = tuple(
        [(f"{side}{h}", f"{side}-r{r}", f"{side}{t}") for h, r, t in _facts]
        + [
            (f"{side}{h}", "noise", f"{side}{t}")
            for h, t in np.random.default_rng(ord(side)).integers(SIZE, size=(noise, 2))
        ]
        for side in "ab"
    )
    return RDGCNLinker(Table(), negatives=64, **options).fit(*SIDES, KNOWN, graph=graphs)


def hits(linker):
    return Evaluator.evaluate(linker.link(*SIDES).pairs()[50:], TEST).metrics["recall"]


def test_neighbours_tell_namesakes_apart_and_scores_are_manhattan_with_csls():
    linker = fitted()
    assert hits(linker) > 0.95
    exact = rank_exhaustive(linker, *map(list, zip(*TEST, strict=True)), "manhattan", csls_k=10)
    for each in linker.link(*SIDES)[50:]:
        place = exact.target_ids.index(each.target_id)
        assert each.score == pytest.approx(exact.scores(each.source_id)[place], abs=0.01)


def test_it_learns_to_attend_to_the_relations_that_tell():
    untrained = hits(fitted(1500, epochs=1, learning_rate=1e-9))
    assert hits(fitted(1500, epochs=20)) > untrained + 0.2


def test_relations_are_joined_by_the_overlap_of_their_ends():
    heads, relations, tails = np.array([[0, 0, 2], [1, 0, 3], [1, 1, 3], [4, 2, 5]]).T
    dual = _dual([_members(relations, ends, 6) for ends in (heads, tails)])
    found = zip(dual.rows.tolist(), dual.columns.tolist(), dual.values.tolist(), strict=True)
    assert set(found) == {(0, 0, 2), (1, 1, 2), (2, 2, 2), (0, 1, 1), (1, 0, 1)}


def test_a_graph_without_names_is_refused():
    bare, edges = [Entity(id_, []) for id_ in "xy"], [("x", "r", "y")]
    with pytest.raises(InputError, match="no names"):
        RDGCNLinker("none").fit(bare, bare, [("x", "x")], graph=(edges, edges))
