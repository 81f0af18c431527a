"""Tables of SQLite, DuckDB and PostgreSQL."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from linkwright.core.errors import InputError, import_extra
from linkwright.formats.registry import Place
from linkwright.formats.tables.frames import from_frame
from linkwright.formats.tables.grid import lists_as_text, lists_from_text, without_midnight
from linkwright.formats.tables.records import scalar_text
from linkwright.formats.tables.table import Table, frame_of

# The comment on each table that we make. Only a table that has it is ever replaced.
_MARK = "Written by Linkwright, which may replace it"
_NAMES_SHOWN = 20


class _Entry(NamedTuple):
    schema: str
    name: str
    is_ours: bool = False
    is_default_schema: bool = True

    @property
    def quoted(self) -> str:
        return ".".join(_quoted(part) for part in (self.schema, self.name) if part)

    @property
    def shown(self) -> str:
        return self.name if self.is_default_schema else f"{self.schema}.{self.name}"


class _Database(ABC):
    """A connection, within one transaction."""

    listing: str
    errors: type[Exception]
    connection: Any

    @abstractmethod
    def __init__(self, location: str, *, writing: bool) -> None: ...

    def run(self, statement: str) -> Any:
        return self.connection.execute(statement)

    def tables(self) -> list[_Entry]:
        return sorted(_Entry(*row) for row in self.run(self.listing).fetchall())

    def schemas(self) -> list[str]:
        rows = self.run("SELECT schema_name FROM information_schema.schemata").fetchall()
        return [name for (name,) in rows]

    @abstractmethod
    def read(self, table: _Entry) -> pl.DataFrame: ...

    @abstractmethod
    def create(self, table: _Entry, frame: pl.DataFrame) -> None: ...


class _Sqlite(_Database):
    listing = f"""SELECT '', name, instr(sql, '/* {_MARK} */') FROM sqlite_master
        WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"""
    errors = sqlite3.Error

    def __init__(self, location: str, *, writing: bool) -> None:
        address = f"{Path(location).absolute().as_uri()}?mode={'rwc' if writing else 'ro'}"
        self.connection = sqlite3.connect(address, uri=True, isolation_level=None)

    def schemas(self) -> list[str]:
        return []

    def read(self, table: _Entry) -> pl.DataFrame:
        cursor = self.run(f"SELECT * FROM {table.quoted}")
        names, rows = [column[0] for column in cursor.description], cursor.fetchall()
        # One column may hold values of any types.
        cells = ([scalar_text(row[place]) for row in rows] for place in range(len(names)))
        return frame_of([pl.Series(column, dtype=pl.String) for column in cells], names)

    def create(self, table: _Entry, frame: pl.DataFrame) -> None:
        types = {pl.Int64: "INTEGER", pl.Float64: "REAL", pl.Boolean: "BOOLEAN", pl.String: "TEXT"}
        columns = ", ".join(f"{_quoted(c.name)} {types[c.dtype.base_type()]}" for c in frame)
        self.run(f"CREATE TABLE {table.quoted} (/* {_MARK} */ {columns})")
        insert = f"INSERT INTO {table.quoted} VALUES ({', '.join('?' * frame.width)})"
        self.connection.executemany(insert, frame.iter_rows())


class _DuckDb(_Database):
    listing = f"""SELECT table_schema, table_name, coalesce(table_comment = '{_MARK}', false),
        table_schema = current_schema() FROM information_schema.tables"""

    def __init__(self, location: str, *, writing: bool) -> None:
        duckdb = import_extra("duckdb", "db")
        self.errors = duckdb.Error
        # A view could otherwise read any file or address, or install an extension.
        settings = {"enable_external_access": False, "autoinstall_known_extensions": False}
        self.connection = duckdb.connect(Path(location).absolute(), not writing, settings)
        (name,) = self.run("SELECT current_database()").fetchone()
        self._catalogue = _quoted(name)  # a schema may have the file's name

    def _name(self, table: _Entry) -> str:
        return f"{self._catalogue}.{table.quoted}" if table.schema else table.quoted

    def read(self, table: _Entry) -> pl.DataFrame:
        return pl.DataFrame(self.connection.sql(f"SELECT * FROM {self._name(table)}"))

    def create(self, table: _Entry, frame: pl.DataFrame) -> None:
        self.connection.register("linkwright rows", frame.to_arrow())
        self.run(f'CREATE TABLE {self._name(table)} AS SELECT * FROM "linkwright rows"')
        self.run(f"COMMENT ON TABLE {self._name(table)} IS '{_MARK}'")


class _Postgres(_Database):
    listing = f"""SELECT nspname::text, relname::text,
        coalesce(obj_description(c.oid, 'pg_class') = '{_MARK}', false), pg_table_is_visible(c.oid)
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)'"""

    def __init__(self, location: str, *, writing: bool) -> None:
        driver = import_extra("adbc_driver_postgresql.dbapi", "db")
        self.errors = driver.Error
        self.connection = driver.connect(location, autocommit=True)
        self._cursor = self.connection.cursor()
        self.run("SET client_encoding = 'UTF8'")
        self.run("SET DateStyle = ISO")

    def run(self, statement: str, *values: str) -> Any:
        self._cursor.execute(statement, values or None)
        return self._cursor

    def read(self, table: _Entry) -> pl.DataFrame:
        listing = """SELECT attname::text, typcategory = 'A' FROM pg_attribute
            JOIN pg_type t ON t.oid = atttypid
            WHERE attrelid = $1::text::regclass AND attnum > 0 ORDER BY attnum"""
        # The server spells every type, its extensions' included.
        columns = ", ".join(
            f"{_quoted(name)}::text{'[]' if is_array else ''}"
            for name, is_array in self.run(listing, table.quoted).fetchall()
        )
        rows = self.run(f"SELECT {columns} FROM {table.quoted}").fetch_arrow_table()
        return pl.DataFrame(rows)

    def create(self, table: _Entry, frame: pl.DataFrame) -> None:
        rows = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
        self._cursor.adbc_ingest(table.name, rows, db_schema_name=table.schema or None)
        self.run(f"COMMENT ON TABLE {table.quoted} IS '{_MARK}'")


