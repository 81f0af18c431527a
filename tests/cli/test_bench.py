import json
import shutil

import pytest

import linkwright


@pytest.fixture(autouse=True)
def folder(root, tmp_path, monkeypatch):
    """The example tables under Abt-Buy's file names."""
    monkeypatch.delenv("LINKWRIGHT_DATA", raising=False)
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(tmp_path / "cache"))
    for old, new in ("shop", "Abt"), ("supplier", "Buy"), ("gold", "abt_buy_perfectMapping"):
        shutil.copy(root / f"examples/data/{old}.csv", tmp_path / f"{new}.csv")
    return tmp_path


def test_the_figure_is_the_one_that_link_gives(cli, folder):
    done = cli("bench", "abt-buy", "--method", "table", "--data", folder, "--json")
    (result,) = json.loads(done.out)["results"]
    links = linkwright.link(folder / "Abt.csv", folder / "Buy.csv")
    report = linkwright.Evaluator.evaluate_pairs(links, folder / "abt_buy_perfectMapping.csv")
    assert (done.code, result["metrics"]["f1"]) == (0, report.metrics["f1"])
    assert any(note.startswith("Not the published data") for note in result["notes"])


def test_a_missing_dataset_fails_alone(cli, folder):
    done = cli("bench", "dblp-acm", "abt-buy", "--method", "exact", "--data", folder, "--markdown")
    assert done.code == 1
    assert "| exact | dblp-acm | - | - | - | failed |" in done.out
    assert "| exact | abt-buy | " in done.out
    assert "needs DBLP2.csv" in done.err


def test_fetching_a_folder_lets_bench_find_it(cli, folder):
    cached = cli("data", "fetch", "abt-buy", "--data", folder).out.strip()
    listed = json.loads(cli("data", "--json").out)["datasets"]
    assert [entry["path"] for entry in listed][:2] == [cached, None]
    assert "github.com/thunlp/OpenKE" in cli("data").out
    results = json.loads(cli("bench", "--method", "classifier", "--json").out)["results"]
    assert [(r["dataset"], r["error"]) for r in results] == [("abt-buy-known", None)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bench", "found no dataset"),
        ("bench nope", "unknown dataset 'nope'"),
        ("bench abt-buy --method nope", "unknown method 'nope'"),
        ("bench abt-buy --method classifier", "use abt-buy-known"),
        ("bench abt-buy --seed -1", "at least 0"),
        ("bench --json --markdown", "only one"),
        ("data fetch", "name the datasets"),
        ("data fetch fb15k-237", "They are in github.com/thunlp/OpenKE"),
        ("data --data no-such-folder", "no such folder"),
    ],
)
def test_bad_requests(cli, arguments, message):
    done = cli(*arguments.split())
    assert done.code != 0
    assert message in done.err


def test_the_page_holds_figures_protocol_and_failures(cli, folder):
    page = folder / "bench.html"
    cli("bench", "abt-buy", "dblp-acm", "--method", "exact", "--data", folder, "--html", page)
    text = page.read_text(encoding="utf-8")
    assert ">Precision<" in text
    assert "every target is in the pool" in text
    assert "needs DBLP2.csv" in text
