import polars as pl
import pytest

from linkwright import BaseLinker, Entity, LinkwrightError, link
from linkwright.linkers.tables.controls import ColumnControls, agreement_keys

OURS = pl.DataFrame(
    {
        "id": ["a1", "a2", "a3", "a4"],
        "Name": ["Ferris Joinery", "Lomond Dairy", "Askew Printing", "Tove Glassworks"],
        "Founded": ["1987-04-23", "1990-01-15", "2001-09-30", "Unknown"],
        "Batch": ["x1", "x2", "x3", "x4"],
    }
)
THEIRS = pl.DataFrame(
    {
        "id": ["b1", "b2", "b3", "b4"],
        "Name": OURS["Name"],
        "Since": ["23 April 1987", "15 Jan 1990", "29 Sep 2001", "2 May 2010"],
        "Batch": ["x2", "x1", "x3", "x4"],
    }
)


def pairs(links):
    return {(each.source_id, each.target_id) for each in links}


class Everything(BaseLinker):
    def link(self, dataset1, dataset2, graph=None, blocking=None):
        return link(dataset1, dataset2, method="exact")


@pytest.mark.parametrize("method", ["table", "lookup", "string", "exact", Everything()])
def test_filled_values_that_differ_never_link(method):
    found = link(OURS, THEIRS, method=method, must_agree="founded=since", ignore="batch")
    assert pairs(found) == {("a1", "b1"), ("a2", "b2"), ("a4", "b4")}


def test_a_known_link_stands_though_it_disagrees():
    assert ("a3", "b3") in pairs(
        link(OURS, THEIRS, must_agree="Founded=Since", known=[("a3", "b3")])
    )


@pytest.mark.parametrize("column", ["Batch", "Name"])
def test_ignoring_a_column_is_as_if_it_were_not_there(column):
    ignored = link(OURS, THEIRS, ignore=[column], match="ranked")
    dropped = link(OURS.drop(column), THEIRS.drop(column), match="ranked")
    assert ignored.to_frame().equals(dropped.to_frame())
    assert ignored.source.origin.rows.columns == OURS.columns


def test_entities_have_their_properties_as_columns():
    ours, theirs = ([Entity(side, ["Lomond Dairy"], properties={"vat": side})] for side in "ab")
    assert len(link(ours, theirs, method="exact")) == 1
    assert not len(link(ours, theirs, method="exact", must_agree="vat"))


def test_the_command_takes_the_same_controls(cli, tmp_path):
    OURS.write_csv(tmp_path / "a.csv")
    THEIRS.write_csv(tmp_path / "b.csv")
    flags = "--must-agree", "founded=since", "--ignore", "batch", "--join"
    result = cli("link", tmp_path / "a.csv", tmp_path / "b.csv", *flags)
    assert [line[:2] for line in result.out.splitlines()[1:]] == ["a1", "a2", "a4"]
    assert "x1" in result.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignore": "colour"}, "no column 'colour' to ignore; the tables have id, Name"),
        ({"ignore": ["name", "founded", "batch"]}, "every column is ignored"),
        ({"must_agree": "founded"}, "no column 'founded'; it has id, Name, Since"),
        ({"compare": "founded=since:day"}, "The kinds are email"),
        ({"compare": "batch", "ignore": "Batch"}, "both ignored and compared"),
        ({"ignore": 3}, "takes a column's header"),
    ],
)
def test_a_wrong_control_gets_one_clear_error(options, message):
    with pytest.raises(LinkwrightError, match=message):
        link(OURS, THEIRS, **options)


def test_a_header_may_hold_a_colon():
    controls = ColumnControls.of(compare=["http://x/born=dc:date:date", "dc:title"])
    assert controls.compare == (
        ("http://x/born", "dc:date", "date"),
        ("dc:title", "dc:title", None),
    )


def test_keys_of_one_column():
    keys = agreement_keys(pl.Series(["1987-04-23", "23 Apr 1987", "n/a", "1987-04-24"]))
    assert keys.to_list() == ["1987-04-23", "1987-04-23", None, "1987-04-24"]


@pytest.mark.parametrize(
    ("compare", "said"),
    [
        (None, "founded ~ since (date)"),
        ("Founded=Since:text", "founded ~ since (text)"),
        ("batch=since", "batch ~ since"),
        ("name:person", "names (person)"),
        ("id=batch:code", "id ~ batch (code)"),
        ("name=batch", "name ~ batch"),
    ],
)
def test_the_pairs_and_kinds_are_said_and_can_be_told(compare, said, caplog):
    with caplog.at_level("INFO", "linkwright"):
        link(OURS, THEIRS, compare=compare)
    assert said in caplog.text


def test_compared_ids_are_evidence():
    ours = pl.DataFrame({"sku": ["KT-4471", "KT-9020"], "name": ["Steel kettle"] * 2})
    theirs = pl.DataFrame({"id": ["kt9020", "kt4471"], "name": ["Steel kettle"] * 2})
    found = link(ours, theirs, compare="sku=id:code")
    assert pairs(found) == {("KT-4471", "kt4471"), ("KT-9020", "kt9020")}
