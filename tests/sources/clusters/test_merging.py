import numpy as np
import polars as pl
import pytest

from linkwright import LinkwrightError
from linkwright.sources.clusters.merging import merged_records
from linkwright.sources.clusters.stack import Stack

CELLS = {
    "town": ["Leeds", "LEEDS", "Leeds", "Kingston upon Hull", "York", None],
    "phone": ["n/a", "n/a", " ", "0113 496 0000", None, "unknown"],
    "seen": ["3 May 2020", "2019-01-01", None, "2018-12-31 23:00", "14/02/2021", "2001-01-01"],
}
KEYS = pl.DataFrame(
    {"source": ["crm.csv"] * 3 + ["shop.csv"] * 2 + ["crm.csv"], "id": list("123124")}
)
STACK = Stack(KEYS, pl.DataFrame(CELLS), ("town",), {"crm.csv": {}, "shop.csv": {"City": "town"}})


def merged(keep=None):
    return merged_records(STACK, np.array([2, 2, 2, 2, 2, 10]), keep)


def test_the_commonest_real_value_wins_and_the_rows_are_listed():
    records = merged()
    assert records.select("cluster", "town", "phone").rows() == [
        ("2", "Leeds", "0113 496 0000"),
        ("10", None, "unknown"),
    ]
    assert records["rows"][0].to_list()[2:4] == ["crm.csv:3", "shop.csv:1"]


@pytest.mark.parametrize(
    ("keep", "town"),
    [
        ("longest", "Kingston upon Hull"),
        ("latest:seen", "York"),
        ({"city": "latest:Seen"}, "York"),
        (["longest", "town=commonest"], "Leeds"),
        (["town=source:shop"], "Kingston upon Hull"),
        ("source:crm.csv,shop.csv", "Leeds"),
    ],
)
def test_rules(keep, town):
    first = merged(keep).row(0, named=True)
    assert (first["town"], first["phone"]) == (town, "0113 496 0000")


@pytest.mark.parametrize(
    ("keep", "cause"),
    [
        ("newest", "unknown rule"),
        ("latest", "unknown rule"),
        ("latest:town", "holds no dates"),
        ("fax=longest", "no column 'fax'"),
        ("source:erp", "no table 'erp'"),
    ],
)
def test_bad_rules(keep, cause):
    with pytest.raises(LinkwrightError, match=cause):
        merged(keep)
