import pytest

import linkwright
from linkwright import Entity, InputError, documents_of, read_entities, read_links
from linkwright.formats import write_links
from linkwright.formats.annotated.files import read_annotations

TEXT = "Zoë has a rash.\nIt is on the left and right hand.\n"
MARKS = (
    "T1\tSign 10 14\trash\nT2\tSite 29 33;44 48\tleft hand\nN1\tReference T1 HP:0000988\tRash\n"
    "R1\tAt Arg1:T1 Arg2:T2\t\nA1\tNegation T1\n#1\tAnnotatorNotes T1\tsure\n"
)
CONCEPTS = [Entity("HP:1", ["hearing loss"]), Entity("my id", ["fever"])]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_and_its_folder(tmp_path, newline):
    (tmp_path / "a.txt").write_text(TEXT, "utf-8", newline=newline)
    (tmp_path / "a.ann").write_text(MARKS, "utf-8", newline=newline)
    for path in tmp_path, tmp_path / "a.ann":
        assert [each.labels for each in read_entities(path)] == [["rash"], ["left and right hand"]]
        links = read_links(path).select("source_id", "target_id").rows()
        assert links == [("a:10-14", "HP:0000988"), ("a:29-48", None)]
    assert read_annotations(tmp_path).relations.select("label", "tail_end").rows() == [("At", 48)]


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        (TEXT.replace("ë", "e\u0308"), MARKS),
        (TEXT.replace("\n", "  \r\n"), MARKS),
        (TEXT, MARKS.replace("Sign 10", "Sign\xa010")),
    ],
)
def test_what_an_editor_did_moves_no_span(tmp_path, text, marks):
    (tmp_path / "a.txt").write_bytes(text.encode())
    (tmp_path / "a.ann").write_bytes(marks.encode())
    assert read_entities(tmp_path).names.to_list() == ["rash", "left and right hand"]


@pytest.mark.parametrize(
    ("text", "marks", "cause"),
    [
        (None, MARKS, "a.txt, is not beside it"),
        (TEXT, "T1\tSign 10 999\t\n", "line 1.*out of range"),
        (TEXT, "\nT1 Sign 10 14 rash\n", "line 2.*expected an id"),
    ],
)
def test_faults(tmp_path, text, marks, cause):
    if text:
        (tmp_path / "a.txt").write_text(text, "utf-8")
    (tmp_path / "a.ann").write_text(marks, "utf-8")
    with pytest.raises(InputError, match=cause):
        read_entities(tmp_path / "a.ann")


def links_in(**texts):
    return linkwright.link(documents_of(texts), CONCEPTS, encoder="none")


def test_one_text_is_written_beside_its_marks(tmp_path):
    text = "She has had hearing\nloss for years. No fever."
    write_links(links_in(note=text), tmp_path / "o.ann")
    assert (tmp_path / "o.txt").read_bytes() == text.encode()
    assert (tmp_path / "o.ann").read_text().splitlines() == [
        "T1\tEntity 12 19;20 24\thearing loss",
        "N1\tReference T1 HP:1\thearing loss",
        "T2\tEntity 39 44\tfever",
        "N2\tReference T2 KB:my%20id\tfever",
        "A1\tNegation T2",
    ]
    assert read_links(tmp_path / "o.ann")["target_id"].to_list() == ["HP:1", "my id"]
    with pytest.raises(InputError, match="holds another text"):
        write_links(links_in(note="A fever."), tmp_path / "o.ann")
    assert (tmp_path / "o.txt").read_bytes() == text.encode()


def test_several_texts_fill_a_folder_that_eval_reads(tmp_path, cli):
    links = links_in(**{"a.txt": "A fever.", "sub/b.txt": "Some hearing loss."})
    write_links(links, folder := tmp_path / "o.brat")
    write_links(links, tmp_path / "o.tsv")
    assert read_links(folder)["source_id"].to_list() == ["a:2-7", "sub/b:5-17"]
    scored = cli("eval", tmp_path / "o.tsv", folder)
    assert "as mentions" in scored.err and "1.000" in scored.out


def test_a_document_id_cannot_leave_the_folder(tmp_path):
    write_links(links_in(**{"../up": "A fever."}), tmp_path / "o.brat")
    assert [path.name for path in tmp_path.iterdir()] == ["o.brat"]
    assert len(list(tmp_path.rglob("*.ann"))) == 1
