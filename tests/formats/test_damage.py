"""What fuzzing, and files saved in other ways, have found."""

import json
import shutil
import unicodedata

import polars as pl
import pytest

import linkwright as lw
from linkwright.core.system.store import read_manifest
from linkwright.encoders.model_files import find_model
from linkwright.formats import read_annotations, read_table, write_table
from linkwright.formats.completion.anyburl import read_rules
from linkwright.formats.graphs.medic import is_medic
from linkwright.formats.lexical.sense_keys import looks_like
from linkwright.formats.lexical.sense_pairs import read_pairs
from linkwright.formats.registry import find_reader
from linkwright.formats.tables.table import distinct_names

SSSOM = "#curie_map:\n#  A: {}\nsubject_id\tpredicate_id\tobject_id\nA:1\tskos:exactMatch\tA:2\n"
ZESHEL = '{"context_document_id": "d", "corpus": "%s", "start_index": 0, "end_index": 0}'
LMF = """<LexicalResource><Lexicon id="x"><LexicalEntry><Lemma writtenForm="a"/>
<Sense id="a" synset="s"><Count>2147483648</Count></Sense></LexicalEntry></Lexicon>
</LexicalResource>"""
PAIR = "café\tnoun\ta small café\ta little bar\texact\n"


@pytest.mark.filterwarnings("ignore::linkwright.LinkwrightWarning")
@pytest.mark.parametrize(
    ("read", "name", "content", "message"),
    [
        (read_table, "a.json", '[["id"],\n["\\ud800"]]', "line 2: .*half of a surrogate"),
        (read_table, "a.json", '[{"\\ud800": "a"}]', "the key .*half of a surrogate"),
        (lw.read_links, "a.sssom.tsv", SSSOM.format('"\\ud800"'), "half of a surrogate"),
        (lw.read_links, "a.sssom.tsv", SSSOM.format('"\\U99999999"'), "not YAML"),
        (read_annotations, "a.json", ZESHEL % ("w" * 300), "line 1: .*which is missing"),
        (read_annotations, "a.json", '{"context_left":"","label_id":[1]}', "line 1: expected text"),
        (lw.read_entities, "a.xml", LMF, "line 2: .*whole numbers"),
        (read_pairs, "a.tsv", PAIR + "Total\t\t\t\t\n", "line 2: both definitions are blank"),
    ],
    ids=range(8),
)
def test_the_error_names_the_place_and_the_cause(save, read, name, content, message):
    with pytest.raises(lw.InputError, match=f"{name}.*{message}"):
        read(save(content, name))


def test_a_workbook_that_lacks_its_first_bytes(tmp_path):
    write_table(pl.DataFrame({"id": ["1"]}), path := tmp_path / "a.xlsx")
    path.write_bytes(path.read_bytes()[1500:])
    with pytest.raises(lw.InputError, match="not readable as xlsx"):
        read_table(path)


def test_a_wordnet_count_that_is_too_large(root, tmp_path):
    folder = shutil.copytree(root / "examples/data/tiny-wordnet", tmp_path / "wordnet")
    (folder / "index.sense").write_text("a%1:00:00:: 00000001 1 2147483648\n")
    with pytest.raises(lw.InputError, match=r"index\.sense, line 1"):
        lw.WnEntitySource(folder).search("a")


def test_a_side_car_that_is_nested_too_deep(save):
    save("[" * 100_000, "rules.json")
    with pytest.raises(lw.InputError, match="not the side-car"):
        read_rules(save("1\t1\t1\tp(X,Y) <= q(X,Y)\n", "rules"))


