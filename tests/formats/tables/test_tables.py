import bz2
import csv
import gzip
import io
import lzma
from datetime import date

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwright import InputError, LinkwrightWarning
from linkwright.formats import check_writable, read_table, write_table
from linkwright.formats.io import limits

CLEAN = 'id,name,price\n007,"Café, noir",3\n7,NA,\nNA,=1+1,4\nnull,x,5\n'
ROWS = [("007", "Café, noir", "3"), ("7", "NA", None), ("NA", "=1+1", "4"), ("null", "x", "5")]
SEMICOLONS = CLEAN.replace(",", ";").replace('"Café; noir"', "Café, noir")
FORMATS = [".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx"]
SAVED = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "excel hint": "sep=;\n" + SEMICOLONS,
    "bom": CLEAN.encode("utf-8-sig"),
    "latin-1": CLEAN.encode("latin-1"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Products\n" + CLEAN,
    "padded title": "Products,,\nDate:,2024-05-01,\n,,\n" + CLEAN,
    "title with a comma": "Products, May\n\n" + SEMICOLONS,
    "comment": "# a, b, c, d\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "gz": gzip.compress(CLEAN.encode(), mtime=0),
    "xz": lzma.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them_give_the_clean_result(save, way):
    frame = read_table(save(SAVED[way]))
    assert (frame.columns, frame.rows()) == (["id", "name", "price"], ROWS)


@pytest.mark.parametrize("packing", ["", ".gz", ".xz", ".bz2"])
@pytest.mark.parametrize("suffix", FORMATS)
def test_round_trip_with_the_same_bytes_each_time(tmp_path, suffix, packing):
    texts = ["007", "NA", "null", "NaN", "=A1", 'a\t"b",\nc', " x ", "<r>&</r>", "_x0041_", None]
    frame = pl.DataFrame({"id": list("abcdefghij"), "text": texts, "list": [["é", 'b"']] * 10})
    first, second = tmp_path / f"a{suffix}{packing}", tmp_path / f"b{suffix}{packing}"
    write_table(frame, first)
    write_table(frame, second)
    assert read_table(first).rows() == frame.rows()
    assert first.read_bytes() == second.read_bytes()


@given(
    rows=st.lists(st.tuples(*[st.text('ab,;|\t"\n\r é', max_size=5)] * 2), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t"),
    gap=st.sampled_from(["", "\r\n"]),
)
def test_reads_what_the_standard_library_writes(tmp_path_factory, rows, separator, gap):
    rows = [(f"r{number}", *row) for number, row in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "name", "note"), *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes((gap + text.getvalue()).encode())
    assert read_table(path).fill_null("").rows() == rows


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.csv", "", None, "empty"),
        ("a.csv", " \n,\n", None, "empty"),
        ("a.csv", 'id,name\n1,"a\nb"\n2\n3,c\n', 4, "expected 2 fields"),
        ("a.csv", "id,name\n1,a\n2,b,c\n", 3, "found 3"),
        ("a.csv", "id,name\n1,a,x\n2,b,y\n", 2, "found 3"),
        ("a.csv", "name\nSmith, Jo\nLee, Al\n", 2, "found 2"),
        ("a.csv", 'id,name\n1,a\n2,"b\n3,c\n', 3, "never closed"),
        ("a.csv", "id,name\n1," + "x" * 1_000_001, 2, "limit of 1,000,000"),
        ("a.csv", "," * 20_000 + "\n", 1, "16,384 columns"),
        ("a.csv", b"\x89PNG\0\1", 1, "not a text file"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], None, "damaged gz"),
        ("a.json", '[\n{"a": 1},\n{"a": }]', 3, "not valid JSON"),
        ("a.json", "[" * 100_000, 1, "nested deeper"),
        ("a.jsonl", '{"a": 1}\n' + '{"a":' * 40 + "1" + "}" * 40, 2, "nested deeper"),
        ("a.jsonl", '{"a": 1}\n\n{"a": 1, "a": 2}', 3, "occurs twice"),
        ("a.jsonl", '{"a": 1}\n5', 2, "expected a JSON object"),
        ("a.jsonl", '{"a": "x"}\n{"a": "\\ud800"}', 2, "surrogate"),
        ("a.parquet", "id,name", None, "not readable as Parquet"),
        ("a.xlsx", "id,name", None, "not readable as xlsx"),
        ("a.owl", '<?xml version="1.0"?>', None, "not a format"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_located(save, name, content, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read_table(save(content, name))
    assert raised.value.line == line
    assert raised.value.path.endswith(name)


def test_unpacking_is_bounded(save, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(InputError, match="unpacks past"):
        read_table(save(gzip.compress(b"a" * (8 << 20))))


def test_stray_quotes_are_text(save):
    assert read_table(save('id,name\n1,5" tv\n2,7" tv\n'))["name"].to_list() == ['5" tv', '7" tv']
    assert read_table(save('id\tname\n1\t"Al" Y\n'))["name"].to_list() == ['"Al" Y']


def test_json_keeps_spelling_and_flattens(save):
    text = '[\n{"id": 1.50, "a": {"b": 12345678901234567890123}, "c": [{"d": 1}, {"d": true}]}]'
    assert read_table(save(text, "a.json"), line_column="line").to_dicts() == [
        {"id": "1.50", "a.b": "12345678901234567890123", "c.d": ["1", "true"], "line": 2}
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{"count": 2, "items": [{"id": "a", "name": "x"}, {"id": "b", "name": "y"}]}',
        '{"a": {"name": "x"}, "b": {"name": "y"}}',
        '{"a": "x", "b": "y"}',
        '{"id": ["a", "b"], "name": ["x", "y"]}',
        '{"id": {"0": "a", "1": "b"}, "name": {"0": "x", "1": "y"}}',
        '{"columns": ["id", "name"], "data": [["a", "x"], ["b", "y"]]}',
        '{"id": "a", "name": "x"}\n{"id": "b", "name": "y"}',
    ],
)
def test_json_layouts(save, text):
    assert read_table(save(text, "a.json")).to_dict(as_series=False) == {
        "id": ["a", "b"],
        "name": ["x", "y"],
    }


def test_workbook_from_another_writer(tmp_path):
    book = openpyxl.Workbook()
    rows = [[], ["Stock"], [], ["id", "x"], [7.0, date(2024, 5, 1)], ["007", 2.5], [10**14, True]]
    for row in rows:
        book.active.append([None, *row])
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", line_column="line").rows() == [
        ("7", "2024-05-01", 5),
        ("007", "2.5", 6),
        ("100000000000000", "true", 7),
    ]
    book.active["XFD1048576"] = "far"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="spans more"):
        read_table(tmp_path / "a.xlsx")


def test_xlsx_text_is_never_a_formula(tmp_path):
    write_table(pl.DataFrame({"=h": ["=1+1", "{=A1}", "007"]}), tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=h", "=1+1", "{=A1}", "007"]
    assert {cell.data_type for cell in cells} == {"s"}


@pytest.mark.parametrize("values", [["x" * 32_768], range(1_048_576)], ids=["cell", "rows"])
def test_what_xlsx_cannot_hold_leaves_the_old_file(save, values):
    path = save("old", "a.xlsx")
    with pytest.raises(InputError, match="instead"):
        write_table(pl.DataFrame({"a": values}), path)
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "cause"), [("a.doc", "extension"), ("no/a.csv", "no folder"), ("", "is a folder")]
)
def test_check_writable(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name)


def test_a_cover_sheet_is_passed_over(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported in May"])
    sheet = book.create_sheet("Stock")
    sheet.append(["id", "name"])
    sheet.append([1, "Lamp"])
    book.save(tmp_path / "a.xlsx")
    with pytest.warns(LinkwrightWarning, match="only 'Stock'"):
        assert read_table(tmp_path / "a.xlsx").rows() == [("1", "Lamp")]
