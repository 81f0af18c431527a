import csv

import pytest

from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.formats import read_entities
from linkwright.formats.lexical.sense_links import read_sense_links
from linkwright.formats.lexical.sense_pairs import is_pair_file, one_dictionary, read_pairs

ROWS = [
    ("bank", "noun", 'a "safe" place for money', "a money house", "narrower"),
    ("bank", "noun", 'a "safe" place for money', "a river side", "none"),
    ("bank", "noun", "a river side", "a money house", "none"),
    ("bank", "noun", "a river side", "a river side", "exact"),
]


def write(tmp_path, rows, name="pairs.tsv"):
    path = tmp_path / name
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def test_relations_describe_the_target(tmp_path):
    relations = read_pairs(write(tmp_path, ROWS))["relation"].to_list()
    assert relations == ["broader", "none", "none", "exact"]


def test_senses_owe_nothing_to_labels_order_or_header(tmp_path):
    header = ("lemma", "pos", "left definition", "right definition", "relation")
    files = ROWS, [row[:4] for row in reversed(ROWS)], [header, *ROWS]
    read = [read_entities(write(tmp_path, rows)) for rows in files]
    by_id = [sorted(senses, key=lambda sense: sense.id) for senses in read]
    assert by_id[0] == by_id[1] == by_id[2]
    left, right = (one_dictionary(read[0], side) for side in ("source", "target"))
    assert [sense.description for sense in left] == [ROWS[0][2], "a river side"]
    assert len(right) == 2 and not set(left.ids) & set(right.ids)


HEADER = "Lemma", "POS", "definition 1", "definition 2", "relation"
SAVED_AGAIN = {
    "plain": ROWS,
    "comments": [("# Exported: 2020-01-02",), ("# Source: a, b, c and d",), *ROWS],
    "title": [("Our pairs", "", "", "", ""), ("",) * 5, HEADER, *ROWS],
    "remarks": [(*row, "checked" * (n % 2)) for n, row in enumerate(ROWS)],
    "index": [(str(n), *row) for n, row in enumerate(ROWS)],
    "headed index": [("", *HEADER), *((str(n), *row) for n, row in enumerate(ROWS))],
    "other headers": [("lemma", "pos", "ours", "theirs", "verdict"), *ROWS],
    "reversed": [row[::-1] for row in [HEADER, *ROWS]],
}


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_a_file_saved_again_gives_the_same_pairs(tmp_path, form, separator):
    path = tmp_path / "again.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows(SAVED_AGAIN[form])
    assert is_pair_file(path)
    assert read_pairs(path).equals(read_pairs(write(tmp_path, ROWS)))


def test_columns_in_another_order_need_a_header(tmp_path):
    with pytest.raises(InputError, match=r"line 1: .*in that order; .*head them"):
        read_entities(write(tmp_path, [row[::-1] for row in ROWS]))


def test_other_tables_are_not_pair_files(tmp_path):
    senses = [(f"s{n}", "bank", "noun", f"sense number {n}") for n in range(4)]
    links = [(f"a{n}", f"b{n}", "1", "0.9", "exact") for n in range(4)]
    examples = [("bank", "noun", "a river side", "on the bank")] * 3
    for rows in [
        senses,
        [("id", "lemma", "pos", "definition"), *senses],
        [("lemma", "pos", "definition", "example"), *examples],
        [("source_id", "target_id", *HEADER), *(("a", "b", *row) for row in ROWS)],
        links,
    ]:
        assert not is_pair_file(write(tmp_path, rows))


@pytest.mark.parametrize(
    ("row", "cause"), [(("bank", "noun"), "2 fields"), ((*ROWS[0][:4], "same"), "'same' is not")]
)
def test_a_bad_row_is_located(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"line 5: .*{cause}"):
        read_entities(write(tmp_path, [*ROWS, row]))


def test_a_misspelt_relation_is_read_with_a_warning(tmp_path):
    with pytest.warns(LinkwrightWarning, match="line 5: .*'broadeer' as broader"):
        rows = read_pairs(write(tmp_path, [*ROWS, (*ROWS[0][:4], "broadeer")]))
    assert rows["relation"][-1] == "narrower"


def test_links_may_spell_relations_as_skos(tmp_path):
    rows = [("a1", "x1", "skos:broadMatch"), ("a2", "x2", "Exact"), ("a3", "x3", "none")]
    relations = read_sense_links(write(tmp_path, rows))["relation"].to_list()
    assert relations == ["broader", "exact", "none"]
    with pytest.raises(InputError, match="'wider' is not one of"):
        read_sense_links([("a", "x", "wider")])
