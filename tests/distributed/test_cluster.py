"""Jobs on a real cluster of two nodes, against the same jobs in one process."""

import logging
import os
import runpy
import signal
import socket
import threading
import time
from pathlib import Path
from unittest import mock

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import linkwright
from linkwright.core import sections
from linkwright.core.errors import InputError, LinkwrightError, LinkwrightWarning, warn
from linkwright.formats.tables import parts as table_parts
from linkwright.linkers.tables import linker as tables
from linkwright.pipeline import survey
from linkwright.pipeline.choice import choose
from linkwright.pipeline.options import Options
from linkwright.pipeline.partitions import tables as partitioned
from linkwright.pipeline.text_plan import TextPlan

NAMES = ["breast cancer", "ovarian cancer", "Wilson disease", "cystic fibrosis", "deafness"]


@pytest.fixture(scope="module")
def nodes(root):
    with runpy.run_path(str(root / "benchmarks/ray_cluster.py"))["local_cluster"]() as nodes:
        nodes.add()
        yield nodes


@pytest.fixture(scope="module")
def address(nodes):
    """Stay connected, since joining takes seconds."""
    from linkwright.distributed.connection import connect

    with connect(nodes.address):
        yield nodes.address


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, caplog):
    def places(path):  # a worker runs this, and has not seen our patches
        with mock.patch.object(table_parts, "_PART_ROWS", 150):
            return list(table_parts.table_pieces(path, by_place=True))

    caplog.set_level(logging.INFO, "linkwright")
    for owner, name, value in [
        (survey, "_LARGE_BYTES", 0),
        (survey, "_LARGE_TABLE_BYTES", 0),
        (sections, "LONGEST_WHOLE", 400),
        (partitioned, "_places", places),
        (tables, "LARGE_ROWS", 500),
        (TextPlan, "batch_size", 8),
    ]:
        monkeypatch.setattr(owner, name, value)


@pytest.fixture(scope="module")
def people(synthetic, tmp_path_factory):
    source, target, _ = synthetic["generate"](600)
    folder = tmp_path_factory.mktemp("people")
    source.drop("id").write_parquet(folder / "source.parquet")
    target.write_parquet(folder / "target.parquet")
    return folder / "source.parquet", folder / "target.parquet"


@pytest.fixture
def both(cli, address, tmp_path):
    """Run the command with and without Ray, check that the files agree, and return the table."""

    def run(*arguments):
        alone = cli("link", *arguments, "-o", tmp_path / "alone.parquet")
        shared = cli("link", *arguments, "-o", tmp_path / "ray.parquet", "--ray", address)
        assert (alone.code, shared.code) == (0, 0), shared.err
        assert "workers 2" in shared.err
        assert shared.out == ""  # where Ray would tell of a lost node
        assert shared.err.splitlines()[-1] == alone.err.splitlines()[-1]
        links = pl.read_parquet(tmp_path / "ray.parquet")
        assert_frame_equal(links, pl.read_parquet(tmp_path / "alone.parquet"), check_exact=True)
        return links

    return run


def die_once(marker):
    """Return a function that kills the first process to call it."""

    def die():
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return
        os.kill(os.getpid(), signal.SIGKILL)

    return die


def test_workers_link_tables_and_one_is_killed(both, people, tmp_path, monkeypatch):
    from linkwright.linkers.tables.large import spread

    die = die_once(tmp_path / "died")

    def judge_or_die(judge, part, *others):
        from linkwright.linkers.tables.large import spread

        if part.ids[0] == "301":
            die()
        return spread._judged(judge, part, *others)

    monkeypatch.setattr(spread, "_judged", judge_or_die)
    links = both(*people, "--match", "one-to-one", "--join")
    assert (tmp_path / "died").exists()
    assert links["target_id"].n_unique() == links.height > 380


def test_workers_deduplicate_and_one_is_killed(cli, address, synthetic, tmp_path, monkeypatch):
    from linkwright.linkers.dedupe.spread import placing

    die = die_once(tmp_path / "died")

    def die_or_grow(*arguments):
        from linkwright.linkers.dedupe.spread import placing

        die()
        return placing._grown(*arguments)

    monkeypatch.setattr(placing, "_grown", die_or_grow)
    monkeypatch.setattr("linkwright.linkers.dedupe.pairs.LARGE_ROWS", 300)
    synthetic["with_duplicates"](400)[0].write_parquet(table := tmp_path / "people.parquet")
    alone, shared = cli("dedupe", table), cli("dedupe", table, "--ray", address)
    assert "in partitions" in shared.err
    assert (tmp_path / "died").exists()
    assert shared.out == alone.out != ""


def test_mentions_from_parquet(both, tmp_path):
    text = "Café {} saw {}.".format
    rows = [
        {"doc": f"d{n}", "text": text(n, name), "start": 12, "end": 12 + len(name)}
        for n, name in enumerate(NAMES * 6, 10)
    ]
    pl.DataFrame(rows).write_parquet(tmp_path / "mentions.parquet")
    pl.DataFrame({"id": list("ABCDE"), "name": NAMES}).write_csv(tmp_path / "kb.csv")
    links = both(tmp_path / "mentions.parquet", tmp_path / "kb.csv", "--encoder", "none", "--join")
    assert links["target_id"].to_list() == list("ABCDE" * 6)


