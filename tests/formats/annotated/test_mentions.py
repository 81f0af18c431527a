import json
import random

import polars as pl
import pytest
import rdflib

from linkwright import Entity, read_entities, read_links, write_links
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, LinkwrightError, LinkwrightWarning
from linkwright.core.mentions import span_table
from linkwright.formats.tables.files import write_table
from linkwright.matching import RankedMatcher, ThresholdMatcher

PUBTATOR = (
    "7|t|On St. Vitus dance\n7|a|Breast and ovarian cancer, or flu.\n"
    "7\t19\t44\tBreast and ovarian cancer\tDisease\tD1|D2\n7\t49\t52\tflu\tDisease\t-1\n\n"
    "8|t|Nothing\n8|a|here.\n\n"
)
TEXT = "Zoë has flu"
MARK = {"infons": {"identifier": "D1"}, "locations": [{"offset": 8, "length": 3}], "text": "flu"}
PASSAGES = [{"offset": 0, "text": "Zoë"}, {"offset": 4, "text": "has flu", "annotations": [MARK]}]
SAMPLES = {
    "pubtator.txt": "d|t|Zoë\nd|a|has flu\nd\t8\t11\tflu\tDisease\tD1\n",
    "gsc.tsv": f"d\n{TEXT}\n8\t11\tflu\tD1\n",
    "aida.tsv": "-DOCSTART- (d)\nZoë\nhas\n\nflu\tB\tflu\tD1\thttp://example.org/D1\t1\n",
    "elevant.jsonl": json.dumps(
        {"id": "d", "text": TEXT, "labels": [{"span": [8, 11], "entity_id": "D1", "type": "D1"}]}
    ),
    "bioc.json": json.dumps({"documents": [{"id": "d", "passages": PASSAGES}]}),
    "bioc.xml": (
        "<collection><document><id>d</id><passage><offset>0</offset><text>Zoë</text></passage>\n"
        "<passage><offset>4</offset><sentence><offset>4</offset><text>has flu</text><annotation>"
        "<infon key='MESH'>D1</infon><location offset='8' length='3'/><text>flu</text>"
        "</annotation></sentence></passage></document></collection>"
    ),
    "table.csv": f"document,start,end,text,gold\nd,8,11,{TEXT},D1\n",
}


def linked(source, pairs, matcher=None):
    target = Entities.of(Entity(id_, [id_]) for id_ in sorted({id_ for _, id_ in pairs}))
    rows, columns = [source.positions[s] for s, _ in pairs], [target.positions[t] for _, t in pairs]
    ones = [1.0] * len(pairs)
    scored = Candidates.from_pairs(source, target, rows, columns, ones, ones)
    return (matcher or ThresholdMatcher()).match(scored)


