import pytest

from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.reasoning import RuleReasoner, RuleSet

SHAPES = [
    "r(X,Y) <= s(Y,X)",
    "r(X,Y) <= /a/b.c(X,A), s(B,A), t(B,Y)",
    "r(X,Paris,_Texas_(film)) <= s(007,X)",
    "r(c,Y) <= s(Y,A)",
    "r(X,c) <= ",
    "r(X,me_myself_i) <= s(X,d)",
]


@pytest.fixture
def rule_file(tmp_path):
    def write(*rules):
        path = tmp_path / "rules.txt"
        path.write_text("".join(f"15\t10\t0.6667\t{rule}\n" for rule in rules))
        return path

    return write


def test_every_shape_is_read_and_written_back(rule_file, tmp_path):
    rules = RuleSet.read(rule_file(*SHAPES))
    assert list(rules) == [(text, 0.5, 10, 15) for text in SHAPES]
    assert rules.origin.triples is None
    rules.write(tmp_path / "out.txt")
    lines = (tmp_path / "out.txt").read_text().splitlines()
    assert lines == [f"15\t10\t0.666667\t{text}" for text in SHAPES]


def test_atoms_may_come_in_any_order(rule_file):
    rules = RuleSet.read(rule_file("r(X,Y) <= t(Y,A), s(X,A)", "r(X,X) <= s(X,d)"))
    assert rules.path_confidences() == {("r", (("s", False), ("t", True))): 0.5}
    assert list(rules)[1].text == SHAPES[-1]


def test_other_shapes_are_counted_in_a_warning(rule_file):
    path = rule_file(
        SHAPES[0],
        "r(X,Y) <= s(X,A), s(A,B), s(B,C), s(C,Y)",
        "r(X,c) <= s(X,A), s(A,d)",
        "r(X,Y) <= s(X,A), s(B,Y)",
        "r(X,Y) <= ",
    )
    with pytest.warns(LinkwrightWarning, match="line 2: left out 4 "):
        assert len(RuleSet.read(path)) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "there are no rules"),
        ("\na\tr\tb", "line 2: expected predictions"),
        ("1\t2\t2.0\tr(X,Y) <= s(X,Y)", "not a count and a part"),
        ("2\t1\t0.5\tr(X,Y)", "head <= body"),
        ("2\t1\t0.5\tr(X,Y) <= s(X,", "expected an atom"),
    ],
)
def test_bad_lines(tmp_path, text, cause):
    (tmp_path / "rules.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        RuleSet.read(tmp_path / "rules.txt")


def test_awkward_names_survive(tmp_path):
    names = ["X", "New York", "a), b(", "me_myself_i", "A,b", "line\nbreak"]
    rows = [(head, "has (part)", tail) for head in ("u", "v", "w") for tail in names]
    reasoner = RuleReasoner().fit(rows[1:])
    reasoner.rules.write(tmp_path / "rules.txt")
    again = RuleReasoner.from_rules(tmp_path / "rules.txt", rows[1:])
    assert list(again.rules) == list(reasoner.rules)
    assert again.tails("u", "has (part)") == reasoner.tails("u", "has (part)") != []


def test_the_side_car_is_checked(rule_file):
    path = rule_file(*SHAPES)
    RuleSet.read(path).write(path)
    with pytest.warns(LinkwrightWarning, match="has changed"):
        assert len(RuleSet.read(rule_file(SHAPES[0]))) == 1
    side_car = path.with_name("rules.txt.json")
    side_car.write_text(side_car.read_text().replace('"version":1', '"version":2'))
    with pytest.raises(InputError, match="version 1, not 2"):
        RuleSet.read(path)
    side_car.write_text("[]")
    with pytest.raises(InputError, match="not the side-car"):
        RuleSet.read(path)
