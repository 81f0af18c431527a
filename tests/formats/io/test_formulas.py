import csv
import zipfile

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linkwright as lw
from linkwright.formats import read_table
from linkwright.formats.io.formulas import as_written, without_formulas

FORMULAS = ["=SUM(A1) one", "@SUM (1)", "-2+3", "+cmd|' /C calc'!A0", "'=marked already"]
HARMLESS = ["@handle", "-3", "+44 20 7946 0000", "+44 (0)20", "five = 5", "'tis", "-1.5e-07"]
TEXTS = FORMULAS + HARMLESS


@pytest.fixture(scope="module")
def links():
    side = [lw.Entity(id=text, labels=[text]) for text in TEXTS]
    return lw.StringSimilarityLinker().link(side, side)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", "a.sssom.tsv"])
def test_ids_and_labels_read_back_exactly(links, tmp_path, name):
    lw.write_links(links, tmp_path / name)
    rows = lw.read_links(tmp_path / name)
    for column in "source_id", "target_id", "source_label", "target_label":
        assert rows[column].to_list() == TEXTS


def test_formulas_are_marked_in_ids_joined_columns_and_sssom_labels(tmp_path):
    side = [{"id": text, "name": f"row {n}", "note": text} for n, text in enumerate(TEXTS)]
    lw.write_links(lw.link(side, side, method="exact"), tmp_path / "a.csv", join=True)
    named = lw.link(side, side, method="exact", source_label="note", target_label="note")
    lw.write_links(named, tmp_path / "a.sssom.tsv")
    marked = [f"'{text}" for text in FORMULAS] + HARMLESS
    for name, columns in ("a.csv", ["source_id", "target.note"]), ("a.sssom.tsv", ["object_label"]):
        lines = [line for line in (tmp_path / name).read_text().splitlines() if line[0] != "#"]
        rows = list(csv.DictReader(lines, delimiter="\t" if "tsv" in name else ","))
        assert [[row[column] for row in rows] for column in columns] == [marked] * len(columns)
    assert lw.read_entities(tmp_path / "a.csv", id_column="source_id").ids == marked


def test_a_reason_and_a_header_are_marked():
    frame = pl.DataFrame({"reason": ["\t=1+1", None, "-so"], "=A1": [1, 2, 3]})
    assert without_formulas(frame, None).to_dict(as_series=False) == {
        "reason": ["'\t=1+1", None, "'-so"],
        "'=A1": [1, 2, 3],
    }


@given(st.lists(st.none() | st.text("'=+-@ \n(a1e", max_size=5)))
def test_marks_come_off_again(texts):
    frame = pl.DataFrame(dict.fromkeys(["id", "reason"], pl.Series(texts, dtype=pl.String)))
    marked = without_formulas(frame, None)
    assert not any(text.lstrip().startswith("=") for text in marked["id"].drop_nulls())
    assert as_written(marked).equals(frame)


@pytest.mark.parametrize("name", ["a.xlsx", "a.jsonl", "a.parquet"])
def test_other_formats_keep_the_labels(links, tmp_path, name):
    lw.write_links(links, tmp_path / name)
    assert read_table(tmp_path / name)["source_label"].to_list() == TEXTS


def test_a_table_of_a_database_gets_no_marks():
    frame = pl.DataFrame({"id": FORMULAS})
    for place in "postgresql://localhost/shop#links", "shop.sqlite#links.csv":
        assert without_formulas(frame, place).equals(frame)


def test_a_workbook_of_links_holds_no_formula(links, tmp_path):
    lw.write_links(links, path := tmp_path / "a.xlsx", join=True)
    assert {c.data_type for row in openpyxl.load_workbook(path).active for c in row} == {"s", "n"}
    with zipfile.ZipFile(path) as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
