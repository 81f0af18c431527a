"""The three pages, as Chromium shows them."""

import os
import re
import subprocess
import sys
from dataclasses import replace

import polars as pl
import pytest

from linkwright.core.errors import InputError, MissingExtraError
from linkwright.eval.files import evaluate_files
from linkwright.eval.harness.runs import BenchmarkResult, BenchmarkRun
from linkwright.eval.links.pairs import score_pairs
from linkwright.eval.links.ranks import score_ranks
from linkwright.eval.links.senses import evaluate_senses
from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.comparison import compare
from linkwright.eval.stats.confidence import intervals
from linkwright.report import write_benchmarks, write_comparison, write_evaluation

MARKUP = "</script><b>"
ROWS = ".items tbody tr:visible"


def links(wrong=20, *, size=100, label="Café"):
    """The first `wrong` sources get a wrong link, and the first 30 are of the type `tool`."""
    gold = pl.DataFrame([{"source_id": f"s{n}", "target_id": f"t{n}"} for n in range(size)])
    predicted = gold.with_columns(
        target_id=pl.Series(f"x{n}" if n < wrong else f"t{n}" for n in range(size))
    )
    report, n = score_pairs(predicted, gold), pl.col("source_id").str.slice(1).cast(pl.Int64)
    outcomes = report.outcomes.with_columns(
        source_label=pl.lit(f"{label} ") + pl.col("source_id"),
        probability=pl.when(pl.col("fn") == 0).then(n / size),
        type=pl.when(n < 30).then(pl.lit("tool")).otherwise(pl.lit(label)),
    )
    return replace(report, outcomes=outcomes).with_notes(f"A note on {label}.")


def result(linker, report, *, name="shop", **details):
    run = BenchmarkRun(name, name, linker, name, lambda: report)
    return BenchmarkResult(run, report.metrics, 1.5, report=report, **details)


def write_each(kind, path, text):
    weak, strong = links(40, label=text), links(5, label=text)
    if kind == "evaluation":
        write_evaluation(weak, path, title=text)
    elif kind == "comparison":
        write_comparison(compare({"old": weak, text: strong}), path, title=text)
    else:
        failed = result("broken", EvaluationReport({}), name=text, error=text)
        results = [result("old", weak, name=text), result(text, strong, name=text), failed]
        write_benchmarks(results, path, title=text)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.html"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "report.html"
    write_evaluation(links(), path)
    return path


def test_figures_have_their_intervals_and_slices_come_worst_first(visit, plain):
    page = visit(plain)
    low, high = intervals(links())["f1"]
    assert page.locator(".figure-value").all_inner_texts() == ["0.8000"] * 3
    assert f"{low:.4f} to {high:.4f}" in " ".join(page.inner_text(".figures").split())
    assert page.locator("#slices tbody th").all_inner_texts() == ["tool", "Café"]
    assert page.locator("#slices b").all_inner_texts() == ["0.3333", "1.0000"]


def test_the_confidence_is_used_and_stated(path):
    write_evaluation(links(), path, confidence=0.8, seed=3)
    low = intervals(links(), confidence=0.8, seed=3)["f1"][0]
    assert f"80% interval {low:.4f}" in path.read_text("utf-8")


def test_search_filter_and_paging(visit, plain):
    page = visit(plain)
    assert page.locator(ROWS).count() == 25
    page.click("text=Show more")
    assert page.locator(ROWS).count() == 40
    page.fill("input", "s17 CAFE")
    assert page.locator(f"{ROWS} .badge").all_inner_texts() == ["wrong", "missed"]
    page.select_option("select", "wrong")
    cells = page.locator(f"{ROWS} td").all_inner_texts()
    assert cells == ["wrong", "Café s17\ns17", "x17", "t17", "0.1700"]
    page.fill("input", "(")
    assert (page.locator(ROWS).count(), page.inner_text("[role=status]")) == (0, "Nothing matches")


def test_everything_shows_without_scripts(visit, plain):
    page = visit(plain, java_script_enabled=False)
    assert (page.locator(ROWS).count(), page.locator("svg:visible").count()) == (40, 2)


def test_charts_are_drawn_in_each_themes_colours(visit, plain):
    strokes = set()
    for scheme in "light", "dark":
        line = visit(plain, color_scheme=scheme).locator("svg .mark-line path").first
        assert line.bounding_box()["width"] > 100
        strokes.add(line.evaluate("line => getComputedStyle(line).stroke"))
    assert len(strokes - {"none"}) == 2


@pytest.mark.parametrize("kind", ["evaluation", "comparison", "benchmarks"])
def test_markup_stays_text_and_fits_a_phone(visit, path, kind):
    write_each(kind, path, MARKUP)
    page = visit(path, viewport={"width": 360, "height": 700})
    assert page.title() == page.inner_text("h1") == MARKUP
    assert MARKUP not in path.read_text("utf-8")
    assert page.locator("tbody th", has_text=MARKUP).count() > 0
    if kind != "evaluation":
        assert MARKUP in page.locator("figure .key li").all_inner_texts()
        assert any(tip.startswith(MARKUP) for tip in page.locator("svg title").all_text_contents())
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_axis_title_stays_text(visit, path):
    reports = [EvaluationReport({MARKUP: value}) for value in (0.2, 0.4)]
    write_benchmarks([result("a\x00", reports[0]), result("constructor", reports[1])], path)
    page = visit(path)
    assert MARKUP in page.locator("svg text").all_text_contents()
    assert page.locator("figure .key li").all_inner_texts() == [r"a\x00", "constructor"]


