import zipfile

import openpyxl
import polars as pl
import pytest

import linkwright as lw
from linkwright.formats import read_table
from linkwright.formats.io.formulas import without_formulas

TEXTS = ["=SUM(A1) one", "+two lamps", "-three desks", "@four", "five = 5", "-66.5"]
MARKED = ["'=SUM(A1) one", "'+two lamps", "'-three desks", "'@four", "five = 5", "-66.5"]


@pytest.fixture(scope="module")
def links():
    side = [lw.Entity(id=text, labels=[text]) for text in TEXTS]
    return lw.StringSimilarityLinker().link(side, side)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz"])
def test_labels_are_marked_and_ids_read_back_exactly(links, tmp_path, name):
    with pytest.warns(lw.LinkwrightWarning, match=r"_id' for a formula.*\.xlsx"):
        lw.write_links(links, tmp_path / name)
    rows = lw.read_links(tmp_path / name)
    assert rows["source_id"].to_list() == rows["target_id"].to_list() == TEXTS
    assert rows["source_label"].to_list() == rows["target_label"].to_list() == MARKED


@pytest.mark.filterwarnings("error")
def test_a_reason_is_marked_and_harmless_data_passes_in_silence():
    data = ["+1 (555) 0100", "@ann", "-1"]
    frame = pl.DataFrame({"reason": ["\t=1+1", None, "same"], "source.contact": data})
    assert without_formulas(frame, None).to_dict(as_series=False) == {
        "reason": ["'\t=1+1", None, "same"],
        "source.contact": data,
    }


@pytest.mark.parametrize("name", ["a.xlsx", "a.jsonl", "a.parquet"])
def test_other_formats_keep_the_labels(links, tmp_path, name):
    lw.write_links(links, tmp_path / name)
    assert read_table(tmp_path / name)["source_label"].to_list() == TEXTS


def test_a_workbook_of_links_holds_no_formula(links, tmp_path):
    lw.write_links(links, path := tmp_path / "a.xlsx", join=True)
    assert {c.data_type for row in openpyxl.load_workbook(path).active for c in row} == {"s", "n"}
    with zipfile.ZipFile(path) as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