def test_patterns_do_not_backtrack(save):
    """Each of these took from minutes to for ever."""
    assert not is_medic(save("|".join(["12345678"] * 40) + "\n", "a.txt"))
    assert distinct_names(["a"] * 100_000)[-1] == "a_100000"
    assert not looks_like("a " + "b%1:14:00::b%1:14:00:: " * 40 + "c")
    assert find_reader(save("<sentence " * 50_000, "a.xml")) is None
    assert len(read_annotations(save("Ann B-PER" + "\n" * 50_000, "a.conll")).spans) == 1
    assert len(read_annotations(save(f"-DOCSTART- (1{' ' * 200_000}a)\nAnn\n")).documents) == 1
    assert len(lw.read_entities(save("[Term]\nid: A:1\nname: a" + " {a=" * 99_000, "a.obo"))) == 1


def test_a_manifest_with_a_number_that_no_float_holds(save, tmp_path):
    save(json.dumps({"kind": "x", "format_version": 1, "weight": 10**400}), "manifest.json")
    with pytest.raises(lw.InputError, match="a number is too large"):
        read_manifest(tmp_path, "x", 1)


def test_an_encoder_name_too_long_for_a_path():
    with pytest.raises(lw.LinkwrightError, match="neither a folder nor"):
        find_model("? " * 300)


@pytest.mark.parametrize(
    ("old", "new"), [("record.offsets", "x"), ('"encoder": null', '"encoder": 3')]
)
def test_an_index_with_a_changed_manifest(tmp_path, old, new):
    lw.AliasIndex.build([lw.Entity(id="1", labels=["lamp"])], folder=tmp_path)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(lw.InputError, match="damaged; build it again"):
        lw.AliasIndex.open(tmp_path)


def test_a_count_that_may_have_a_thousands_point(save):
    with pytest.warns(lw.LinkwrightWarning, match=r"line 3: the count '1\.500' is read as 1\.5"):
        lw.read_entities(save("id,alias,count\nQ1,Köln,12\nQ1,Cologne,1.500\n"))


def test_blink_rows_saved_by_pandas(save):
    path = save('{"mention": "flu", "context_left": null, "label_id": 7.0}', "a.jsonl")
    assert lw.read_links(path)["target_id"].to_list() == ["7"]


def test_a_sense_keeps_its_id_however_its_accents_are_stored(save):
    pairs = read_pairs(save(PAIR + unicodedata.normalize("NFD", PAIR), "a.tsv"))
    assert pairs["source_id"].n_unique() == 1


def test_an_index_segment_filled_with_zeros(tmp_path):
    lw.AliasIndex.build([lw.Entity(id="1", labels=["lamp"])], folder=tmp_path)
    (segment,) = tmp_path.glob("*.segment")
    segment.write_bytes(bytes(segment.stat().st_size))
    with pytest.raises(lw.InputError, match="damaged; build it again"):
        lw.AliasIndex.open(tmp_path)


@pytest.mark.filterwarnings("ignore:.*only the first three columns")
@pytest.mark.parametrize(
    ("title", "row"),
    [
        ("", "{},{},{}"),
        ("", '"{}";"{}";"{}"'),
        ("", "{}\t{}\t{}\t0.5"),
        ("Our facts\t\t\n\t\t\n", "{}\t{}\t{}"),
        ("Our facts,,\n,,\n", "{},{},{}"),
    ],
)
def test_triples_saved_again_are_the_same_graph(save, title, row):
    facts = [("ann", "born_in", "köln"), ("bob", "born_in", "köln"), ("köln", "part_of", "de")]
    path = save(title + "".join(row.format(*fact) + "\n" for fact in facts), "a.csv")
    assert sorted(lw.read_entities(path).graph.edge_table().rows()) == facts


def test_rows_of_aliases_keep_their_further_columns(save):
    rows = "id,alias,count,land,seen\nQ1,Köln,12,DE,a\nQ2,Paris,7,FR,\nQ1,Cologne,30,DE,b\n"
    city, _ = lw.read_entities(save(rows, "a.csv"))
    assert list(city.labels) == ["Cologne", "Köln"]
    assert (city.properties["land"], city.properties["seen"]) == ("DE", ["a", "b"])
