"""Shapes of table that a judge of two clean lists gets wrong."""

import json
import logging
import random
import shutil

import numpy as np
import polars as pl
import pytest

from linkwright import FeatureClassifierLinker, InputError, link
from linkwright.linkers.tables import layout, stored
from linkwright.train.api import train


def word(rng):
    return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(3))


def table(prefix, **columns):
    count = len(next(iter(columns.values())))
    return pl.DataFrame({"id": [f"{prefix}{i}" for i in range(count)], **columns})


def in_step(count):
    return {(f"s{i}", f"t{i}") for i in range(count)}


def staff(count, seed=0):
    rng = random.Random(seed)
    return {
        "name": [f"{word(rng)} {word(rng)}".title() for _ in range(count)],
        "born": [
            f"{rng.randrange(1940, 2000)}-0{rng.randrange(1, 10)}-{rng.randrange(13, 29)}"
            for _ in range(count)
        ],
    }


def test_many_spellings_of_a_few_firms_all_find_their_master_row():
    rng = random.Random(0)
    brands = [word(rng).title() for _ in range(40)]
    forms = "{} Marine", "{} Marine Ltd", "{} MARINE LIMITED", "{} Marine (UK)", "{} Marine Ltd."
    source = table("s", name=[form.format(brand) for brand in brands[:5] for form in forms])
    target = table("t", name=[f"{brand} Marine Ltd" for brand in brands])
    assert set(link(source, target).pairs()) == {(f"s{i}", f"t{i // 5}") for i in range(25)}


def test_another_birth_date_counts_against_a_pair_that_has_no_rival():
    ours = staff(80)
    theirs = ours | {"born": ["1902-11-03", *ours["born"][1:]]}
    assert set(link(table("s", **ours), table("t", **theirs)).pairs()) == in_step(80) - {
        ("s0", "t0")
    }


def test_another_dose_counts_against_a_pair_that_has_no_rival():
    rng = random.Random(1)
    drugs = sorted({word(rng) + "pril" for _ in range(50)})[:40]
    source = table("s", name=[f"{drug} 20mg tablets" for drug in drugs])
    target = table("t", name=[f"{d.upper()} {20 if i else 40} MG TAB" for i, d in enumerate(drugs)])
    assert set(link(source, target).pairs()) == in_step(40) - {("s0", "t0")}


def test_a_sequel_is_not_the_title_that_it_follows():
    titles = staff(40)["name"]
    source = table("s", name=titles)
    target = table("t", name=[f"{titles[0]} 2", *map(str.upper, titles[1:])])
    assert set(link(source, target).pairs()) == in_step(40) - {("s0", "t0")}


def test_words_and_numbers_that_clutter_every_name_count_for_little():
    rng, names = random.Random(2), staff(60)["name"]
    ours, theirs = ([f"{n} {word(rng)} {rng.randrange(10**4)}" for n in names] for _ in "st")
    assert set(link(table("s", name=ours), table("t", name=theirs)).pairs()) == in_step(60)


def test_a_column_that_matches_seldom_share_does_not_part_equal_titles():
    titles, ours, theirs = (staff(200, seed)["name"] for seed in range(3))
    source = table("s", title=titles, actor=ours)
    target = table(
        "t", title=[*titles[:100], *staff(100, 9)["name"]], actor=ours[:20] + theirs[20:]
    )
    assert set(link(source, target).pairs()) == in_step(100)


def test_rows_that_say_nothing_do_not_lower_the_others():
    names = staff(30)["name"]
    mistyped = [name[:2] + name[3:-2] + "x" for name in names]

    def mean_score(blanks):
        source, target = (["Unknown"] * blanks + each for each in (names, mistyped))
        links = link(table("s", name=source), table("t", name=target))
        assert len(links) == 30
        return links.to_frame()["score"].mean()

    assert mean_score(300) > mean_score(0) - 1


def test_a_few_rows_find_their_partners_in_a_long_table():
    everyone = staff(4_000)
    source = table("s", **{h: cells[:8] + staff(2, 1)[h] for h, cells in everyone.items()})
    links = link(source, table("t", **everyone))
    assert set(links.pairs()) == in_step(8)
    assert len(links.candidates) < 100 * len(source)


def test_each_row_is_named_by_the_name_column_that_it_fills():
    names = staff(10)["name"]
    halves = {"title": names[:5] + [None] * 5, "name": [None] * 5 + names[5:]}
    links = link(table("s", **halves), table("t", **halves))
    assert set(links.pairs()) == in_step(10)
    assert all("name" in [p.name for p in links.explain(id_).evidence] for id_ in ("s0", "s9"))


def test_the_name_column_is_one_that_the_other_table_shares():
    authors, titles = staff(12)["name"], staff(12, 1)["name"]
    links = link(table("s", name=authors), table("t", title=titles, by=authors))
    assert set(links.pairs()) == in_step(12)


def test_tables_without_names_link_by_dates_and_amounts():
    rng = random.Random(2)
    days, amounts = rng.sample(range(13, 28), 8), [f"{rng.uniform(5, 900):.2f}" for _ in range(8)]
    source = table("s", date=[f"2023-05-{day}" for day in days], amount=amounts)
    target = table("t", booked=[f"{day + 1}/05/2023" for day in days], value=amounts)
    assert set(link(source, target).pairs()) == in_step(8)


