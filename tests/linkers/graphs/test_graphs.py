import numpy as np
import pytest

import linkwright
from linkwright import Entity, GraphLinker, LinkwrightError, OptimalMatcher
from linkwright.core.ontology import INSTANCE_OF
from linkwright.eval import Evaluator, rank_exhaustive

SIZE = 150
GOLD = [(f"a{i}", f"b{i}") for i in range(SIZE)]


def word(random):
    return "".join(random.choice(list("abcdefghiklmnoprstu"), 9))


def twins(seed=0, *, named=0, overlap=0.9):
    """Two samples of one random graph, with different ids and relation names."""
    random = np.random.default_rng(seed)
    edges = random.integers(0, [SIZE, 6, SIZE], (4 * SIZE, 3))
    names = [word(random) for _ in range(SIZE)]
    sides, graphs = [], []
    for side in "ab":
        kept = edges[random.random(len(edges)) < overlap]
        graphs.append([(f"{side}{h}", f"{side}-r{r}", f"{side}{t}") for h, r, t in kept])
        sides.append([Entity(f"{side}{i}", [names[i]] if i < named else []) for i in range(SIZE)])
    return *sides, tuple(graphs)


def assert_mostly_right(links, gold=GOLD):
    right = len(set(links.pairs()) & set(gold))
    assert right >= 0.95 * len(links)
    assert right >= 0.9 * len(gold)


def test_seeds_are_enough_without_names():
    assert_mostly_right(GraphLinker().link(*twins(), known=GOLD[:15]))


def test_a_few_names_are_enough_without_seeds():
    source, target, graphs = twins(named=20)
    assert_mostly_right(linkwright.link(source, target, graph=graphs))


def test_attribute_values_are_enough():
    source, target, graphs = twins()
    random = np.random.default_rng(1)
    for left, right in zip(source[:30], target, strict=False):
        left.properties["code"] = right.properties["reference"] = word(random)
    assert_mostly_right(GraphLinker().link(source, target, graphs))
    with pytest.raises(LinkwrightError, match="nothing to start from"):
        GraphLinker(evidence="names,structure").link(source, target, graphs)


def test_evidence_can_leave_the_structure_out():
    source, target, graphs = twins(named=20)
    links = linkwright.link(source, target, graph=graphs, evidence="names")
    assert sorted(links.pairs()) == sorted(GOLD[:20])


def test_entities_without_a_partner_stay_unmatched():
    source, target, (left, right) = twins(named=SIZE)
    gone = {f"b{i}" for i in range(100, SIZE)}
    right = [edge for edge in right if not gone & set(edge)]
    links = GraphLinker().link(source, target[:100], (left, right))
    assert sorted(links.pairs()) == sorted(GOLD[:100])


def test_the_order_of_rows_and_triples_changes_nothing():
    source, target, (left, right) = twins(overlap=0.6)
    one = GraphLinker().link(source, target, (left, right), known=GOLD[:20])
    other = GraphLinker().link(source[::-1], target[::-1], (left[::-1], right), known=GOLD[:20])
    assert one.to_frame().sort("source_id").equals(other.to_frame().sort("source_id"))


def test_the_two_sides_may_use_the_same_ids_for_different_things():
    source, _, (left, right) = twins()

    def shifted(id_):
        return f"a{(int(id_[1:]) + 1) % SIZE}"

    right = [(shifted(head), relation, shifted(tail)) for head, relation, tail in right]
    gold = [(a, shifted(b)) for a, b in GOLD]
    linker = GraphLinker(OptimalMatcher(min_probability=0.5))
    assert_mostly_right(linker.link(source, source, (left, right), known=gold[:15]), gold)


def test_embeddings_rank_the_whole_pool():
    source, target, graphs = twins()
    linker = GraphLinker()
    with pytest.raises(LinkwrightError, match="no embeddings yet"):
        linker.source_embedding("a0")
    linker.fit(source, target, GOLD[:15], graph=graphs)
    ranking = rank_exhaustive(linker, source[15:], target)
    assert Evaluator.evaluate_ranked(ranking, GOLD[15:]).metrics["Hits@1"] > 0.9


def test_an_encoder_joins_names_that_share_no_letters():
    class Numbers:
        def encode(self, texts):
            return np.eye(2)[[text in ("two", "deux") for text in texts] * np.ones(1, int)]

    source = [Entity("1", ["one"]), Entity("2", ["two"])]
    target = [Entity("x", ["deux"]), Entity("y", ["un"])]
    assert GraphLinker(encoder=Numbers()).link(source, target).pairs() == [("1", "y"), ("2", "x")]


def test_the_command_aligns_two_rdf_files(cli, tmp_path):
    for side, edges in zip("ab", twins()[2], strict=True):
        lines = (" ".join(f"<http://{side}.example/{x}>" for x in edge) + " ." for edge in edges)
        (tmp_path / f"{side}.nt").write_text("\n".join(lines))
    gold = [(f"http://a.example/{a}", f"http://b.example/{b}") for a, b in GOLD]
    (tmp_path / "seeds.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in gold[:15]))
    files = [tmp_path / name for name in ("a.nt", "b.nt", "seeds.tsv", "links.tsv")]
    result = cli("link", *files[:2], "--known", files[2], "-o", files[3])
    assert "method graph" in result.err
    found = linkwright.read_links(files[3]).select("source_id", "target_id").rows()
    assert len(set(found) & set(gold)) >= 0.9 * SIZE


def test_an_option_that_the_method_lacks_is_refused():
    with pytest.raises(LinkwrightError, match="table method takes no evidence"):
        linkwright.link([Entity("1", ["a"])], [Entity("1", ["a"])], evidence="names")


def crowds(facts, shared):
    """Ninety people a side with eight surnames, of whom only the first `shared` are the same."""
    random = np.random.default_rng(0)
    surnames, groups = ([word(random) for _ in range(8)] for _ in range(2))

    def people(count):
        return [
            (f"{word(random)} {random.choice(surnames)}", random.integers(5), random.integers(5, 8))
            for _ in range(count)
        ]

    both, sides, graphs = people(shared), [], []
    for side in "ab":
        own = both + people(90 - shared)
        names = {f"{side}{n}": name for n, (name, *_) in enumerate(own)}
        edges = []
        for id_, (_, kind, town) in zip(names, own, strict=True):
            tails = {INSTANCE_OF: f"g{kind}", "in": f"g{town}", "knows": random.choice([*names])}
            edges += [(id_, relation, str(tails[relation])) for relation in facts]
        names |= {f"g{n}": name for n, name in enumerate(groups)}
        sides.append([Entity(id_, [name]) for id_, name in names.items()])
        graphs.append(edges)
    return *sides, graphs


@pytest.mark.parametrize("shared", [0, 30])
@pytest.mark.parametrize("facts", [[INSTANCE_OF], ["in"], [INSTANCE_OF, "knows"]], ids=str)
def test_a_class_and_a_common_surname_are_not_enough(facts, shared):
    source, target, graphs = crowds(facts, shared)
    expected = [(f"a{n}", f"b{n}") for n in range(shared)] + [(f"g{n}", f"g{n}") for n in range(8)]
    assert set(GraphLinker().link(source, target, graph=graphs).pairs()) == set(expected)
