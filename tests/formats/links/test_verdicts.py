"""Files that say of some pairs that they are not links."""

import json

import polars as pl
import pytest

import linkwright as lw
from linkwright.formats import write_table

pytestmark = pytest.mark.filterwarnings("ignore:.*left out")

SSSOM = pl.DataFrame(
    {
        "subject_id": ["A:1", "A:2", "A:3"],
        "predicate_id": ["skos:exactMatch", "skos:exactMatch", "skos:broadMatch"],
        "predicate_modifier": [None, "Not", None],
        "object_id": ["B:1", "B:2", "B:3"],
        "mapping_justification": "semapv:ManualMappingCuration",
    }
)


def labelled(header, *verdicts, ids="source_id,target_id"):
    return f"{ids},{header}\n" + "".join(f"A:{n},B:{n},{v}\n" for n, v in enumerate(verdicts, 1))


FILES = {
    "graded.csv": labelled("Relevance", 2, 0, -1),
    "splink.csv": labelled("clerical_match_score", 0.9, 0.0, 0.2, ids="unique_id_l,unique_id_r"),
    "words.csv": labelled("decision", "Match", "no match", "N"),
    "beir.csv": labelled("score", 1, 0, 0, ids="query-id,corpus-id"),
    "qrels.txt": "A:1 0 B:1 2\r\nA:2 0 B:2 0\r\n\r\nA:3\t0\tB:3\t0\r\n",
    "set.csv": SSSOM.write_csv(),
    "words.sssom.csv": SSSOM.rename(lambda slot: slot.replace("_", " ").title()).write_csv(),
    "set.jsonl": SSSOM.write_ndjson(),
    "set.sssom.json": json.dumps({"extension_definitions": [{}], "mappings": SSSOM.to_dicts()}),
    "set.xlsx": None,
}


@pytest.fixture(params=FILES)
def path(request, save):
    path = save(FILES[request.param] or "", request.param)
    if not FILES[request.param]:
        write_table(SSSOM, path)
    return path


def side(prefix):
    return [lw.Entity(f"{prefix}:{n}", [name]) for n, name in enumerate("wxyz", 1)]


def test_only_a_yes_is_gold(path):
    assert lw.read_links(path).select("source_id", "target_id").rows() == [("A:1", "B:1")]


def test_a_no_among_known_links_is_rejected(path):
    links = lw.link(side("A"), side("B"), method="exact", known=path)
    assert links.pairs() == [("A:1", "B:1"), ("A:4", "B:4")]


def test_a_yes_among_rejected_pairs_is_not(path):
    pairs = lw.link(side("A"), side("B"), method="exact", rejected=path).pairs()
    assert ("A:1", "B:1") in pairs and ("A:2", "B:2") not in pairs


def test_a_pair_that_nobody_has_judged_is_neither(save):
    path = save(labelled("match", "yes", "", "unsure"))
    assert lw.read_links(path)["source_id"].to_list() == ["A:1"]
    assert len(lw.link(side("A"), side("B"), method="exact", known=path)) == 4


@pytest.mark.parametrize("text", [labelled("relevance", 0.7, 0.1), labelled("label", "No", "Yo")])
def test_scores_and_names_are_not_verdicts(save, text):
    assert lw.read_links(save(text)).height == 2


def test_sssom_json_expands_its_curies(save):
    document = {"curie_map": {"A": "http://a/", "B": "http://b/"}, "mappings": SSSOM.to_dicts()}
    assert lw.read_links(save(json.dumps(document), "a.json"))["target_id"][0] == "http://b/1"


def test_a_trec_run_is_ranked_by_its_scores(save, cli):
    run = save("q1 Q0 a 0 0.2 me\nq1 Q0 b 0 0.9 me\nq2 Q0 c 1 3 me\nq2 Q0 a 2 1e-1 me\n", "run")
    qrels = save("q1 0 a 1\nq1 0 b 0\nq2 0 c 2\n", "qrels")
    report = json.loads(cli("eval", run, qrels, "--json").out)
    assert report["metrics"]["MRR"] == (1 / 2 + 1) / 2
    with pytest.raises(lw.InputError, match="line 2: expected TREC's 6 fields, found 5"):
        lw.read_links(save("q1 Q0 a 0 0.2 me\nq1 Q0 b 0 me\n"))


@pytest.mark.parametrize(
    ("word", "relation"),
    [
        ("Equivalence", "exact"),
        ("fr.inrialpes.exmo.align.impl.rel.EquivRelation", "exact"),
        ("SubsumedBy", "broader"),
        ("fr.inrialpes.exmo.align.impl.rel.SubsumeRelation", "narrower"),
        ("Disjoint", "incompatible"),
        ("HasInstance", "other"),
    ],
)
def test_an_alignment_may_name_its_relations(tmp_path, word, relation):
    lw.write_links(lw.link(side("A")[:1], side("B"), method="exact"), path := tmp_path / "a.rdf")
    path.write_text(path.read_text().replace(">=<", f">{word}<"))
    assert lw.read_links(path, relations=[relation])["relation"].to_list() == [relation]
