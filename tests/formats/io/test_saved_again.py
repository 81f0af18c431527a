"""Files of lines and tabs, after a spreadsheet, a chat or an editor has had them."""

import csv
import io
import json
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

import linkwright as lw
from linkwright.formats import read_annotations, read_table
from linkwright.formats.completion.anyburl import read_rules
from linkwright.formats.completion.interpretability import read_interpretability
from linkwright.formats.completion.labels import read_labels
from linkwright.formats.io.layouts import Layout

pytestmark = pytest.mark.filterwarnings("ignore:.*not equivalences")


def mentions(path):
    return lw.read_links(path).select("mention", "target_id").rows()


def pairs(path):
    return lw.read_links(path).select("source_id", "target_id").rows()


def spans(path):
    return read_annotations(path).spans.select("document", "start", "end", "label").rows()


def names(path):
    return {entity.id: list(entity.labels) for entity in lw.read_entities(path)}


TEXT = 'Köln, "sadly", has flu; rest'
UD = "{}\t{}\t_\tX\t_\t_\t0\troot\t_\t{}\n"
FILES = {
    "aida.tsv": (
        '-DOCSTART- (1 EU)\n"\nNew\tB\tNew York\tNY\nYork\tI\tNew York\tNY\n,\n\n;\n',
        mentions,
        [("New York", "NY")],
    ),
    "pubtator.txt": (
        f"1|t|Ill, again\n1|a|{TEXT}\n1\t30\t33\tflu\tDisease\tD1\n",
        mentions,
        [("flu", "D1")],
    ),
    "gsc.txt": (f"1\n{TEXT}\n19\t22\tflu\tHP:1\n\n2\nRest.\n", mentions, [("flu", "HP:1")]),
    "a.conll": (
        '"\tO\nAnn\tB-PER\n,\tO\n\nRome\tB-LOC\n',
        spans,
        [("1", 1, 2, "PER"), ("2", 0, 1, "LOC")],
    ),
    "a.conllu": (
        "# text = , Ann\n" + UD.format(1, ",", "_") + UD.format(2, "Ann", "NER=B-PER"),
        spans,
        [("1", 1, 2, "PER")],
    ),
    "qrels": ("q1\t0\ta\t1\nq1\t0\tb\t0\n", pairs, [("q1", "a")]),
    "run": ("q1\tQ0\ta\t1\t0.9\tme\n", pairs, [("q1", "a")]),
    "a.key": (
        "t0\ta%1:14:00::\tb%1:17:01::\nt1\tc%1:06:00::\n",
        pairs,
        [("t0", "a%1:14:00::"), ("t0", "b%1:17:01::"), ("t1", "c%1:06:00::")],
    ),
    "medic.txt": (
        "D1|10||Flu, Avian|Grippe\nD2||Cold\n",
        names,
        {"D1": ["Flu, Avian", "Grippe"], "D2": ["Cold"]},
    ),
    "a.triples": (
        'ann\tborn_in\trome\nbob\tborn_in\trome\nann\tlabel\t"Lee, Ann"@en\n',
        names,
        {"ann": [("Lee, Ann", "en")], "bob": ["bob"], "rome": ["rome"]},
    ),
    "rel_triples_1": ("a\tp\tb\n", names, {"a": ["a"], "b": ["b"]}),
    "rules": ("10\t5\t0.5\tp(X,Y) <= q(X,Y)\n", lambda p: read_rules(p)[0].relations, ["p", "q"]),
    "scores.txt": ("0.5\tp\tq\n", read_interpretability, {("p", (("q", False),)): 0.5}),
    "labels.tsv": ("a\tParis, TX\nb\tRome\n", read_labels, {"a": "Paris, TX", "b": "Rome"}),
}


def through_spreadsheet(text, separator, quoting):
    rows = [line.split("\t") for line in text.split("\n")[:-1]]
    width, saved = max(map(len, rows)), io.StringIO()
    padded = (row + [""] * (width - len(row)) for row in rows)
    csv.writer(saved, delimiter=separator, quoting=quoting).writerows(padded)
    return saved.getvalue()


@pytest.mark.parametrize("name", FILES)
def test_a_copy_gives_what_the_file_holds(save, name):
    text, read, expected = FILES[name]
    assert read(save(text, name)) == expected
    assert read(save(f"```text\n{text}```\n", name)) == expected
    for separator in "\t,;":
        for quoting in csv.QUOTE_MINIMAL, csv.QUOTE_ALL:
            saved = through_spreadsheet(text, separator, quoting)
            assert read(save(saved.encode("utf-16"), name)) == expected, saved


