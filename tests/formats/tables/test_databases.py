"""SQLite, DuckDB and a real PostgreSQL, which these tests start on loopback."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import polars as pl
import pytest

import linkwright as lw
from linkwright.formats import check_writable, read_table, write_table

PASSWORD = "hun@ter/2#%zz"
ODD = 'x"; DROP TABLE clients; --'
CLIENTS = """
    CREATE TABLE clients (id integer, "Full ""name""\" text, born date, credit double precision);
    INSERT INTO clients VALUES (1, 'Łucja Bąk', '1980-02-03', 7.0), (2, 'Ann O''Neil', NULL, 0.5);
    CREATE VIEW everyone AS SELECT id, "Full ""name""\" AS name FROM clients;
"""


@pytest.fixture(scope="module")
def server(unavailable):
    """The port of a PostgreSQL whose user is ann, and its `psql`."""
    programs = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if programs[0] is None:
        unavailable("needs PostgreSQL")
    programs = Path(programs[0]).resolve().parent
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, capture_output=True)

        run("initdb", "-Uann", "--pwfile=password", "-Apassword", "-EUTF8", "--no-locale", "-N")
        options = f"-p {port} -h 127.0.0.1 -k {folder} -F"
        run("pg_ctl", "-l", "log", "-o", options, "-w", "start")
        try:
            yield port, programs / "psql"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


class Database:
    """An address, and the database's own client to check it with."""

    def __init__(self, address, sql):
        self.address, self.sql = address, sql
        sql(CLIENTS)

    def __truediv__(self, name):
        return f"{self.address}#{name}"


@pytest.fixture
def postgresql(server):
    port, psql = server

    def sql(statements):
        command = [psql, "-XAtq", "-h127.0.0.1", f"-p{port}", "-Uann", "postgres", "-c", statements]
        settings = {"PGPASSWORD": PASSWORD, "PGCLIENTENCODING": "UTF8"}
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)
        return [tuple(line.split("|")) for line in done.stdout.decode().splitlines()]

    sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return Database(f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/postgres", sql)


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def database(request, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("postgresql")
    path = tmp_path / "my shop%20.db"

    def sql(statements):
        with closing((sqlite3 if request.param == "sqlite" else duckdb).connect(path)) as client:
            if statements.startswith("SELECT"):
                return [tuple(map(str, row)) for row in client.execute(statements).fetchall()]
            return getattr(client, "executescript", client.execute)(statements)

    return Database(path, sql)


def test_values_are_text_as_in_a_file(database):
    rows = read_table(database / "CLIENTS")
    assert rows.columns == ["id", 'Full "name"', "born", "credit"]
    assert rows.rows() == [("1", "Łucja Bąk", "1980-02-03", "7"), ("2", "Ann O'Neil", None, "0.5")]
    assert lw.read_entities(database / "everyone").names.to_list() == ["Łucja Bąk", "Ann O'Neil"]
    for name, cause in ("", "name a table after a #"), (ODD, "no such table"):
        with pytest.raises(lw.InputError, match=f"{cause}; it has clients, everyone"):
            read_table(database / name)


def test_names_are_quoted_and_our_own_table_is_replaced(database):
    rows = pl.DataFrame({ODD: ["007", None], "rank": [1, None], "also": [["a", "b"], []]})
    write_table(rows.head(1), database / ODD)
    write_table(rows, database / ODD)
    assert read_table(database / ODD).rows() == [("007", "1", ["a", "b"]), (None, None, [])]
    assert database.sql('SELECT max(rank) + 1 FROM "x""; DROP TABLE clients; --"') == [("2",)]
    assert database.sql("SELECT count(*) FROM clients") == [("2",)]


@pytest.mark.parametrize("name", ["Clients", "everyone"])
def test_a_table_that_we_did_not_make_stays(database, name):
    with pytest.raises(lw.InputError, match="did not make this table"):
        check_writable(database / name)
    with pytest.raises(lw.InputError, match="did not make this table"):
        write_table(pl.DataFrame({"a": ["1"]}), database / name)
    assert database.sql("SELECT count(*) FROM everyone") == [("2",)]


def test_a_write_that_fails_leaves_the_old_table(database, monkeypatch):
    write_table(pl.DataFrame({"a": ["old"]}), database / "links")
    monkeypatch.setattr("linkwright.formats.tables.databases._plain_types", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_table(pl.DataFrame({"a": ["new"]}), database / "links")
    assert database.sql("SELECT * FROM links") == [("old",)]


def test_the_commands_read_and_write_them(database, cli, save):
    shop = save("id,name\na,Ann O'Neil\nb,Łucja Bąk\n")
    links, everyone = database / "links", database / "everyone"
    runs = [
        cli("link", shop, everyone, "--method", "exact", "-o", links),
        cli("link", shop, everyone, f"--known={links}", "--method", "string"),
        cli("eval", links, links, "--target", everyone, "--json"),
        cli("compare", links, save("a,2\nb,2\n", "other.csv"), "--gold", links),
        cli("explain", shop, everyone, "--source", "a", "--method", "string"),
        cli("link", everyone, shop, "--method", "exact"),
    ]
    assert [run.code for run in runs] == [0] * len(runs), [run.err for run in runs]
    assert database.sql("SELECT source_id, target_id FROM links") == [("a", "2"), ("b", "1")]
    runs.append(cli("link", links, shop, "-o", links))
    assert "holds one of the inputs" in runs[-1].err
    runs.append(cli("link", shop, shop, everyone))
    assert runs[-1].code == 2
    assert not any("hun" in run.out + run.err for run in runs)


def test_dedupe_reads_writes_and_stores_no_password(database, cli, root, tmp_path):
    rows = read_table(root / "examples/data/contacts.csv")
    write_table(rows[:7], database / "crm")
    write_table(rows[7:], database / "shop")
    outputs = "-o", database / "found", "--merged", database / "master", "--store", tmp_path / "s"
    done = cli("dedupe", database / "crm", database / "shop", *outputs, "--duplicate-free", "shop")
    assert done.code == 0
    assert database.sql("SELECT id FROM found WHERE cluster = '1'") == [("1",), ("3",), ("8",)]
    assert database.sql("SELECT count(*) FROM master") == [("10",)]
    assert "gains 0 rows" in cli("dedupe", database / "shop", "--store", tmp_path / "s").err
    stored = tmp_path / "s" / "rows.parquet"
    texts = done.err, pl.read_parquet_metadata(stored), pl.read_parquet(stored).rows()
    assert "hun" not in str(texts)


def test_python_takes_an_address_as_text(postgresql, caplog):
    write_table(pl.DataFrame({"a": ["1", "9"], "b": ["2", "9"]}), postgresql / "gold")
    everyone = postgresql / "everyone"
    with caplog.at_level("INFO"), pytest.warns(lw.LinkwrightWarning) as warned:
        links = lw.link(everyone, everyone, known=postgresql / "gold", method="exact")
    assert ("1", "2") in links.pairs()
    assert "hun" not in f"{caplog.text} {[str(w.message) for w in warned]} {links.source.origin}"


def test_no_error_shows_the_password(postgresql, cli):
    place = postgresql.address.rpartition("@")[2]
    for address in f"ann:hunted%@{place}", f"{place}?user=ann&password=hunted%":
        done = cli("eval", *[f"postgres://{address}#clients"] * 2)
        assert done.err.count("\n") == 1 and "authentication failed" in done.err
        assert f"postgres://{address[:3]}" in done.err and "hunted" not in done.err


def test_schemas_and_the_server_s_own_types(postgresql):
    postgresql.sql("""CREATE SCHEMA "Old"; CREATE TABLE "Old".clients AS
        SELECT 12345678901234567890::numeric AS id, ARRAY['a', 'b'] AS names, true AS paid""")
    expected = [("12345678901234567890", ["a", "b"], "true")]
    assert read_table(postgresql / "Old.clients").rows() == expected
    write_table(pl.DataFrame({"a": ["1"]}), postgresql / "Old.links")
    assert postgresql.sql('SELECT * FROM "Old".links') == [("1",)]


@pytest.mark.parametrize("suffix", [".sqlite", ".duckdb"])
def test_a_new_file_and_a_missing_one(tmp_path, suffix):
    path = tmp_path / f"links{suffix}"
    with pytest.raises(lw.InputError, match="no such file"):
        read_table(f"{path}#links")
    with pytest.raises(lw.InputError, match="name the table"):
        check_writable(path)
    check_writable(f"{path}#links")
    assert not path.exists()
    for _ in range(2):
        write_table(pl.DataFrame({"a": ["1"]}), f"{path}#links")
    assert read_table(path).rows() == [("1",)]
