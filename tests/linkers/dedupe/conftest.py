import runpy

import polars as pl
import pytest


@pytest.fixture(scope="session")
def contacts(root):
    """Fourteen rows of nine people. 1, 3 and 8 are one, as are 4 and 7, 5 and 10, 9 and 12."""
    return pl.read_csv(root / "examples/data/contacts.csv", infer_schema=False).drop("updated")


@pytest.fixture(scope="session")
def people(root):
    """Call with a number of rows, for a synthetic table and its gold clusters."""
    return runpy.run_path(str(root / "benchmarks/synthetic/tables.py"))["with_duplicates"]


@pytest.fixture(scope="session")
def duplicates():
    """Call with clusters, for the sets of ids of those that have several rows."""

    def of(clusters):
        rows = pl.DataFrame({"id": clusters.rows.ids, "cluster": clusters.cluster})
        return {frozenset(ids) for ids in rows.group_by("cluster").agg("id")["id"] if len(ids) > 1}

    return of
