import gzip
import json

import pytest

from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.formats import read_annotations, read_links, read_sense_keys
from linkwright.formats.annotated.files import recognise

TOKENS = ["Zoë", "Lee", "left", "Rome"]
TEXT = " ".join(TOKENS)
SAMPLES = {
    "conll": "-DOCSTART- -X- O\n\n# id = 1\nZoë B-PER\nLee E-PER\nleft O\nRome S-LOC\n",
    "gliner": json.dumps([{"tokenized_text": TOKENS, "ner": [[0, 1, "PER"], [3, 3, "LOC"]]}]),
    "dygie": json.dumps(
        {"sentences": [TOKENS[:3], TOKENS[3:]], "ner": [[[0, 1, "PER"]], [[3, 3, "LOC"]]]}
    ),
    "spert": json.dumps(
        [
            {
                "tokens": TOKENS,
                "entities": [
                    {"type": "PER", "start": 0, "end": 2},
                    {"type": "LOC", "start": 3, "end": 4},
                ],
            }
        ],
        indent=1,
    ),
    "pubtator": "7|t|Zoë Lee\n7|a|left Rome\n7\t0\t7\tZoë Lee\tPER\t-1\n7\t13\t17\tRome\tLOC\tQ1\n",
    "elevant": json.dumps(
        {
            "text": TEXT,
            "labels": [{"span": [0, 7], "type": "PER"}, {"span": [13, 17], "type": "LOC"}],
        }
    ),
}
SAVINGS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_mentions(saved, name, saving):
    path = saved(SAVINGS[saving](SAMPLES[name]))
    assert recognise(path) == name
    found = read_annotations(path)
    text, tokens = found.documents.select("text", "tokens").row(0)
    mentions = [
        (text[start:end] if text else " ".join(tokens[start:end]), label)
        for start, end, label in found.spans.select("start", "end", "label").rows()
    ]
    assert mentions == [("Zoë Lee", "PER"), ("Rome", "LOC")]