def saved(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_a_source_without_its_answers_and_is_gold(tmp_path, name, line_end):
    path = saved(tmp_path, name, SAMPLES[name].replace("\n", line_end))
    (mention,) = read_entities(path)
    assert (mention.id, mention.labels, mention.context) == ("d:8-11", ["flu"], (TEXT, 8, 11))
    assert "D1" not in repr(mention)
    assert read_links(path).select("source_id", "target_id").rows() == [("d:8-11", "D1")]


def test_zeshel_counts_words_of_documents_kept_beside_it(tmp_path):
    record = {"mention_id": "M", "context_document_id": "d", "corpus": "w", "text": "has flu"}
    record |= {"start_index": 1, "end_index": 2, "label_document_id": "D1"}
    path = saved(tmp_path, "mentions/test.json", json.dumps(record))
    with pytest.raises(InputError, match=r"w\.json, which is missing"):
        read_entities(path)
    saved(tmp_path, "documents/w.json", json.dumps({"document_id": "d", "text": TEXT}))
    assert read_entities(path).get("M").context == (TEXT, 4, 11)
    assert read_links(path).row(0)[:2] == ("M", "D1")
    flat = {"context_left": "Zoë has", "mention": "flu", "context_right": "", "label_id": 0}
    path = saved(tmp_path, "blink.jsonl", json.dumps(flat))
    assert read_entities(path)[0].context == (TEXT, 8, 11)
    assert read_links(path).row(0)[:2] == ("1:8-11", "0")


def test_aida_joins_a_mention_and_reads_nil(tmp_path):
    rows = (
        "-DOCSTART- (1 EU)\nEU\tB\tEU\t--NME--\nSan\tB\tSan Jose\tSan_Jos\\u00e9\nJose\tI\tx\tx\n"
    )
    assert read_links(saved(tmp_path, "a.tsv", rows)).select("mention", "target_id").rows() == [
        ("EU", None),
        ("San Jose", "San_José"),
    ]
    with pytest.raises(InputError, match="line 2: expected B"):
        read_entities(saved(tmp_path, "b.tsv", "-DOCSTART- (1)\nJose\tI\tx\tx\n"))


def test_pubtator_without_spans_is_plain_text(tmp_path):
    documents = read_entities(saved(tmp_path, "a.txt", "1|t|A title\n1|a|Its text.\n"))
    assert (documents.origin.kind, documents[0].context) == ("text", "A title Its text.")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet"])
def test_a_table_keeps_its_passages_to_the_character(tmp_path, suffix):
    text = "  😀 cafe\u0301\r\nhas flu, flu "
    starts = [text.index("flu"), text.rindex("flu")]
    rows = [{"text": text, "start": start, "end": start + 3, "note": "D1"} for start in starts]
    write_table(pl.DataFrame(rows), tmp_path / f"m{suffix}")
    mentions = read_entities(tmp_path / f"m{suffix}")
    assert list(mentions.texts) == [text]
    assert span_table(mentions)["mention"].to_list() == ["flu", "flu"]
    assert mentions.properties.columns == ["document"]


def test_passages_of_one_document_and_blank_texts_have_ids_of_their_own():
    rows = [{"document": "d", "text": text, "start": 0, "end": 3} for text in ("flu", "flux")]
    rows.append({"document": "e", "text": "", "start": None, "end": None})
    assert read_entities(rows).ids == ["d.1:0-3", "d.2:0-3", "e:0-0"]


def test_a_label_names_the_mention_unless_it_is_an_answer():
    row = {"text": "two colds", "start": 4, "end": 9}
    assert read_entities([row | {"label": "cold"}])[0].labels == ["cold"]
    with pytest.warns(LinkwrightWarning, match="looks like answers"):
        assert read_entities([row | {"label": "D1"}])[0].labels == ["colds"]


@pytest.mark.parametrize(("start", "end"), [(0, 4), (-1, 2), (2, 1), (0, "x"), (0, None)])
def test_bad_offsets_name_the_mention(start, end):
    rows = [{"id": "m1", "text": "flu", "start": 0, "end": 3}]
    with pytest.raises(InputError, match="row 2: the mention 'm2'"):
        read_entities([*rows, {"id": "m2", "text": "flu", "start": start, "end": end}])


def test_bad_offsets_name_an_entity():
    with pytest.raises(LinkwrightError, match="'m2'"):
        Entity("m2", ["flu"], context=("flu", 0, 4))


def test_a_table_of_dates_is_not_mentions():
    rows = [{"id": "1", "name": "Fair", "start": "2020-01-01", "end": "2020-01-02", "text": "Fun"}]
    assert read_entities(rows).origin.kind == "table"


def test_pubtator_comes_back_byte_for_byte(tmp_path):
    path = saved(tmp_path, "corpus.txt", PUBTATOR)
    links = linked(read_entities(path), read_links(path)[:, :2].drop_nulls().rows())
    write_links(links, tmp_path / "out.pubtator")
    assert (tmp_path / "out.pubtator").read_text("utf-8") == PUBTATOR


@pytest.mark.parametrize("name", ["out.pubtator", "out.nif.ttl", "out.nif.gz"])
def test_any_text_comes_back_with_its_links(tmp_path, name):
    rng, rows = random.Random(0), []
    for number in range(30):
        pieces = ["a", "😀", "e\u0301", ". ", "\r\n", "\t", '"', "|", "\\", "\u2028"]
        text = "".join(rng.choices(pieces, k=rng.randint(1, 12)))
        start = rng.randrange(len(text))
        rows.append({"document": f"d #{number}", "text": text, "start": start, "end": len(text)})
    source = read_entities(rows)
    pairs = [(id_, target) for id_ in source.ids[1:] for target in ("D 1", "HP:0000001")]
    write_links(linked(source, pairs), tmp_path / name)
    back = read_links(tmp_path / name, target_ids=["HP:0000001"])
    assert set(back[:, :2].rows()) == {*pairs, (source.ids[0], None)}
    if "nif" in name:
        assert sorted(read_entities(tmp_path / name).texts) == sorted(r["text"] for r in rows)


def test_another_parser_reads_our_nif(tmp_path):
    source = read_entities(saved(tmp_path, "corpus.txt", PUBTATOR))
    write_links(linked(source, [("7:49-52", "http://example.org/flu")]), tmp_path / "a.nif.ttl")
    query = """SELECT (SUBSTR(?text, ?start + 1, ?end - ?start) AS ?span) ?id {
        ?m nif:beginIndex ?start; nif:endIndex ?end; itsrdf:taIdentRef ?id;
           nif:referenceContext/nif:isString ?text }"""
    found = rdflib.Graph().parse(tmp_path / "a.nif.ttl").query(query)
    assert [tuple(map(str, row)) for row in found] == [("flu", "http://example.org/flu")]


def test_text_formats_refuse_what_they_cannot_hold(tmp_path):
    source = read_entities(saved(tmp_path, "corpus.txt", PUBTATOR))
    for links, cause in (
        (linked(source, [("7:49-52", "C++")]), "cannot hold the id"),
        (linked(source, [("7:49-52", "D1")], RankedMatcher()), "ranking"),
        (linked(Entities.of([Entity("a", ["a"])]), [("a", "b")]), "for mentions"),
    ):
        with pytest.raises(InputError, match=cause):
            write_links(links, tmp_path / "out.pubtator")


def test_published_files_give_their_published_counts(shared):
    nif = read_links(shared / "el/rss-500/RSS-500.ttl")
    assert (nif.height, nif["target_id"].null_count()) == (1000, 476)
    bioc, pubtator = (
        read_links(shared / f"el/cdr-sample/CDR_sample.gold.{suffix}")
        for suffix in ("BioC.xml", "PubTator")
    )
    assert set(bioc.rows()) == set(pubtator.rows())
    assert bioc["source_id"].n_unique() == 424 + 510
