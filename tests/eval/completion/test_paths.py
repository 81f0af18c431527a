import json
import random
from itertools import product

import pytest

from linkwright.bench import run_named
from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.core.paths import Hop, Path
from linkwright.eval.completion.path_baselines import RandomWalks, ShortestPaths
from linkwright.eval.completion.paths import evaluate_paths
from linkwright.formats.completion.interpretability import read_interpretability
from linkwright.formats.completion.path_files import StoredPaths, read_paths, write_paths

TRAIN = [("a", "p", "b"), ("a", "q", "b"), ("d", "q", "c"), ("e", "p", "f"), ("g", "s", "x")]
TEST = [("a", "r", "b"), ("c", "r", "d"), ("e", "r", "f"), ("g", "r", "h")]
RULES = {("r", (("p", False),)): 1.0, ("r", (("q", False),)): 0.25, ("r", (("q", True),)): 0.5}
ANNOTATED = "1\tr\tp\n0.5\ta\tr\tb\ta\tp\tb\n\n0.25\tr\tq\n\n0.5\tr\tq_inv\n"


def path(*hop, score=0.0):
    return Path((Hop(*hop),), score)


def model(origin=None, **paths):
    return StoredPaths({(head, "r"): paths.get(head, []) for head in "aceg"}, origin)


WORKED = model(
    a=[path("a", "q", "b", score=0.1), path("a", "p", "b", score=0.9)],
    c=[path("c", "q", "d", True)],
)


def score(paths, rules=RULES, **options):
    return evaluate_paths(paths, TEST, train=TRAIN, rules=rules, **options)


def tabbed(file, triples):
    file.write_text("".join("\t".join(triple) + "\n" for triple in triples))
    return file


def test_the_worked_value():
    report = score(WORKED)
    assert [report.metrics[name] for name in ("PR", "LI", "GI")] == [0.5, 0.75, 0.375]
    assert report.metrics["summed"] == 1.75 / 4
    assert (report.metrics["best PR"], report.metrics["best GI"]) == (0.75, 2.5 / 4)
    assert any("never read LI without PR" in note for note in report.notes)


def test_the_models_top_path_counts_and_not_its_most_sensible():
    report = score(model(a=[path("a", "q", "b"), path("a", "p", "b"), path("a", "p", "b")]))
    assert (report.metrics["LI"], report.metrics["summed"]) == (0.25, 1.25 / 4)


@pytest.mark.parametrize(
    "hops",
    [
        [],
        [("a", "r", "b")],
        [("a", "p", "b", True)],
        [("e", "p", "f")],
        [("a", "p", "b"), ("a", "q", "b")],
    ],
)
def test_an_invalid_path_is_reported_and_reaches_nothing(hops):
    report = score(model(a=[Path(tuple(Hop(*hop) for hop in hops))]))
    assert (report.metrics["PR"], report.counts["invalid_paths"]) == (0, 1)
    assert any(note.startswith("An invalid path") for note in report.notes)


def test_only_the_top_paths_count():
    padded = model(a=[*(path("a", "p", str(n), score=1) for n in range(128)), path("a", "p", "b")])
    report = score(padded)
    assert (report.metrics["PR"], report.counts["paths_over_limit"]) == (0, 1)
    assert score(padded, max_paths=129).metrics["PR"] == 0.25


def test_a_path_without_a_score_reaches_and_scores_0():
    report = score(WORKED, {("r", (("p", False),)): 1.0})
    assert (report.metrics["PR"], report.metrics["LI"]) == (0.5, 0.5)
    assert (report.counts["unscored_paths"], report.counts["unscored_top_paths"]) == (2, 1)


