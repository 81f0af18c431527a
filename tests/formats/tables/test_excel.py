"""Workbooks made by openpyxl and XlsxWriter, and ours as openpyxl reads them."""

import zipfile

import openpyxl
import polars as pl
import pytest
import xlsxwriter

from linkwright import InputError, LinkwrightWarning
from linkwright.formats import check_writable, read_entities, read_table, write_table

pytestmark = pytest.mark.filterwarnings("ignore:.*sheets, only")

NOTES = [["Owner", "Finance"], ["Updated", "in May"], ["Contact", "the desk"]]
NORTH = [["id", "name"], ["1", "Ada"], ["2", "Bo"]]
SOUTH = [["ID", "Name"], ["3", "Cy"]]
ORDERS = [["order_id", "amount"], ["9", "12"]]


@pytest.fixture
def workbook(tmp_path):
    def make(active=0, formats=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cell, code in (formats or {}).items():
            sheet[cell].number_format = code
        book.active = active
        book.save(path := tmp_path / "book.xlsx")
        return path

    return make


@pytest.mark.parametrize(
    ("active", "sheets"),
    [
        (1, {"Notes": NOTES, "Data": NORTH}),
        (0, {"Notes": NOTES, "Data": NORTH}),
        (1, {"Data": NORTH, "Notes": NOTES}),
        (1, {"Orders": ORDERS, "Data": NORTH}),
        (0, {"Data": NORTH, "Orders": ORDERS}),
    ],
)
def test_the_table_that_was_open_is_read(workbook, active, sheets):
    with pytest.warns(LinkwrightWarning, match="only 'Data' is read"):
        assert read_entities(workbook(active, **sheets)).ids == ["1", "2"]


def test_parts_of_one_table_need_a_name(workbook):
    path = workbook(North=NORTH, **{"South #2": SOUTH})
    with pytest.raises(InputError, match=r"North, South #2.*book\.xlsx#North"):
        read_table(path)
    assert read_entities(f"{path}#south #2").ids == ["3"]
    with pytest.raises(InputError, match="no such sheet; it has North, South #2"):
        read_table(f"{path}#East")


def test_a_file_may_have_the_sign_in_its_name(save):
    assert read_table(save("id,name\n1,Ada\n", "old.xlsx#2.csv")).height == 1


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("00000", "00042"),
        ('"C-"000', "C-042"),
        (r"00\-00", "00-42"),
        ("000_);(000)", "042"),
        ("#,##0.00", "42"),
        ("General", "42"),
    ],
)
def test_ids_are_read_as_the_sheet_shows_them(workbook, code, shown):
    rows = [[], [None, "id", "name"], [None, 42, "Ada"], [None, 7, "Bo"]]
    assert read_entities(workbook(formats={"B3": code}, Data=rows)).ids == [shown, "7"]


def test_formulas_that_were_never_worked_out(workbook, tmp_path):
    rows = [["id", "name", "town"], ["1", '="A"&"da"', "Oslo"], ["2", '="B"&"o"', "Rome"]]
    with pytest.raises(InputError, match=r"column B \('name'\) holds formulas with no saved"):
        read_table(workbook(Data=rows))
    for value in "Ada", 0:
        with xlsxwriter.Workbook(path := tmp_path / "b.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["id", "name"])
            sheet.write(1, 0, "1")
            sheet.write_formula(1, 1, '="Ada"', None, value)
        if value:
            assert read_table(path).rows() == [("1", "Ada")]
        else:
            with pytest.raises(InputError, match="no saved values"):
                read_table(path)


def test_a_sheet_is_added_and_replaced_and_the_others_stay(workbook):
    path = workbook(Data=NORTH)
    before = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    rows = pl.DataFrame({"id": ["007", "=1+1", " <r>a</r> ", "<r>b</r>"], "n": [1.5, None, 2, 3]})
    write_table(rows.head(1), f"{path}#R&D links")
    write_table(rows, f"{path}#r&d LINKS")
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Data", "R&D links"]
    assert list(book["R&D links"].values)[1:] == rows.rows()
    assert zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml") == before
    assert read_table(f"{path}#R&D links")["id"].equals(rows["id"])
    assert read_entities(path).ids == ["1", "2"]

    book.save(path)  # a sheet is still ours when another program has saved it
    write_table(rows.head(1), f"{path}#R&D links")
    assert read_table(f"{path}#R&D links").height == 1


def test_a_sheet_of_the_user_is_never_replaced(workbook):
    before = (path := workbook(Data=NORTH)).read_bytes()
    with pytest.raises(InputError, match="did not make this sheet"):
        check_writable(f"{path}#data")
    with pytest.raises(InputError, match="did not make this sheet"):
        write_table(pl.DataFrame({"a": ["1"]}), f"{path}#Data")
    with pytest.raises(InputError, match="1 to 31 characters"):
        check_writable(f"{path}#a/b")
    assert path.read_bytes() == before


def test_a_sheet_that_explains_the_columns_is_not_the_table(workbook):
    legend = [["Field", "Type", "Meaning"], ["id", "text", "our number"], ["name", "text", "whole"]]
    assert read_entities(workbook(Legend=legend, North=NORTH)).ids == ["1", "2"]