@pytest.mark.parametrize(
    "content",
    [
        "a\tB-17\nb\tI-18\n",
        "source_id\ttarget_id\nd0.s0.t0\tart%1:09:00::\n",
        '{"source_id": "a", "target_id": "b", "text": "c"}\n',
        "1\t2\t1\t0.5\t0.5\n",
    ],
)
def test_links_are_not_taken_for_annotations(saved, content):
    assert recognise(saved(content)) is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a O\n\nb PER\n", "line 3: the tag 'PER'"),
        ("a O\nb\n", "line 2: expected a token, then its tag"),
        ('[\n{"tokenized_text": ["a"], "ner": [[0, 1, "X"]]}]', "line 2: .*out of range.*included"),
        ('{"tokenized_text": ["a"], "ner": [[-1, 0, "X"]]}', "whole number"),
        ('{"tokenized_text": ["a"], "ner": [[0, 0]]}', "a list of 3"),
        ('{"tokenized_text": ["a"], "ner": [[0, 0, "X", "high"]]}', "not a number"),
        ('{"tokenized_text": ["a"], "ner": [], "relations": [[0, 1, "r"]]}', "entity 0 is out"),
        ('{"tokens": ["a"], "entities": [{"start": 0, "end": 0, "type": "X"}]}', "empty"),
        ('{"tokens": ["a"], "entities": [{"start": 0, "end": 1}]}', "lacks 'type'"),
        ('{"doc_key": "a", "sentences": [[]]}\n' * 2, "line 2: .*occurs twice"),
        ('{"sentences": [["a"]]}\n{"sentences": ', "line 2: not valid JSON"),
        ('{"name": "a"}', "not annotated text"),
        ("1|t|ab\n1\t0\t9\tab\tX\n", "line 2: .*out of range"),
        ("1|t|ab\n1 0 2 ab X\n", "line 2: expected"),
        ("1|t|ab\n1|t|cd\n", "line 2: .*different texts"),
    ],
)
def test_bad_input_is_located(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_annotations(saved(content))


def test_hashtags_are_tokens_and_stray_tags_depend_on_strictness(saved):
    path = saved("#\tO\n#rome\tI-LOC\n")
    assert read_annotations(path).spans["start"].to_list() == [1]
    assert read_annotations(path, strict_tags=True).spans.is_empty()


def test_pubtator_ids_scores_and_misquotes(saved):
    path = saved("1|t|ab\n1\t0\t1\ta\tX\tD1|D2+D3\ta|b\n1\t1\t2\tz\tX\t-1\t0.5\n1\tCID\tC\tD\t1\n")
    with pytest.warns(LinkwrightWarning, match="line 3: the mention is not"):
        found = read_annotations(path)
    assert found.spans.select("ids", "score").rows() == [(["D1", "D2", "D3"], None), ([], 0.5)]
    assert found.relations.select("head_id", "tail_id", "score").rows() == [("C", "D", 1)]


def test_sense_keys_merge_and_skip_aloud(saved):
    with pytest.warns(LinkwrightWarning, match="line 2: no sense key"):
        keys = read_sense_keys(saved("a x y\nb\na y z\n"))
    assert keys.rows() == [("a", "x"), ("a", "y"), ("a", "z")]


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("spans/wnut17/wnut17train.conll", (3394, 1975, 0)),
        ("spans/crossner/ai/test.txt", (431, 1809, 0)),
        ("spans/gliner-sample/sample_data.json", (64, 236, 0)),
        ("spans/scierc/test.json", (100, 1685, 974)),
        ("spans/conll04/test_triples.json", (288, 1079, 422)),
        ("el/ncbi-disease/NCBItestset_corpus.txt", (100, 960, 0)),
        ("el/cdr-sample/CDR_sample.gold.PubTator", (50, 934, 123)),
        ("el/wiki-fair/wiki-fair-v2-no-coref.benchmark.jsonl", (120, 2895, 0)),
    ],
)
def test_public_corpora_are_read_whole(shared, name, sizes):
    found = read_annotations(shared / name)
    assert (found.documents.height, found.spans.height, found.relations.height) == sizes


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    "row",
    ["{}\t{}\t_\tX\t_\t_\t0\tdep\t_\tSpaceAfter=No|NER={}", "{}\t{}\t{}\t-\t-"],
    ids=["CoNLL-U", "Universal NER"],
)
def test_rows_that_begin_with_a_number(saved, row, saving):
    words = [("1-2", "Zoë's", "O"), (1, "Zoë", "B-PER"), (2, "'s", "O"), (3, "#", "B-LOC")]
    text = "# sent_id = 1\n# text = Zoë's O\n" + "".join(row.format(*w) + "\n" for w in words)
    found = read_annotations(saved(SAVINGS[saving](f"{text}\n{text}")))
    assert found.documents["tokens"].to_list() == [["Zoë", "'s", "#"]] * 2
    assert found.spans.select("start", "label").rows() == [(0, "PER"), (2, "LOC")] * 2


@pytest.mark.parametrize(
    ("cell", "ids"),
    [
        ("672;675", ["672", "675"]),
        ("D1|D2+D3", ["D1", "D2", "D3"]),
        ("c|DEL|68_69|AG", ["c|DEL|68_69|AG"]),
        ("|SUB|A|12|T", ["|SUB|A|12|T"]),
        (
            "tmVar:c|SUB|G|1+1|A;HGVS:c.1+1G>A;VariantGroup:0;CorrespondingGene:672;RS#:80",
            ["tmVar:c|SUB|G|1+1|A", "HGVS:c.1+1G>A", "RS#:80"],
        ),
    ],
)
def test_pubtator_s_lists_and_variants(saved, cell, ids):
    found = read_annotations(saved(f"1|t|BRCA\n1|a|\n1\t0\t4\tBRCA\tGene\t{cell}\n"))
    assert found.spans["ids"].to_list() == [ids]
    table = saved(f"document,start,end,target_id\n1,0,4,{ids[0]}\n")
    assert read_links(table)["target_id"].to_list() == ids[:1]