def test_senses_of_a_long_text(address, tiny_wordnet, tmp_path, caplog):
    lines = (f"The mouse ran to bank {n}, and we point out the catch.\n\n" for n in range(12))
    (text := tmp_path / "story.txt").write_text("".join(lines))
    shared = linkwright.link(text, tiny_wordnet, ray=address)
    alone = linkwright.link(text, tiny_wordnet)
    assert "workers 2" in caplog.text
    assert len(shared) >= 36
    frames = (links.to_frame(labels=True) for links in (shared, alone))
    assert_frame_equal(*frames, abs_tol=1e-4)


def test_a_reply_leaves_the_wordnet_behind(tiny_wordnet, tmp_path):
    from ray import cloudpickle

    from linkwright.distributed.cluster import _light_links

    (text := tmp_path / "story.txt").write_text("The mouse ran to the bank.")
    options = Options(text, tiny_wordnet)
    seen, target = survey.survey_sides(options, in_parts=False)
    plan = choose(seen.sample, target, options).linker.plan(seen.sample, target, 1)
    links = _light_links(plan, seen.sample)
    assert len(links) >= 2
    assert type(target).__name__.encode() not in cloudpickle.dumps(links)


def test_a_small_table_stays_on_the_driver(address, root):
    files = root / "examples/data/shop.csv", root / "examples/data/supplier.csv"
    with pytest.warns(LinkwrightWarning, match="--ray is not used"):
        assert linkwright.link(*files, ray=address).pairs() == linkwright.link(*files).pairs()


def test_a_workers_warnings_and_errors_reach_the_driver(address):
    from linkwright.distributed.pool import spread

    def work(line):
        warn("odd")
        raise InputError("a.csv", "bad", line)

    with pytest.warns(LinkwrightWarning, match="odd"), pytest.raises(InputError, match="line 7"):
        list(spread(work, [7], 1))
    with pytest.raises(LinkwrightError, match="cannot be sent"):
        list(spread(work, [threading.Lock()], 1))


def test_a_tasks_notes_and_errors_reach_the_driver(address, caplog):
    from linkwright.distributed.tasks import RayWorkers

    def speak():
        logging.getLogger("linkwright.test").info("noted")
        warn("odd")
        return 7

    def fail(line):
        raise InputError("a.csv", "bad", line)

    workers = RayWorkers(1)
    line = workers.start(speak)
    with pytest.warns(LinkwrightWarning, match="odd"):
        assert workers.get(line) == 7
    assert "noted" in caplog.text
    with pytest.raises(InputError, match="line 7"):
        workers.get(workers.start(str, workers.start(fail, line)))


def test_refusals(cli, address, people):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{unused.getsockname()[1]}"
        for flags, cause in [
            ([closed], "cannot join Ray"),
            (["nonsense"], "HOST:PORT"),
            ([address, "--jobs", 2], "use --jobs 1"),
            ([address, "--ignore", "city"], "does not work with --ignore"),
        ]:
            finished = cli("link", *people, "--ray", *flags)
            assert (finished.code, finished.err.count("\n")) == (1, 1)
            assert cause in finished.err


def test_the_work_is_sent_once_and_outlives_a_node(nodes, address, tmp_path, caplog):
    """This leaves one node."""
    from linkwright.distributed.pool import spread

    class Work:
        def __reduce__(self):
            return arrive, ()

    def arrive():
        with Path(tmp_path, f"{os.getpid()}.worker").open("a") as file:
            file.write("arrived")
        return square

    def square(number):
        while not (tmp_path / "killed").exists():
            (tmp_path / f"{os.getpid()}.busy").touch()
            time.sleep(0.05)
        return number**2

    def kill():
        deadline = time.monotonic() + 120
        while len(list(tmp_path.glob("*.busy"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        nodes.kill()
        (tmp_path / "killed").touch()

    (killer := threading.Thread(target=kill)).start()
    assert list(spread(Work(), range(8), 1)) == [number**2 for number in range(8)]
    killer.join()
    assert "a worker was lost" in caplog.text
    assert [file.read_text() for file in tmp_path.glob("*.worker")] == ["arrived"] * 3


def test_tables_outlive_the_node_of_a_shard(nodes, both, people, monkeypatch):
    from linkwright.linkers.tables.large.sharded_target import ShardedTarget

    nodes.add()
    find, calls = ShardedTarget.find, []

    def find_or_kill(self, *arguments):
        calls.append(self)
        if len(calls) == 3:
            nodes.kill()
        return find(self, *arguments)

    monkeypatch.setattr(ShardedTarget, "find", find_or_kill)
    assert both(*people).height > 380
    assert len(calls) == 5
