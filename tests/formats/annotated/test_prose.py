import pytest

import linkwright
from linkwright import InputError, LinkwrightError, LinkwrightWarning, read_entities

PROSE = {
    "one line": "The bank, as ever, was closed on that day.",
    "wrapped": "A title\n\nIt was a dark, night and the\nrain fell on us, hard. We went\nhome.\n",
    "commas in step": "We came, and we saw it all.\nWe left, and we went home.\n",
    "no spaces": "银行今天关门了。\n",
}
TABLES = {
    "names": "Acme Inc.\nBolt and Nut Ltd.\nZed\n",
    "csv": "id,name\n1,The bank was closed on that day.\n",
    "tsv": "a1\tThe bank was closed on that day.\na2\tIt is open on all the others.\n",
}


@pytest.mark.filterwarnings("ignore::linkwright.LinkwrightWarning")
@pytest.mark.parametrize("case", [*PROSE, *TABLES])
def test_prose_is_told_from_tables_and_lists(tmp_path, case):
    (tmp_path / "a.txt").write_text((PROSE | TABLES)[case], encoding="utf-8")
    assert read_entities(tmp_path / "a.txt").origin.kind == ("text" if case in PROSE else "table")


def test_text_keeps_its_line_ends(tmp_path):
    text = "😀 cafe\u0301\r\nbank\r\n"
    (tmp_path / "a.txt").write_bytes(text.encode())
    [document] = read_entities(tmp_path / "a.txt", as_text=True)
    assert (document.id, document.context) == ("a.txt", text)


def test_a_folder_gives_a_document_for_each_text_file(tmp_path):
    (tmp_path / "inner").mkdir()
    with pytest.raises(InputError, match="no text files"):
        read_entities(tmp_path)
    for name in "b.txt", "inner/a.md", ".hidden.txt", "photo.png":
        (tmp_path / name).write_text(name)
    with pytest.warns(LinkwrightWarning, match="photo.png"):
        assert read_entities(tmp_path).ids == ["b.txt", "inner/a.md"]


def test_text_is_refused_where_it_cannot_serve(tmp_path):
    (tmp_path / "a.txt").write_text(PROSE["one line"])
    rows = [{"id": "1", "name": "bank"}]
    with pytest.raises(InputError, match="not the target"):
        linkwright.link(rows, tmp_path / "a.txt")
    with pytest.raises(LinkwrightError, match="cannot find mentions"):
        linkwright.link(tmp_path / "a.txt", rows, method="table")
