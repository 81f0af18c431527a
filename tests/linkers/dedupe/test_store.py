import json
import shutil
import subprocess
import sys
from unittest.mock import patch

import polars as pl
import pytest

from linkwright import Entities, Entity, LinkwrightError, LinkwrightWarning, dedupe, link
from linkwright.eval.clusters.scores import score_clusters
from linkwright.server.service import Service
from linkwright.sources.clusters.store import locked_store, read_store


def ids_of(clusters):
    return dict(clusters.to_frame().select("id", "cluster").rows())


@pytest.fixture(scope="module")
def first(contacts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first") / "store"
    return folder, ids_of(dedupe(contacts, store=folder))


@pytest.fixture
def store(first, tmp_path):
    return shutil.copytree(first[0], tmp_path / "store")


def test_the_same_rows_again_change_nothing(contacts, first, store):
    for tables in [contacts.reverse()], []:
        again = dedupe(*tables, store=store)
        assert (ids_of(again), len(again.changes)) == (first[1], 0)
    assert again.explain("4", "7").status == "linked"


def test_a_changed_row_moves_and_the_others_keep_their_ids(contacts, first, store):
    moved = contacts[[5]].with_columns(id=pl.lit("8"))
    after = dedupe(moved, store=store)
    assert ids_of(after) == first[1] | {"8": first[1]["6"]}
    assert after.changes.rows() == [("split", "1", first[1]["6"])]


def test_merges_splits_and_removals_never_reuse_an_id(contacts, first, store):
    merged = dedupe(store=store, known=[("14", "2")])
    assert merged.changes.rows() == [("merged", "9", "2")]
    split = dedupe(store=store, rejected=[("2", "14"), ("1", None)])
    assert split.changes.rows() == [("split", "1", "10"), ("split", "2", "11")]
    assert [ids_of(split)[id_] for id_ in ("1", "3", "8", "2", "14")] == ["10", "1", "1", "2", "11"]
    assert dedupe(store=store, remove="14").changes.rows() == [("removed", "11", None)]
    assert ids_of(dedupe(contacts[[13]], store=store))["14"] == "12"


def test_options_and_verdicts_hold_in_later_runs_until_forgotten(contacts, store):
    dedupe(store=store, must_agree="town", rejected=[("4", "7")])
    ids = ids_of(dedupe(contacts[[3, 7]].with_columns(id=pl.Series(["15", "16"])), store=store))
    assert ids["4"] != ids["7"]
    assert ids["16"] == ids["8"] != ids["1"]
    ids = ids_of(dedupe(store=store, forget=True))
    assert (ids["4"], ids["8"]) == (ids["7"], ids["1"])


def test_a_removed_row_leaves_no_text(cli, contacts, store, tmp_path):
    secret = pl.DataFrame({"id": ["x-secret"], "name": ["Quirin Zwyssig"]})
    dedupe(secret, store=store, rejected=[("x-secret", "1")])

    def texts():
        rows = store / "rows.parquet"
        return (
            f"{pl.read_parquet(rows).rows()} {pl.read_parquet_metadata(rows)} {rows.read_bytes()}"
        )

    assert "Zwyssig" in texts()
    shutil.copy(store / "rows.parquet", store / ".0123456789ab.tmp")  # as a killed run leaves it
    (tmp_path / "gone.csv").write_text("x-secret\n13\n")
    ran = cli("dedupe", "--store", store, "--remove", tmp_path / "gone.csv", "--remove", "14")
    assert "3 clusters removed: 8, 9, 10" in ran.err
    assert not any(word in texts() for word in ("Zwyssig", "x-secret", "Thackeray"))
    assert {path.name for path in store.iterdir()} <= {
        "rows.parquet",
        "manifest.json",
        ".store-lock",
    }


def test_a_store_can_be_emptied_and_filled_again(contacts, store):
    assert len(dedupe(store=store, remove=contacts)) == 0
    assert ids_of(dedupe(contacts[:1], store=store)) == {"1": "10"}


def test_a_table_under_a_new_name_overwrites_nothing(contacts, store):
    with pytest.warns(LinkwrightWarning, match="--name table"):
        frame = dedupe(contacts[:2], names="march", store=store).to_frame()
    assert frame.filter(id="1").select("source", "cluster").rows() == [
        ("table", "1"),
        ("march", "1"),
    ]


def test_rows_known_only_by_their_numbers_are_not_overwritten(contacts, tmp_path):
    rows = contacts.drop("id")
    dedupe(rows[:5], store=tmp_path)
    assert len(dedupe(rows[:8], store=tmp_path).cluster) == 8
    with pytest.raises(LinkwrightError, match="only numbers as ids"):
        dedupe(rows[8:], store=tmp_path)


def test_in_parts_is_as_good_as_at_once(people, tmp_path):
    table, gold = people(800)
    for part in table.iter_slices(200):
        clusters = dedupe(part, store=tmp_path)
    f1 = [
        score_clusters(c.to_frame().join(gold, "id")).metrics["f1"]
        for c in (clusters, dedupe(table))
    ]
    assert f1[0] >= f1[1] - 0.02

    before, new = ids_of(clusters), table[:1].with_columns(id=pl.lit("new"), email=None)
    assert ids_of(dedupe(new, store=tmp_path)) == before | {"new": before[table["id"][0]]}


def test_link_and_serve_answer_with_cluster_ids(first, store):
    rows = [
        {"id": "a", "name": "Kate O'Halloran", "born": "1992-07-29"},
        {"id": "b", "name": "Daniel Pryce", "born": "1994-09-08"},
    ]
    assert link(rows, store).pairs() == [("a", first[1]["7"]), ("b", first[1]["5"])]
    asked = Entities.of([Entity("q", ["Jose Quintanila"])])
    assert Service(store).link(asked).pairs() == [("q", first[1]["9"])]


def test_a_second_writer_is_refused_but_not_a_reader(cli, store):
    with locked_store(store):
        assert "another run is writing" in cli("dedupe", "--store", store, "--remove", "1").err
        assert "linked" in cli("explain", "--store", store, "--source", "1").out


def test_a_review_reads_it_and_its_decisions_go_back(cli, first, store, tmp_path):
    def decide(session, export, *_):
        session.merge("14", "2")
        session.split("7")
        export()

    dedupe(store=store, remove=["1", "3", "8"])
    before, output = (store / "rows.parquet").read_bytes(), tmp_path / "seen.csv"
    with patch("linkwright.cli.review._serve", decide):
        assert cli("review", "--store", store, "-o", output).code == 0
    assert dict(pl.read_csv(output, infer_schema=False)[:, :2].rows())["5"] == first[1]["5"]
    assert (store / "rows.parquet").read_bytes() == before
    decided = {kind: tmp_path / f"seen.{kind}.csv" for kind in ("known", "rejected")}
    ids = ids_of(dedupe(store=store, **decided))
    assert ids["14"] == ids["2"] == first[1]["2"]
    assert ids["7"] != ids["4"] == first[1]["4"]


@pytest.mark.skipif(sys.platform == "win32", reason="modes are POSIX's")
def test_only_its_owner_can_read_it(first):
    assert not any(path.stat().st_mode & 0o077 for path in [first[0], *first[0].iterdir()])


_KILLED = """
import os, sys
from linkwright.sources.clusters.store import locked_store, read_store, write_store
whole, folder, step = sys.argv[1:]
state, steps = read_store(whole), []
def dying(call):
    def before(*arguments, **named):
        steps.append(call)
        if len(steps) == int(step):
            os._exit(9)
        return call(*arguments, **named)
    return before
os.replace = dying(os.replace)
with locked_store(folder):
    write_store(folder, state)
"""


@pytest.mark.parametrize(("step", "stored", "left"), [(1, 0, 0), (2, 0, 14), (1, 3, 3)])
def test_a_killed_writer_leaves_one_whole_state(contacts, first, tmp_path, step, stored, left):
    if stored:
        dedupe(contacts[:stored], store=tmp_path)
    assert (
        subprocess.run([sys.executable, "-c", _KILLED, first[0], tmp_path, str(step)]).returncode
        == 9
    )
    assert len(read_store(tmp_path).stack) == left
    assert ids_of(dedupe(contacts, store=tmp_path)) == first[1]
    assert not list(tmp_path.glob(".*.tmp"))


def test_damage_and_later_versions_are_refused_and_left_alone(contacts, store):
    rows = store / "rows.parquet"
    for data in rows.read_bytes()[:-20], b"":
        rows.write_bytes(data)
        with pytest.raises(LinkwrightError, match="damaged"):
            dedupe(contacts, store=store)
        assert rows.read_bytes() == data
    (store / "manifest.json").write_text(json.dumps({"kind": "cluster store", "format_version": 2}))
    with pytest.raises(LinkwrightError, match="upgrade Linkwright"):
        dedupe(contacts, store=store)


def test_a_folder_of_other_things_is_not_taken_over(contacts, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(LinkwrightError, match="not a store"):
        dedupe(contacts, store=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