@pytest.mark.parametrize("seed", range(3))
def test_the_upper_bound_is_what_the_best_of_all_paths_reaches(seed):
    draw = random.Random(seed)
    nodes = [str(n) for n in range(14)]
    train = sorted({(draw.choice(nodes), draw.choice("pq"), draw.choice(nodes)) for _ in range(16)})
    steps = list(product("pq", (False, True)))
    bodies = [body for length in (1, 2, 3) for body in product(steps, repeat=length)]
    rules = {("r", body): draw.random() for body in draw.sample(bodies, 40)}
    hops = [Hop(*t) for t in train] + [Hop(t, r, h, True) for h, r, t in train]
    level = walks = [(hop,) for hop in hops]
    for _ in range(2):
        level = [(*walk, hop) for walk in level for hop in hops if hop.start == walk[-1].end]
        walks = walks + level
    best = {(node, "r"): [] for node in nodes}
    for walk in walks:
        best[walk[0].start, "r"].append(Path(walk, rules.get(("r", Path(walk).body), 0)))
    test = list(product(nodes, "r", nodes))
    found = evaluate_paths(StoredPaths(best), test, train=train, rules=rules, max_paths=10**6)
    for name in "PR", "LI", "GI":
        assert 0 < found.metrics[name] == pytest.approx(found.metrics[f"best {name}"])
    for baseline in ShortestPaths, RandomWalks:
        report = evaluate_paths(baseline(train), test, train=train, rules=rules)
        assert report.counts["invalid_paths"] == 0
        assert report.metrics["GI"] <= found.metrics["GI"]


def test_the_baselines_are_short_and_repeatable():
    train = [("a", "p", "b"), ("b", "p", "c"), ("c", "p", "d"), ("a", "q", "c"), ("x", "r", "d")]
    [found] = ShortestPaths(train).generate_paths("a", "r")
    assert found.hops == (Hop("a", "q", "c"), Hop("c", "p", "d"))
    walks = RandomWalks(train).generate_paths("a", "r")
    assert walks == RandomWalks(train[::-1]).generate_paths("a", "r")
    assert walks != RandomWalks(train, seed=1).generate_paths("a", "r")


def test_the_command_shows_hundredths_and_json_does_not(cli, tmp_path):
    write_paths(WORKED, file := tmp_path / "paths.jsonl")
    assert read_paths(file) == WORKED
    (rules := tmp_path / "interpretability.txt").write_text(ANNOTATED)
    train, test = tabbed(tmp_path / "train.txt", TRAIN), tabbed(tmp_path / "test.txt", TEST)
    command = "eval", file, test, "--as", "paths", "--train", train, "--rules", rules
    assert json.loads(cli(*command, "--json").out)["metrics"]["GI"] == 0.375
    shown = cli(*command, "--errors", "--by", "relation", "--html", tmp_path / "report.html").out
    assert "GI x100 37.5000" in " ".join(shown.split())
    assert cli(*command, "--fail-under", "GI=0.4").code == 3
    assert "--rules" in cli(*command[:-2]).err


def test_missing_queries_warn():
    with pytest.warns(LinkwrightWarning, match="no line.*: 3"):
        score(StoredPaths({("a", "r"): []}))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"head": "a"}', "relation"),
        ('{"head": "a", "relation": "r", "paths": [{"hops": [["a", "p"]]}]}', "each hop"),
        ('{"head": "a", "relation": "r", "paths": [{"hops": [], "score": NaN}]}', "a number"),
        ('{"head": "c", "relation": "r", "paths": [{"hops": []}]}', "an earlier line"),
        ('{"format_version": 2}', "format_version 2"),
    ],
)
def test_a_bad_line_of_paths_is_named(tmp_path, line, cause):
    (file := tmp_path / "p.jsonl").write_text('{"head":"c","relation":"r","paths":[]}\n' + line)
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read_paths(file)


def test_annotated_rules_are_read_by_section(tmp_path):
    (file := tmp_path / "interpretability.txt").write_text(ANNOTATED)
    assert read_interpretability(file) == RULES
    assert ("r", (("q_inv", False),)) in read_interpretability(file, {"q_inv"})
    for text in "1\tr\tp\n0.5\tr\tq\n", "\n2\tr\tp\n", "\n1 r p\n":
        file.write_text(text)
        with pytest.raises(InputError, match="line 2"):
            read_interpretability(file)


def test_wd15k_runs_from_a_folder(tmp_path):
    tabbed(tmp_path / "train.txt", [*TRAIN, ("x", "r", "b")])
    tabbed(tmp_path / "valid.txt", TEST[1:])
    tabbed(tmp_path / "test.txt", TEST[:1])
    (tmp_path / "interpretability.txt").write_text(ANNOTATED)
    [result] = run_named(["wd15k-paths"], ["shortest-path"], data=tmp_path)
    assert (result.metrics["PR x100"], result.metrics["best GI x100"]) == (100, 100)
