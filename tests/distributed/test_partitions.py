"""Partitioned jobs against the same jobs whole. The tasks run here, as a cluster is slow."""

import gzip

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import linkwright
from linkwright.core.entities import Entities
from linkwright.formats import write_table
from linkwright.formats.tables import parts
from linkwright.linkers.tables import linker as tables
from linkwright.linkers.tables.large import estimate, weighing
from linkwright.pipeline import survey
from linkwright.pipeline.partitions import tables as partitioned
from linkwright.pipeline.plans import Plan, sample_of


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    for owner, name, value in [
        (survey, "_LARGE_BYTES", 0),
        (parts, "_PART_ROWS", 200),
        (parts, "_PART_BYTES", 16_000),
        (Plan, "batch_size", 200),
        (tables, "LARGE_ROWS", 500),
        (tables, "_FITTED_SOURCES", 400),
        (estimate, "_LEAST_PLAUSIBLE", 100),
        (weighing, "_LEAST_LINKS", 100),
        (partitioned, "SAMPLE_SIZE", 400),
    ]:
        monkeypatch.setattr(owner, name, value)
    monkeypatch.setattr(sample_of, "__defaults__", (400,))


@pytest.fixture(scope="module")
def people(synthetic):
    """Some rows of each side have a copy, so that there are ties to break."""
    *sides, gold = synthetic["generate"](560)
    copied = [pl.concat([s, s[:40].with_columns(id="copy-" + pl.col("id"))]) for s in sides]
    return *copied, gold


@pytest.fixture
def both(cli, here, people, tmp_path):
    """Run the command whole and in partitions, check that they agree, and return the latter."""

    def run(*flags, sides=people[:2], files=("a.csv", "b.parquet"), output="links.csv", least=300):
        for side, name in zip(sides, files, strict=True):
            write_table(side, tmp_path / name)
        command = "link", *(tmp_path / name for name in files), *flags, "-o"
        alone = cli(*command, tmp_path / f"alone-{output}")
        shared = cli(*command, tmp_path / output, "--ray", "here")
        assert (alone.code, shared.code) == (0, 0), shared.err
        assert "shards of the target 3" in shared.err
        assert shared.err.splitlines()[-1] == alone.err.splitlines()[-1]
        links = read(tmp_path / output)
        assert_frame_equal(links, read(tmp_path / f"alone-{output}"), check_exact=True)
        assert links.height >= least
        return links, shared.err

    return run


def read(path):
    if path.suffix == ".parquet":
        return pl.read_parquet(path)
    data = path.read_bytes()
    return pl.read_csv(gzip.decompress(data) if path.suffix == ".gz" else data)


def test_only_samples_reach_the_driver(both, here):
    _, said = both()
    assert "in partitions" in said
    assert [len(value) for value in here.brought if isinstance(value, Entities)] == [400, 400]
    assert not any(isinstance(value, pl.DataFrame | bytes) for value in here.brought)


@pytest.mark.parametrize(
    ("flags", "output"),
    [
        (["--match", "one-to-one", "--join", "--keep-unmatched"], "links.parquet"),
        (["--match", "ranked", "--top-k", 3], "links.csv.gz"),
        (["--match", "best", "--min-precision", 0.95], "links.csv"),
    ],
)
def test_each_rule_of_matching(both, flags, output):
    both(*flags, output=output)


@pytest.mark.parametrize(("related", "match"), [(0, "one-to-one"), (200, "auto")])
def test_partitions_without_a_candidate(both, people, related, match):
    strangers = pl.DataFrame({"id": [f"x{n}" for n in range(400)], "first_name": "Qqq"})
    source = pl.concat([strangers.with_columns(last_name=pl.lit("Xxx")), people[0][:related, :3]])
    files, output = ("a.parquet", "b.parquet"), "links.parquet"
    sides = source, people[1]
    links, said = both("--match", match, sides=sides, files=files, output=output, least=related / 4)
    assert "in partitions" in said
    assert not links["source_id"].str.starts_with("x").any()


def test_numbered_rows_in_files_that_only_the_driver_can_cut(both, people):
    sides = [side[:560].drop("id") for side in people[:2]]
    links, said = both(sides=sides, files=("unshared.parquet", "b.tsv.gz"))
    assert "in partitions" in said
    assert links["source_id"].max() > 550


@pytest.mark.parametrize("files", [("a.json", "b.csv"), ("a.jsonl", "b.json")])
def test_a_side_that_is_not_read_in_parts(both, files):
    assert "is read by the driver" in both(files=files)[1]


@pytest.mark.parametrize("match", ["auto", "one-to-one"])
def test_known_and_rejected_pairs(both, people, tmp_path, match):
    gold = people[2].rows()
    # Without a header, and with a link that no search would find.
    known = [(gold[0][0], gold[1][1]), *gold[2:30]]
    (tmp_path / "known.csv").write_text("".join(f"{a},{b}\n" for a, b in known))
    rejected = pl.DataFrame([*gold[30:40], (gold[40][0], None)], people[2].schema, orient="row")
    rejected.write_csv(tmp_path / "rejected.csv")
    flags = "--known", tmp_path / "known.csv", "--rejected", tmp_path / "rejected.csv"
    links, said = both(*flags, "--match", match)
    pairs = set(links.select("source_id", "target_id").rows())
    assert "in partitions" in said
    assert pairs >= set(known)
    assert not pairs & set(gold[30:41])


def test_tables_in_memory(here, people):
    known = people[2][:5].rows()
    shared = linkwright.link(*people[:2], known=iter(known), ray="here")
    alone = linkwright.link(*people[:2], known=known)
    assert here.brought
    assert_frame_equal(shared.to_frame(join=True), alone.to_frame(join=True), check_exact=True)
    assert shared.rankings() == alone.rankings()


def test_faults_are_told_as_one_process_tells_them(cli, here, people, tmp_path):
    source, target, _ = people
    pl.concat([source, source[:1]]).write_csv(tmp_path / "twice.csv")
    source.write_csv(tmp_path / "a.csv")
    target.write_csv(tmp_path / "b.csv")
    (tmp_path / "no.csv").write_text(f"source_id,target_id\nnobody,{target['id'][0]}\n")
    for name, flags, cause in [
        ("twice.csv", [], "line 602: duplicate id"),
        ("a.csv", ["--rejected", tmp_path / "no.csv"], "'nobody' is not an id of the source"),
        ("a.csv", ["--known", tmp_path / "no.csv"], "none of its 1 links fits"),
    ]:
        finished = cli("link", tmp_path / name, tmp_path / "b.csv", *flags, "--ray", "here")
        assert (finished.code, finished.out) == (1, "")
        assert cause in finished.err.splitlines()[-1]