def test_a_few_dates_that_drift_are_paired_under_unlike_headers(caplog):
    amounts = ["75.20", "310.00", "9.99", "48.15"]
    source = table("s", day=["2021-05-02", "2021-05-09", "2021-05-31", "2021-06-12"], sum=amounts)
    target = table("t", on=["2021-05-03", "2021-05-10", "2021-06-01", "2021-06-13"], eur=amounts)
    with caplog.at_level(logging.INFO):
        assert set(link(source, target).pairs()) == in_step(4)
    assert "day ~ on (date)" in caplog.text


def test_a_transcribed_name_links_by_its_other_cells():
    ours = staff(40) | {"name": ["Muhammad Khalid", *["Ann", "Tom", "Eva"] * 13]}
    ours["name"][1:] = map("{} {}".format, ours["name"][1:], staff(39, 1)["name"])
    theirs = ours | {"name": ["Mohamed Halid", *ours["name"][1:]]}
    assert set(link(table("s", **ours), table("t", **theirs)).pairs()) == in_step(40)


def test_long_cells_are_told_apart_by_their_ends():
    rng = random.Random(3)
    words = [word(rng) for _ in range(30)]
    opening = " ".join(rng.choices(words, k=200))
    texts = [f"{opening} {' '.join(rng.choices(words, k=300))}" for _ in range(5)]
    links = link(table("s", name=texts[:4]), table("t", name=[*texts[:3], texts[4]]))
    assert in_step(3) <= set(links.pairs())
    assert links.explain("s3", "t3").probability < 0.9


def test_a_shared_opening_gives_no_certainty():
    rng = random.Random(5)
    opening = [word(rng) for _ in range(220)]

    def explained(ours, theirs):
        sides = table("s", name=[" ".join(ours)]), table("t", name=[" ".join(theirs)])
        return link(*sides).explain("s0", "t0")

    ends = (
        ["lease", "of", "a", "warehouse", "in", "Rotterdam"],
        ["sale", "of", "the", "trawler", "to", "Olsen"],
    )
    why = explained(opening + ends[0], opening + ends[1])
    assert why.probability < 0.7
    assert {piece.name: piece.amount for piece in why.evidence}["passages"] < 0
    mistyped = [each[1:] if place % 30 == 0 else each for place, each in enumerate(opening)]
    assert explained(opening, mistyped).probability > 0.9
    assert explained(opening, opening + ends[0]).probability > 0.9


def test_two_versions_of_each_document_are_linked():
    rng = random.Random(6)
    bodies = [[word(rng) for _ in range(220)] for _ in range(20)]
    ours, theirs = (
        [" ".join([*body, *(word(rng) for _ in range(9))]) for body in bodies] for _ in "st"
    )
    assert set(link(table("s", name=ours), table("t", name=theirs)).pairs()) == in_step(20)


def test_the_columns_that_are_tried_together_grow_with_the_columns(monkeypatch, caplog):
    rng, tried, gain = random.Random(4), [], layout._gain
    monkeypatch.setattr(
        layout, "_gain", lambda pair, *rest: tried.append(pair) or gain(pair, *rest)
    )
    cells = [[word(rng) for _ in range(30)] for _ in range(20)]
    source = table("s", name=cells[0], **{f"ours {i}": its for i, its in enumerate(cells[1:])})
    target = table("t", name=cells[0], **{f"x {99 - i}": its for i, its in enumerate(cells[1:])})
    with caplog.at_level(logging.INFO):
        link(source, target)
    assert all(f"ours {i} ~ x {99 - i} (" in caplog.text for i in range(19))
    assert len(tried) < 4 * len(cells)


def test_an_encoder_links_names_that_share_no_letters():
    class Senses:
        def encode(self, texts):
            return np.eye(len(same))[[same.get(text, same.get(other.get(text))) for text in texts]]

    names = staff(20)["name"]
    same, other = {name: i for i, name in enumerate(names)}, {"Xyz": names[0]}
    source, target = table("s", name=names), table("t", name=["Xyz", *names[1:]])
    assert ("s0", "t0") not in link(source, target, match="ranked").pairs()
    why = link(source, target, encoder=Senses(), match="ranked").explain("s0")
    assert why.target_id == "t0"
    assert why.evidence[0].name == "meaning"


def test_a_fit_without_labels_is_saved_and_knows_more_than_a_short_table(tmp_path):
    year = staff(200)
    source, target = table("s", **year), table("t", **year)
    train(source, target, None, tmp_path)
    # Matches always agree on this date, which one row could not show.
    short = source[:1], target[:1].with_columns(born=pl.lit("1902-11-03"))
    alone, taught = (link(*short, **its).candidates.scores[0] for its in ({}, {"model": tmp_path}))
    assert taught < alone
    fitted = FeatureClassifierLinker().fit(source, target)
    assert link(source, target, model=tmp_path) == fitted.link(source, target)


def test_a_model_of_the_first_release_keeps_what_it_was_taught(root, tmp_path):
    folder = shutil.copytree(root / "tests/released/0.1/table-model", tmp_path / "model")
    old = json.loads((folder / "manifest.json").read_text())
    model = stored.load(folder)
    ratios = np.log(model.match_rates / model.chance_rates)[0]
    assert ratios[[0, 1, 2, 3, 4, -1]] == pytest.approx(old["level_ratios"][0])

    old["feature_weights"]["numbers clash"] = -9.5
    (folder / "manifest.json").write_text(json.dumps(old))
    assert stored.load(folder).taught.weights["numbers clash"] == pytest.approx(-8)
    (folder / "manifest.json").write_text(json.dumps(old | {"level_ratios": [[1]]}))
    with pytest.raises(InputError, match="damaged"):
        stored.load(folder)
