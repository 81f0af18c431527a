import json
import logging
import os
import random
import subprocess
import sys

import polars as pl
import pytest

from linkwright import Entity, FeatureClassifierLinker, InputError, LinkwrightError, link
from linkwright.datasets.records import load_leipzig
from linkwright.eval import Evaluator


def f1(links, gold):
    return Evaluator.evaluate_pairs(links, gold).metrics["f1"]


def named(prefix, *names):
    return [Entity(f"{prefix}{i}", [name]) for i, name in enumerate(names)]


def word(rng):
    return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(3))


def mistyped(text, rng):
    at = rng.randrange(len(text))
    return text[:at] + text[at + 1 :]


def people(seed, size=300, shared=0.4, copies=1):
    """Two lists of people with few distinct names, so that the other columns must decide."""
    rng = random.Random(seed)
    names, towns = [f"{word(rng)} {word(rng)}" for _ in range(size // 3)], ["n", "s", "e", "w"]
    regions = dict(zip(towns, ["upland", "coast", "plain", "isles"], strict=True))

    def person():
        return (
            rng.choice(names),
            f"{word(rng)} street",
            rng.randrange(1930, 2000),
            rng.choice(towns),
        )

    left, right, gold = [], [], []
    for i in range(size):
        name, street, year, town = person()
        left.append({"id": f"s{i}", "name": name, "street": street, "born": year, "area": town})
        partnered = rng.random() < shared
        if not partnered:
            name, street, year, town = person()
        for copy in range(copies):
            row = {"id": f"t{i}.{copy}", "name": mistyped(name, rng), "year": year}
            right.append(row | {"address": mistyped(street, rng), "region": regions[town]})
            gold += [(f"s{i}", row["id"])] * partnered
    return pl.DataFrame(left), pl.DataFrame(right), gold


def test_columns_are_paired_by_content_and_decide_between_equal_names(caplog):
    source, target, gold = people(0)
    with caplog.at_level(logging.INFO):
        links = link(source, target)
    assert f1(links, gold) > 0.95
    for pair in "street ~ address", "born ~ year", "area ~ region":
        assert pair in caplog.text


def test_tables_that_share_nothing_give_next_to_no_links():
    source, target, _ = people(1, shared=0)
    assert len(link(source, target)) <= 6


@pytest.mark.parametrize("swap", [False, True])
def test_several_partners_are_found_on_either_side(swap):
    source, target, gold = people(2, copies=3)
    if swap:
        source, target, gold = target, source, [(t, s) for s, t in gold]
    assert f1(link(source, target), gold) > 0.95


def test_model_numbers_outweigh_the_rest_of_a_name():
    source = named("s", "Norvik steel kettle NK-1700B", "Norvik steel toaster NT-220")
    target = named(
        "t", "Norvik steel kettle NK-1000W", "NK1700B kettle", "Norvik steel toaster NT-945"
    )
    assert link(source, target).pairs() == [("s0", "t1")]


def test_a_column_of_codes_meets_codes_in_names():
    codes = [f"XK{n}0{n + 3}" for n in range(10, 22)]
    source = [Entity(f"s{c}", ["Norvik kettle"], properties={"model": c}) for c in codes]
    target = [Entity(f"t{c}", [f"Kettle by Norvik {c[:2]}-{c[2:]}"]) for c in codes]
    assert sorted(link(source, target).pairs()) == [(f"s{c}", f"t{c}") for c in codes]


def test_a_handful_of_names_needs_no_fitting():
    source = named("s", "Jon Smith", "Acme Corp.", "Zürich", "Blue Whale", "+++", "東京都")
    target = named("t", "John Smith", "ACME Corporation", "Zurich", "Red Panda", "+++", "東京都")
    assert link(source, target).pairs() == [(f"s{i}", f"t{i}") for i in (0, 1, 2, 4, 5)]


def test_any_label_of_an_entity_may_match():
    aliases = ["Acetylsalicylic acid", *(f"brand number {n} tablets" for n in range(30)), "Aspirin"]
    target = [Entity("t0", aliases), Entity("t1", ["Ibuprofen"])]
    assert link(named("s", "aspirin"), target).pairs() == [("s0", "t0")]


def test_best_lets_sources_share_a_target_and_one_to_one_does_not():
    source, target = (
        named("s", "Acme Tools Ltd", "Acme Tools"),
        named("t", "Acme Tools Ltd", "Bolt"),
    )
    assert link(source, target, match="best").pairs() == [("s0", "t0"), ("s1", "t0")]
    assert link(source, target, match="one-to-one").pairs() == [("s0", "t0")]


def test_a_row_without_a_name_links_by_its_other_cells():
    source, target, gold = people(8, size=90, shared=1)
    blank = pl.col("id").is_in(["s1", "s2", "s3"])
    source = source.with_columns(name=pl.when(~blank).then("name"))
    assert set(link(source, target).pairs()) == set(gold)
    nothing = [Entity("blank", [""])]
    assert link(nothing, nothing).unmatched == {"blank": "no candidates"}


def test_known_links_teach_what_names_cannot():
    rng = random.Random(3)
    rows = [(word(rng), {"street": word(rng)}) for _ in range(200)]
    # Each shop took over its neighbour's name: only the address says which is which.
    source = [Entity(f"s{i}", [name], properties=place) for i, (name, place) in enumerate(rows)]
    target = [Entity(f"t{i}", [rows[i - 1][0]], properties=rows[i][1]) for i in range(200)]
    gold = [(f"s{i}", f"t{i}") for i in range(200)]
    alone, helped = (
        f1(set(link(source, target, known=known).pairs()) - set(gold[:30]), gold[30:])
        for known in (None, gold[:30])
    )
    assert helped > 0.97 > alone


def test_row_order_changes_nothing_even_among_identical_rows():
    source, target, _ = people(4, size=90)
    target = pl.concat([target, target.with_columns(id="again " + pl.col("id"))])
    first, second = (
        link(
            *(t.sample(fraction=1, shuffle=True, seed=seed) for t in (source, target)), match="best"
        )
        .to_frame()
        .sort("source_id")
        for seed in (1, 2)
    )
    assert len(first) > 20
    assert first.equals(second)


def test_the_hash_seed_changes_nothing(root):
    command = [sys.executable, "-m", "linkwright", "link", "shop.csv", "supplier.csv"]
    first, second = (
        subprocess.check_output(
            command, cwd=root / "examples/data", env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert first.count(b"\n") > 10


def test_a_classifier_is_saved_and_serves_other_tables(tmp_path):
    fitted = FeatureClassifierLinker().fit(*people(5))
    fitted.save(tmp_path / "model")
    source, target, gold = people(6)
    links = FeatureClassifierLinker.load(tmp_path / "model").link(source, target)
    assert f1(links, gold) > 0.95
    assert links == fitted.link(source, target)
    with pytest.raises(InputError, match="column 'born'"):
        fitted.link(source.drop("born"), target)


def test_a_classifier_says_what_it_lacks(tmp_path):
    source, target, gold = people(7, size=30)
    with pytest.raises(LinkwrightError, match="must learn first"):
        FeatureClassifierLinker().link(source, target)
    FeatureClassifierLinker().fit(source, target, gold).save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    for change, message in [({"format_version": 99}, "upgrade"), ({"layout": {}}, "damaged")]:
        (tmp_path / "manifest.json").write_text(json.dumps(manifest | change))
        with pytest.raises(InputError, match=message):
            FeatureClassifierLinker.load(tmp_path)


@pytest.mark.parametrize(
    ("name", "whole", "thinned"), [("abt_buy", 0.965, 0.84), ("dblp_acm", 0.988, 0.97)]
)
def test_leipzig_benchmarks(shared, name, whole, thinned):
    published = load_leipzig(name, shared / "records" / name)
    for data, floor in (
        (published.disguised(0), whole),
        (published.thinned(0).disguised(0), thinned),
    ):
        assert f1(link(data.source, data.target), data.gold) >= floor
