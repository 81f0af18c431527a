"""Deduplication in partitions against the same job whole. The tasks run here."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import linkwright
from linkwright.core.errors import LinkwrightWarning
from linkwright.formats.tables import parts
from linkwright.linkers.dedupe import pairs
from linkwright.linkers.dedupe.spread import placing
from linkwright.pipeline import survey


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    for owner, name, value in [
        (survey, "_LARGE_BYTES", 0),
        (parts, "_PART_BYTES", 20_000),
        (pairs, "LARGE_ROWS", 500),
        (placing, "_ROWS_PER_SEARCH", 200),
        (placing, "_PAIRS_PER_BLOCK", 200),
    ]:
        monkeypatch.setattr(owner, name, value)


@pytest.fixture(scope="module")
def people(synthetic):
    """With copies, vague copies, a crowd, and a description that only the last part has."""
    table, gold = synthetic["with_duplicates"](800)
    crowd = table[[5] * 24].with_columns(email=pl.format("a{}@example.com", pl.int_range(24)))
    vague = pl.DataFrame({"last_name": ["Unknown"] * 3})
    more = pl.concat(
        [table[:30], crowd.with_columns(description=pl.lit("again")), vague], how="diagonal"
    )
    more = more.with_columns(id=pl.format("more{}", pl.int_range(pl.len())))
    return pl.concat([table, more], how="diagonal"), gold


@pytest.fixture
def both(cli, here, people, tmp_path):
    def run(*flags):
        people[0].write_csv(tmp_path / "people.csv")
        command = "dedupe", tmp_path / "people.csv", *flags, "-o"
        alone = cli(*command, tmp_path / "alone.csv")
        shared = cli(*command, tmp_path / "shared.csv", "--ray", "here")
        assert (alone.code, shared.code) == (0, 0), shared.err
        assert "in partitions" in shared.err
        clusters = pl.read_csv(tmp_path / "shared.csv")
        assert_frame_equal(clusters, pl.read_csv(tmp_path / "alone.csv"), check_exact=True)
        assert shared.err.splitlines()[-1] == alone.err.splitlines()[-1]
        return dict(clusters.select("id", "cluster").rows())

    return run


def test_a_file_that_the_driver_never_holds(both, people):
    clusters = both("--join")
    assert 500 < len(set(clusters.values())) < 650
    assert clusters["more0"] == clusters[people[0]["id"][0]]


def test_known_and_rejected_pairs(both, people, tmp_path):
    mates = people[1].group_by("gold_cluster", maintain_order=True).agg("id")["id"].to_list()
    (a, *_), (b, *_) = [ids for ids in mates if len(ids) == 1][:2]
    (c, d, *_), (e, f, *_) = [ids for ids in mates if len(ids) > 1][:2]
    (tmp_path / "known.csv").write_text(f"{a},people.csv:{b}\n")
    (tmp_path / "rejected.csv").write_text(f"source_id,target_id\n{c},{d}\n{e},\n")
    flags = "--known", tmp_path / "known.csv", "--rejected", tmp_path / "rejected.csv"
    clusters = both(*flags, "--min-precision", 0.9)
    assert clusters[a] == clusters[b]
    assert (clusters[c], clusters[e]) != (clusters[d], clusters[f])
    assert list(clusters.values()).count(clusters[e]) == 1


def test_tables_that_the_driver_holds(here, people):
    tables = people[0][:400], people[0][400:]
    options = {"must_agree": "city", "duplicate_free": "table1"}
    shared = linkwright.dedupe(*tables, **options, ray="here")
    alone = linkwright.dedupe(*tables, **options)
    assert here.brought
    assert_frame_equal(shared.to_frame(), alone.to_frame(), abs_tol=1e-6)
    assert shared.threshold == alone.threshold
    assert shared.explain("more0").evidence


def test_a_small_table_stays_on_the_driver(here, people):
    with pytest.warns(LinkwrightWarning, match="--ray is not used"):
        assert len(linkwright.dedupe(people[0][:50], ray="here")) > 30
    with pytest.raises(linkwright.LinkwrightError, match="does not work with --store"):
        linkwright.dedupe(people[0], ray="here", store="store")
