"""Standard input and output, and what the machine can do to a command."""

import io
import json
import os
import signal
import subprocess
import sys

import polars as pl
import pytest

from linkwright.formats import write_table

TABLE = "id,name\n1,Łódź\n2,Oslo\n"


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "towns.csv").write_text(TABLE, "utf-8")
    return path


@pytest.fixture
def stdin(monkeypatch):
    return lambda text: monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode()))
    )


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (TABLE, []),
        ('{"id": "1", "name": "Łódź"}\n', ["--input-format", "jsonl"]),
        ("[Term]\nid: 1\nname: Łódź\n", ["--input-format", ".OBO"]),
    ],
)
def test_a_dash_is_standard_input(cli, table, stdin, text, flags):
    stdin(text)
    done = cli("link", "-", table, "--method", "exact", "-o", "-", *flags)
    assert done.out.splitlines()[1].endswith("Łódź\tŁódź")


def test_standard_output_in_a_format(cli, table, stdin):
    link = "link", table, table, "--method", "exact", "--output-format"
    assert json.loads(cli(*link, "json").out)[0]["source_label"] == "Łódź"
    stdin(cli(*link, "sssom", "-o", "-").out)
    (gold := table.with_name("gold.csv")).write_text("source_id,target_id\n1,1\n2,2\n")
    assert json.loads(cli("eval", "-", gold, "--json").out)["metrics"]["f1"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["link", "-", "-"], "only one input can be -"),
        (["link", "-", "b.csv"], "stdin, line 3: duplicate id"),
        (["link", "-", "b.csv", "--input-format", "../x"], "no format '../x'"),
        (["link", "a.csv", "b.csv", "--input-format", "csv"], "--input-format is for an input"),
        (["index", "a.csv", "-o", "-"], "this command cannot write to standard output"),
        (["link", "a.xlsx#A", "b.csv", "-o", "./a.xlsx"], "a.xlsx: this holds one of the inputs"),
    ],
)
def test_mistakes(cli, stdin, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b.csv").write_text(TABLE, "utf-8")
    stdin("id,name\n1,a\n1,b\n")
    assert cli(*arguments).err.startswith(f"error: {message}")


def run_command(body, **options):
    """Run this as the body of a command, in a process of its own."""
    program = f"""
import os, signal, linkwright.cli.app as cli
from linkwright.core.system.files import atomic_file
app = cli.make_app()
cli.make_app = lambda wanted: app
@app.command()
def act():
    {body}
cli.main(["act"])
"""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, "-c", program], check=False, **options)


def test_a_pipe_gets_utf_8_whatever_the_code_page():
    done = run_command(r"print('\u0141')", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.stdout.decode().strip(), done.stderr) == ("Ł", b"")


@pytest.mark.parametrize("size", [1, 100_000])
def test_a_full_disk_behind_standard_output(size, unavailable):
    if not os.path.exists("/dev/full"):  # noqa: PTH110
        unavailable("needs /dev/full")
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = run_command(f"print('a' * {size})", stdout=full)
    assert done.returncode == 1
    assert done.stderr == b"error: cannot write the output: No space left on device\n"


def test_running_out_of_memory():
    done = run_command("bytearray(2**60)")
    assert done.stderr.startswith(b"error: out of memory") and done.stderr.count(b"\n") == 1


def test_sigterm_leaves_no_temporary_file(tmp_path):
    body = "with atomic_file('links.tsv'): signal.raise_signal(signal.SIGTERM)"
    done = run_command(body, cwd=tmp_path)
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (-signal.SIGTERM, b"", [])


@pytest.mark.parametrize(("name", "code"), [("SIGTERM", -signal.SIGTERM), ("SIGINT", 130)])
def test_a_signal_that_lands_in_a_callback_still_ends_the_job(tmp_path, name, code):
    callback = f"__import__('ctypes').CFUNCTYPE(None)(lambda: signal.raise_signal(signal.{name}))"
    wait = "[__import__('time').sleep(0.01) for _ in range(6000)]"
    done = run_command(f"with atomic_file('links.tsv'): {callback}(); {wait}", cwd=tmp_path)
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (code, b"", [])


def test_serve_index_and_train_take_a_named_table(cli, tmp_path, monkeypatch):
    names = [
        f"{colour} {thing}" for colour in ("red", "blue") for thing in ("lamp", "desk", "sofa")
    ]
    rows, gold = (f"{tmp_path}/shop.sqlite#{name}" for name in ("rows", "gold"))
    write_table(pl.DataFrame({"id": list("abcdef"), "name": names}), rows)
    write_table(pl.DataFrame({"source_id": list("abcd"), "target_id": list("abcd")}), gold)
    served = []
    monkeypatch.setattr("linkwright.server.running.run", lambda *given, **_: served.append(given))
    for command in (
        ["serve", rows, "--jobs", 1],
        ["train", rows, rows, "--known", gold, "--jobs", 1, "-o", tmp_path / "model"],
        ["index", rows, "--encoder", "none", "-o", tmp_path / "index"],
    ):
        done = cli(*command)
        assert done.code == 0, done.err
    assert served