@pytest.mark.parametrize("name", ["qrels", "run", "a.key", "medic.txt", "rules"])
@pytest.mark.parametrize("top", ["Our results\n\n", "# Made in May\n"])
def test_a_title_is_not_a_row(save, name, top):
    text, read, expected = FILES[name]
    assert read(save(top + text, name)) == expected


@given(
    st.lists(st.lists(st.text('a ",;', min_size=1), min_size=1, max_size=3), max_size=4),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_cells_come_back(rows, separator, quoting):
    text = "".join("\t".join(row) + "\n" for row in [["T", "1"], *rows])
    assert Layout(r"T\t1").restored(through_spreadsheet(text, separator, quoting)) == text


@pytest.mark.parametrize(
    "text", ['"Flu"\nT\t1\n', '"\nT\t1\n"\n', "a, b; c\nd, e; f\n", 'He said "a, b"\nT\t1\t\n']
)
def test_a_format_keeps_its_own_quotes_and_commas(text):
    assert Layout(r"T\t1").restored(text) == text


def test_an_error_keeps_its_line(save):
    with pytest.raises(lw.InputError, match="line 4: expected TREC's 4 fields"):
        lw.read_links(save("sep=;\nq;0;a;1\nq;0;b;1\nTotal;;;2\n"))


BIOC = {
    "id": "1",
    "passages": [
        {
            "offset": 0,
            "text": TEXT,
            "annotations": [
                {
                    "text": "flu",
                    "infons": {"identifier": "D1"},
                    "locations": [{"offset": 19, "length": 3}],
                }
            ],
        },
        {"offset": len(TEXT), "text": "Later."},
    ],
}
MARKED = {
    "pubtator.txt": f"1|t|Löw  \n1|a|{TEXT}  \n1\t23\t26\tflu\tDisease\tD1\n",
    "gsc.txt": f"1\n{TEXT}\n19\t22\tflu\tD1\n",
    "bioc.json": json.dumps({"documents": [BIOC]}, ensure_ascii=False),
    "spans.csv": "document, text, start, end, gold\n1.0, Köln has flu now, 9, 12, D1\n",
}


@pytest.mark.filterwarnings("ignore:.*ends in")
@pytest.mark.parametrize("name", MARKED)
def test_offsets_hold_after_accents_and_spaces_have_moved_them(save, name):
    path = save(normalize("NFD", MARKED[name]), name)
    assert mentions(path) == [("flu", "D1")]
    assert lw.read_links(path)["document"].to_list() == ["1"]


def test_offsets_that_count_loose_accents_stay(save):
    assert mentions(save("1\nKo\u0308ln has flu now\n10\t13\tflu\tD1\n", "a.txt")) == [
        ("flu", "D1")
    ]


def test_plain_text_keeps_its_fence(save):
    text = "```\nShe has had the flu since May.\n```\n"
    assert list(lw.read_entities(save(text, "a.md"), as_text=True).texts) == [text]


@pytest.mark.parametrize(
    ("last", "rows"), [("Total;1.003,50", 2), ("Summe:;1003,5", 2), ("Total;7,00", 3)]
)
def test_a_total_is_no_row_if_it_adds_up(save, last, rows):
    assert len(read_table(save(f"name;sales\nShell;1.000,00\nBP;3,50\n{last}\n"))) == rows


def test_groups_above_the_header_of_links(save):
    rows = "Details,,Values\nunique_id_l,unique_id_r,clerical_match_score\na,b,1.0\na,c,0\n"
    assert pairs(save(rows)) == [("a", "b")]


def test_json_columns_that_leave_out_their_blanks(save):
    path = save('{"id": {"0": "a", "1": "b"}, "name": {"1": "Desk"}}', "a.json")
    assert read_table(path).rows() == [("a", None), ("b", "Desk")]


def test_broken_json_is_not_taken_for_conll(save):
    with pytest.raises(lw.InputError, match="line 1: not valid JSON"):
        read_annotations(save('// mine\n[{"tokenized_text": ["a"]}]', "a.json"))


def test_brat_keeps_its_ids_despite_spaces_and_commas(save):
    save("Köln has flu.", "d.txt")
    marks = "T1 \tDisease 9 12 \tflu\nN1\tReference T1 MESH:D1\tFlu, common\n"
    for saved in marks, through_spreadsheet(marks, ",", csv.QUOTE_MINIMAL):
        assert mentions(save(saved, "d.ann")) == [("flu", "MESH:D1")]