_ENGINES: dict[str, type[_Database]] = {
    "sqlite": _Sqlite,
    "duckdb": _DuckDb,
    "postgresql": _Postgres,
}


def read(place: Place) -> Table:
    """Read a table or a view. A database of one table needs no name."""
    if place.file and not place.file.is_file():
        raise InputError(place.file, "no such file")
    with _opened(place, writing=False) as database:
        tables = database.tables()
        if place.name is None:
            own = [table for table in tables if not table.is_ours] or tables
            table = own[0] if len(own) == 1 else None
        else:
            table = _named(tables, place.name)
        if table is None:
            names = ", ".join(table.shown for table in tables[:_NAMES_SHOWN]) or "none"
            cause = "no such table" if place.name else "name a table after a #"
            more = ", …" if len(tables) > _NAMES_SHOWN else ""
            raise InputError(place.shown, f"{cause}; it has {names}{more}")
        frame = database.read(table)
    frame = frame_of(frame.get_columns(), frame.columns)
    texts = without_midnight(frame.select(pl.col(pl.String)))
    return from_frame(frame.with_columns(map(lists_from_text, texts)), place.shown)


def write(frame: pl.DataFrame | None, place: Place) -> None:
    """Make or replace a table in one transaction. With no frame, only check that this is free."""
    if not place.name:
        raise InputError(place.shown, "name the table to write after a #, such as #links")
    is_new = place.file is not None and not place.file.exists()
    if is_new and frame is None:
        return
    try:
        with _opened(place, writing=frame is not None) as database:
            database.run("BEGIN")
            old = _named(database.tables(), place.name)
            if old and not old.is_ours:
                cause = "Linkwright did not make this table, so will not replace it"
                raise InputError(place.shown, f"{cause}; choose another name")
            if frame is None:
                return
            if old:
                database.run(f"DROP TABLE {old.quoted}")
            database.create(old or _new(database, place.name), _plain_types(frame))
            database.run("COMMIT")
    except BaseException:
        if is_new and place.file:
            place.file.unlink(missing_ok=True)
        raise


@contextmanager
def _opened(place: Place, *, writing: bool) -> Iterator[_Database]:
    """Closing takes back whatever was not committed."""
    database = object.__new__(_ENGINES[place.format.name])
    try:
        database.__init__(place.location, writing=writing)  # type: ignore[misc]
        with closing(database.connection):
            yield database
    except InputError:
        raise
    except Exception as error:
        if not isinstance(error, (getattr(database, "errors", OSError), OSError, UnicodeError)):
            raise
        cause = " ".join(str(error).split())[:300]
        raise InputError(place.shown, f"cannot {'write' if writing else 'read'}: {cause}") from None


def _named(tables: list[_Entry], name: str) -> _Entry | None:
    """Find `table` or `schema.table`, as it is spelled or else in any case."""
    for fold in str, str.casefold:
        for table in sorted(tables, key=lambda table: not table.is_default_schema):
            if fold(name) in (fold(table.shown), fold(f"{table.schema}.{table.name}")):
                return table
    return None


def _new(database: _Database, name: str) -> _Entry:
    schema, _, rest = name.partition(".")
    return _Entry(schema, rest) if rest and schema in database.schemas() else _Entry("", name)


def _plain_types(frame: pl.DataFrame) -> pl.DataFrame:
    def plain(column: pl.Series) -> pl.Series:
        if column.dtype.is_integer():
            return column.cast(pl.Int64)
        if column.dtype.is_float():
            return column.cast(pl.Float64)
        return column if column.dtype == pl.Boolean else column.cast(pl.String)

    return pl.DataFrame([plain(column) for column in lists_as_text(frame)])


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
