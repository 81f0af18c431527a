import json
import runpy
import shutil
import sys

import pytest

from linkwright import Entities, Entity, LinkwrightError
from linkwright.bench import run_named
from linkwright.core.graph import Graph
from linkwright.datasets.pairs import LinkedPair


@pytest.fixture
def bench(cli, root, tmp_path, chat_server):
    """Run the command on the example tables, under Abt-Buy's file names."""
    for old, new in ("shop", "Abt"), ("supplier", "Buy"), ("gold", "abt_buy_perfectMapping"):
        shutil.copy(root / f"examples/data/{old}.csv", tmp_path / f"{new}.csv")

    def run(*options):
        done = cli("bench", "abt-buy", "--data", tmp_path, "--json", *options)
        return {row["linker"]: row for row in json.loads(done.out)["results"]}

    return run


def test_a_model_adds_its_tier_and_every_counted_call_is_made(bench, chat_server):
    assert "llm" not in bench()
    rows = bench("--llm", "openai/m", "--llm-budget", 3)
    assert [(row["tier"], row["llm_calls"]) for row in rows.values()] == [
        ("string", None),
        ("string", None),
        ("classical", None),
        ("LLM", 3),
    ]
    bench("--llm", "openai/m", "--llm-budget", 3, "--method", "llm")
    assert len(chat_server.requests) == 6


def test_failed_calls_score_as_the_base_and_are_told(bench, chat_server):
    chat_server.answer = "prose"
    rows = bench("--llm", "openai/m", "--llm-budget", 2, "--method", "table,llm")
    assert rows["llm"]["metrics"] == rows["table"]["metrics"]
    assert any("2 asked, 18 skipped, 0 changed, 2 failed" in note for note in rows["llm"]["notes"])


@pytest.mark.parametrize(
    ("methods", "options", "message"),
    [
        (["llm"], {}, "the llm method needs a language model"),
        ([], {"llm_budget": 5}, "--llm-budget needs"),
        ([], {"llm": "openai/m", "llm_budget": -1}, "at least 0"),
        (["exact"], {"llm": "openai/m"}, "no method here asks"),
    ],
)
def test_bad_requests(chat_server, methods, options, message):
    with pytest.raises(LinkwrightError, match=message):
        run_named(["abt-buy"], methods, **options)


@pytest.mark.parametrize("seed", range(3))
def test_a_region_is_connected_and_keeps_its_partners(seed):
    def chain(ids):
        edges = [(ids[i], "next", ids[i + 1]) for i in range(len(ids) - 1)]
        table = Entities.of(Entity(id_, []) for id_ in ids).table
        return Entities(table, graph=Graph.of(edges, first=list(ids)))

    lower, upper = "abcdefghij", "ABCDEFGHIJ"
    whole = LinkedPair.of(chain(lower), chain(upper), list(zip(lower, upper, strict=True)))
    region = whole.region(4, seed)
    kept = "".join(region.source.ids)
    assert kept in lower
    assert "".join(region.target.ids) == kept.upper()
    assert (len(region.gold), len(region.target.graph.triples)) == (4, 3)


def test_the_example_counts_the_harm(root, chat_server, tiny_wordnet_folder, monkeypatch, capsys):
    from linkwright.linkers.senses import FirstSenseLinker, default

    monkeypatch.setattr(default, "SenseLinker", FirstSenseLinker)  # which needs no encoder
    chat_server.answer = lambda body: chat_server.fill(body, "none")
    words = root / "examples/data/words.data.xml"
    options = ["openai/m", "--set", str(words), "--wordnet", str(tiny_wordnet_folder)]
    monkeypatch.setattr(sys, "argv", ["rerank_senses.py", *options])
    ran = runpy.run_path(str(root / "examples/llm/rerank_senses.py"))
    right, after = (set(links.pairs()) & set(ran["gold"]) for links in ran["answers"].values())
    printed = capsys.readouterr().out
    assert right > after
    assert f"fixed 0, broken {len(right - after)}\n" in printed
    assert "paired test" in printed
