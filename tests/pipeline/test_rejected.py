import pytest

from linkwright import AlignmentResult, BaseLinker, Entity, link
from linkwright.core.errors import InputError

NAMES = ["alder creek mill", "birch hollow farm", "cedar point marina", "dunmore glass works"]
TARGET = [Entity(f"t{n}", [name]) for n, name in enumerate(NAMES)]
SOURCE = [
    *(Entity(f"s{n}", [name]) for n, name in enumerate(NAMES)),
    Entity("suitor", ["alder creek mills"]),
]


@pytest.mark.parametrize("method", ["table", "graph", "ontology"])
@pytest.mark.parametrize("rejected", [("s0", "t0"), ("s0", None)])
def test_a_freed_target_goes_to_its_next_suitor(method, rejected, tmp_path):
    sides = SOURCE, TARGET
    if method != "table":
        sides = [tmp_path / "a.obo", tmp_path / "b.obo"]
        for path, side in zip(sides, (SOURCE, TARGET), strict=True):
            terms = (f"\n[Term]\nid: {term.id}\nname: {term.labels[0]}\n" for term in side)
            path.write_text("format-version: 1.2\n" + "".join(terms))
    before = link(*sides, method=method)
    after = link(*sides, method=method, rejected=[rejected])
    assert ("s0", "t0") in before.pairs()
    assert ("s0", "t0") not in after.rematch(min_probability=0).pairs()
    assert ("suitor", "t0") in after.pairs()
    assert after.explain("suitor", "t0").score > before.explain("suitor", "t0").score + 1


def test_the_command_takes_rejected_pairs(cli, root, tmp_path):
    sides = [root / "examples/data" / name for name in ("shop.csv", "supplier.csv")]
    rejected = tmp_path / "rejected.csv"
    rejected.write_text("source_id,target_id\nS01,7005\nS03,\n")
    out = cli("link", *sides, "--rejected", rejected).out
    assert "S04\t7002" in out
    assert out.count("\n") == 1 + 14, "the other links stand"
    assert "S01\t7005" not in out
    assert "S03\t" not in out
    assert "one of the inputs" in cli("link", *sides, "--rejected", rejected, "-o", rejected).err


def test_rejections_teach_the_table_model_about_other_rows():
    def rows(side, colours):
        return [
            {"id": f"{side}{n}", "name": f"{a} {b} lamp", "colour": colour}
            for n, ((a, b), colour) in enumerate(zip(words, colours, strict=True))
        ]

    words = [(f"{c}{v}rlo", f"m{v}{c}ine") for c in "bdfgkptsvz" for v in "aeiu"]
    ours, theirs = rows("s", ["red", "blue"] * 20), rows("t", ["red", "blue", "blue", "red"] * 10)
    unlike = [(f"s{n}", f"t{n}") for n in range(40) if n % 4 > 1]
    before, after = link(ours, theirs), link(ours, theirs, rejected=unlike[1:])

    def gap(links):
        return links.explain("s0", "t0").score - links.explain(*unlike[0]).score

    assert gap(after) > gap(before) + 1


def test_a_linker_with_its_own_link_obeys_too():
    class Fixed(BaseLinker):
        def link(self, dataset1, dataset2):
            return [AlignmentResult("s0", "t0"), AlignmentResult("s1", "t1")]

    assert link(SOURCE, TARGET, method=Fixed(), rejected=[("s0", "t0")]).pairs() == [("s1", "t1")]


def test_an_unknown_id_is_refused():
    with pytest.raises(InputError, match="'t9' is not an id of the target"):
        link(SOURCE, TARGET, rejected=[("s0", "t9")])