def test_spans_show_in_context_with_their_confusion(visit, path, tmp_path):
    predicted, gold = tmp_path / "predicted.conll", tmp_path / "gold.conll"
    predicted.write_text(f"See O\n{MARKUP} B-{MARKUP}\nnow O\n\nRome B-LOC\n")
    gold.write_text(f"See O\n{MARKUP} B-LOC\nnow O\n\nRome B-LOC\n")
    write_evaluation(evaluate_files(predicted, gold, kind="spans"), path)
    page = visit(path)
    assert f"See {MARKUP} now" in page.locator(ROWS).first.inner_text()
    assert page.locator(f"{ROWS} [data-heading=Gold]").all_inner_texts() == ["LOC", "LOC"]
    assert page.locator("mark").first.inner_text() == MARKUP
    assert page.locator(".matrix tbody th").all_inner_texts() == [MARKUP, "LOC", "(none)"]
    row = page.locator(".matrix tbody tr").nth(1)
    assert row.locator("td").all_inner_texts() == ["1", "1", ""]
    assert page.locator(".matrix td").last.inner_text() == ""


def test_senses_show_both_sides_keys(visit, path):
    write_evaluation(evaluate_senses([("a", "x")], [("a", "y"), ("a", "z")]), path)
    assert visit(path).locator(f"{ROWS} td").all_inner_texts() == ["wrong", "a", "x", "y | z"]


def test_ranks_have_a_histogram(visit, path):
    ranks = pl.DataFrame({"source_id": list("abcd"), "target_id": "t", "rank": [1, 1, 5, None]})
    write_evaluation(score_ranks(ranks), path)
    bars = visit(path).locator("svg .mark-rect title").all_text_contents()
    assert bars == ["1: 2", "2: 0", "3: 0", "4–5: 1"]


def test_a_comparison_gives_its_verdict_and_changes(visit, path):
    write_comparison(compare({"old": links(5), "new": links(40), "same": links(5)}), path)
    page = visit(path)
    worse, same = page.locator(".verdict").all_inner_texts()
    assert worse.startswith("new is worse than old on F1: −0.3500")
    assert same.startswith("same is not clearly different from old")
    assert "0 fixed and 35 broken" in page.inner_text("#pair-1")
    page.click("text=Items fixed and broken")
    page.fill("input", "s39")
    assert page.locator(f"{ROWS} .badge").all_inner_texts() == ["broken"]


def test_benchmarks_mark_the_best_and_keep_failures(visit, path):
    failed = result("c", EvaluationReport({}), error="out of memory")
    write_benchmarks([result("a", links(40)), result("b", links(5), llm_calls=7), failed], path)
    page = visit(path)
    assert page.locator(".best").all_inner_texts() == ["0.9500"] * 3
    assert page.locator("tbody td:last-child").all_inner_texts() == ["–", "7", "–"]
    assert "c: out of memory" in page.inner_text("main")


def test_many_long_errors_give_a_bounded_file(visit, path):
    write_evaluation(links(5000, size=5000, label="long " * 200), path, slices=[])
    assert path.stat().st_size < 1_500_000
    page = visit(path)
    assert "2,000 of the 10,000 errors" in page.inner_text("#errors")
    assert page.locator("option").all_inner_texts()[1:] == ["Missed (1,000)", "Wrong (1,000)"]


def test_little_to_show_is_still_a_page(visit, path):
    write_evaluation(links(0), path)
    assert "No errors." in visit(path).inner_text("main")
    write_evaluation(EvaluationReport({"speed": None}), path)
    assert visit(path).inner_text(".figure-value") == "–"
    write_benchmarks([], path)
    assert visit(path).inner_text("main") == "No runs."


def test_the_command_writes_the_same_bytes_in_another_process(cli, tmp_path, path):
    predicted, gold, again = (tmp_path / name for name in ("a.csv", "gold.csv", "again.html"))
    rows = "".join(f"s{n},t{n * (n % 3 > 0)},{n / 30}\n" for n in range(30))
    predicted.write_text(f"source_id,target_id,probability\n{rows}")
    gold.write_text("source_id,target_id\n" + "".join(f"s{n},t{n}\n" for n in range(30)))
    assert cli("eval", predicted, gold, "--html", path).code == 0
    command = [sys.executable, "-m", "linkwright", "eval", predicted, gold, "--html", again]
    subprocess.run(command, check=True, env={**os.environ, "PYTHONHASHSEED": "7"})
    assert b"<svg" in path.read_bytes()
    assert again.read_bytes() == path.read_bytes()


@pytest.mark.parametrize("module", ["altair", "vl_convert", "jinja2"])
def test_a_missing_extra_is_one_line(monkeypatch, path, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=rf"^this needs {module}: .*'report' extra.*$"):
        write_evaluation(links(), path)
    assert not path.exists()


def test_a_bad_path_is_named(tmp_path):
    with pytest.raises(InputError, match=re.escape(f"{tmp_path}: cannot write")):
        write_benchmarks([], tmp_path)
