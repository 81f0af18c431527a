import subprocess
import sys
import tarfile
from pathlib import Path
from xml.sax.saxutils import escape

import polars as pl
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.eval.files import evaluate_files
from linkwright.formats import check_writable, read_links, registry, write_links, write_table
from linkwright.formats.graphs.iris import from_iri, to_iri
from linkwright.formats.links.mappings import write_mappings
from linkwright.formats.links.relations import RELATIONS
from linkwright.matching import GreedyMatcher, RankedMatcher

# A key file holds ids without spaces, and no relation.
WRITERS = registry.suffixes("links")

OBO = "http://purl.obolibrary.org/obo/"
PAIRS = [
    ("007", "007"),
    ("a b", ' x|"y"\t#%20 '),
    ("HP:0000118", "NO:1"),
    (OBO + "MP_0000001", "owl:1"),
    ("http://zh.dbpedia.org/resource/北京_(市)", "http://e.org/a?b=1&c='d'"),
    ("http://e.org/a/", "http://e.org/not an IRI"),
    ("urn:isbn:123", "urn:linkwright:source:1"),
    ("http://cmt#Paper", "http://e.org/Star_Trek:_Voyager,_1"),
]
HEAD = f"""#curie_map:
#  HP: {OBO}HP_
#  x: http://x.org/
#mapping_set_id: http://x.org/set
#license: http://x.org/licence
subject_id\tpredicate_id\tobject_id\tmapping_justification\tpredicate_modifier\tconfidence
"""


def sssom(*rows):
    cells = [[*row.split(" "), "", ""] for row in rows]
    lines = ["\t".join([*row[:3], "semapv:LexicalMatching", *row[3:5]]) for row in cells]
    return HEAD + "\n".join(lines) + "\n"


def alignment(*cells, level="0", doctype=""):
    body = "".join(
        f'<map><Cell><entity1 rdf:resource="{a}"/><entity2 rdf:resource="{b}"/>'
        f"<relation>{escape(relation)}</relation></Cell></map>\n"
        for a, relation, b in map(str.split, cells)
    )
    return (
        f'<?xml version="1.0"?>{doctype}\n'
        '<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment" '
        f'xmlns:rdf="{rdflib.RDF}">\n<Alignment><level>{level}</level>\n{body}</Alignment></rdf:RDF>'
    )


@pytest.fixture
def saved(tmp_path):
    def save(text, name="links"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def links_of(pairs):
    return GreedyMatcher().match({source: [(target, 0.5)] for source, target in pairs})


def pairs_in(path, **options):
    return read_links(path, **options).select("source_id", "target_id").rows()


@given(st.text(min_size=1))
def test_any_id_becomes_an_iri_and_comes_back(id_):
    assert from_iri(to_iri(id_, "source")) == id_


@pytest.mark.filterwarnings("ignore:.*holds no triples")
@pytest.mark.parametrize("suffix", [*WRITERS, ".sssom.tsv.gz"])
@pytest.mark.parametrize("pairs", [PAIRS, []])
def test_ids_round_trip(tmp_path, suffix, pairs):
    path = tmp_path / f"links{suffix}"
    check_writable(path)
    write_links(links_of(pairs), path)
    if pairs:
        path = path.rename(tmp_path / "no extension")
    ids = {"source_ids": [a for a, _ in pairs], "target_ids": [b for _, b in pairs]}
    assert pairs_in(path, **ids) == pairs
    assert pairs_in(path)[:2] == pairs[:2]


@pytest.mark.parametrize("first", WRITERS)
@pytest.mark.parametrize("second", [".sssom.tsv", ".rdf", ".nt", ".tsv"])
def test_any_two_formats_meet_in_eval(tmp_path, first, second):
    pairs = [pair for pair in PAIRS if pair[0] != "a b"]
    write_links(links_of(pairs[1:]), tmp_path / f"a{first}")
    write_links(links_of(pairs), tmp_path / f"b{second}")
    counts = evaluate_files(tmp_path / f"a{first}", tmp_path / f"b{second}").counts
    assert (counts["correct"], counts["wrong"], counts["missed"]) == (len(pairs) - 1, 0, 1)


def test_curies_meet_iris_and_themselves(saved):
    curies = saved(sssom("HP:1 skos:exactMatch x:a"), "a.sssom.tsv")
    for other in (alignment(f"{OBO}HP_1 = http://x.org/a"), "source,target\nHP:1,x:a\n"):
        assert evaluate_files(curies, saved(other)).metrics["f1"] == 1
        assert evaluate_files(saved(other), curies).metrics["f1"] == 1


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_command_takes_its_output_as_known_links(cli, saved, tmp_path, suffix):
    left = saved("id,name\n007,red apple\na b,green pear\nHP:0000118,plum\n", "a.csv")
    right = saved("id,name\n1,red apple\n2,green pear\n3,damson\n", "b.csv")
    write_links(links_of([("HP:0000118", "3")]), known := tmp_path / f"known{suffix}")
    out = tmp_path / f"out{suffix}"
    assert cli("link", left, right, "--method", "exact", "--known", known, "-o", out).code == 0
    gold = saved("source,target\n007,1\na b,2\nHP:0000118,3\n", "gold.csv")
    assert evaluate_files(out, gold).metrics["f1"] == 1


def test_sssom_validate_accepts_ours(tmp_path):
    scored = {source: [(target, 7.5)] for source, target in PAIRS} | {"alone": []}
    path = tmp_path / "links.sssom.tsv"
    write_links(GreedyMatcher().match(scored), path, keep_unmatched=True)
    command = [Path(sys.executable).with_name("sssom"), "validate", path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "malformed" not in done.stderr.lower()
    assert "not well-formed" not in done.stderr.lower()
    assert pairs_in(path)[-1] == ("alone", None)


@pytest.mark.parametrize("suffix", [".nt", ".ttl", ".rdf"])
def test_rdflib_reads_ours(tmp_path, suffix):
    write_links(links_of(PAIRS), path := tmp_path / f"links{suffix}")
    graph = rdflib.Graph().parse(path)
    cell = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#entity1"
    predicate = rdflib.URIRef(cell) if suffix == ".rdf" else rdflib.OWL.sameAs
    assert len(list(graph.subject_objects(predicate))) == len(PAIRS)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_ranking_asserts_no_identity(saved, tmp_path, suffix):
    path = tmp_path / f"ranked{suffix}"
    write_links(RankedMatcher().match({"a": [("x", 9), ("y", 5), ("z", 1)]}), path)
    assert not any(word in path.read_text() for word in ("sameAs", "exactMatch", ">=<"))
    with pytest.warns(LinkwrightWarning, match="left out 3 of 3"):
        assert pairs_in(path) == []
    assert evaluate_files(path, saved("source,target\na,y\n"), kind="ranks").metrics["MRR"] == 0.5


@pytest.mark.parametrize("suffix", WRITERS)
def test_relations_and_reviews_are_written(tmp_path, suffix):
    relations = ["exact", "broader", "narrower", "related"]
    frame = pl.DataFrame({"source_id": list("abcd"), "target_id": "x", "relation": relations})
    frame = frame.with_columns(reviewed=pl.col("source_id") == "b")
    write_mappings(frame, path := tmp_path / f"links{suffix}", decided=True)
    rows = read_links(path, relations=RELATIONS)
    assert rows["relation"].to_list() == relations
    assert "sameAs" not in path.read_text()
    if suffix == ".sssom.tsv":
        assert rows["predicate_id"][1] == "skos:broadMatch"
        assert rows["reviewed"].to_list() == [False, True, False, False]


def test_only_equivalences_are_links(saved):
    rows = ["x:a skos:exactMatch x:1", "x:b skos:exactMatch x:2 Not", "x:c skos:broadMatch x:3"]
    rows += ["x:d skos:exactMatch sssom:NoTermFound", "sssom:NoTermFound skos:exactMatch x:5"]
    with pytest.warns(LinkwrightWarning, match="1 broader, 1 negated, 1 other"):
        found = pairs_in(saved(sssom(*rows)))
    assert found == [("http://x.org/a", "http://x.org/1"), ("http://x.org/d", None)]
    with pytest.warns(LinkwrightWarning, match=r"1 \?, 1 broader, 1 incompatible"):
        assert pairs_in(saved(alignment("a < b", "a % c", "a ? d", "a = e"))) == [("a", "e")]


@pytest.mark.parametrize(("kind", "metric"), [("pairs", "f1"), ("answers", "f1"), ("ranks", "MRR")])
def test_unsure_cells_count_neither_way(saved, kind, metric):
    gold = saved(alignment("a = x", "a ? y", "b ? z"), "gold.rdf")
    report = evaluate_files(saved("source,target\na,y\na,x\n"), gold, kind=kind)
    assert report.metrics[metric] == 1
    assert any("neither way: 2" in note for note in report.notes)


def test_metadata_may_sit_in_a_sibling(saved):
    lines = sssom("x:a skos:exactMatch x:b").splitlines(keepends=True)
    saved("".join(line[1:] for line in lines[:5]), "a.sssom.yml")
    assert pairs_in(saved("".join(lines[5:]), "a.sssom.tsv"))[0][0] == "http://x.org/a"


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (sssom("MP:1 skos:exactMatch x:a"), "prefix 'MP' is not in", 7),
        (sssom("x:1 skos:exactMatch x:a  1.5"), "from 0 to 1", 7),
        (sssom("x:1 skos:exactMatch x:a Maybe"), "not 'Not'", 7),
        (sssom("x:1 skos:exactMatch "), "object_id is blank", 7),
        (HEAD.replace("object_id", "thing"), "needs a column object_id", 6),
        (HEAD.replace("  x:", " x:"), "not YAML", 3),
        (alignment(level="2EDOAL"), "EDOAL", 3),
        (alignment("a = b")[:-9], "not readable as XML", 5),
        ("<a:a> <a:b> <a:c> .\n", "holds no links", None),
        ("<a:a> <a:b> <a:c> .\n<a:a> oops .\n", "not readable as Turtle", 2),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_bad_files_are_refused(saved, text, cause, line):
    with pytest.raises(InputError, match=cause) as raised:
        read_links(saved(text))
    assert raised.value.line == line


def test_entities_are_expanded_but_a_dtd_is_never_read(saved):
    entity = '<!ENTITY x "http://x.org/">'
    inner = alignment("&x;a = &x;b", doctype=f"<!DOCTYPE rdf:RDF [{entity}]>")
    assert pairs_in(saved(inner)) == [("http://x.org/a", "http://x.org/b")]
    doctype = f'<!DOCTYPE rdf:RDF SYSTEM "{saved(entity, "x.dtd").as_uri()}">'
    assert pairs_in(saved(alignment("a = b", doctype=doctype))) == [("a", "b")]
    with pytest.raises(InputError, match="Entity 'x'"):
        read_links(saved(alignment("&x;a = &x;b", doctype=doctype)))


def test_an_empty_file_of_triples_is_doubted(saved):
    with pytest.warns(LinkwrightWarning, match="holds no triples"):
        assert pairs_in(saved("", "a.nt")) == []


def test_a_plain_table_is_not_written_as_rdf(tmp_path):
    with pytest.raises(InputError, match="cannot tell the format"):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / "a.rdf")


def test_published_mapping_sets(shared):
    folder = shared / "ontology" / "sssom"
    rows = read_links(folder / "mp_hp_mgi_all.sssom.tsv", relations=RELATIONS)
    counts = {"exact": 625, "broader": 438, "narrower": 335, "related": 159, "close": 7}
    assert dict(rows["relation"].value_counts().rows()) == counts
    assert rows["source_id"].str.starts_with("MP:").all()
    with pytest.warns(LinkwrightWarning, match="34 close"):
        assert pairs_in(folder / "mp_hp_eye_impc.sssom.tsv")[0] == ("MP:0001293", "HP:0000528")


def test_oaei_references(shared, tmp_path):
    folder = shared / "ontology"
    assert sum(len(read_links(path)) for path in folder.glob("conference/ra1/*.rdf")) == 305
    with tarfile.open(folder / "anatomy.tar.xz") as archive:
        member = next(m for m in archive if m.name.endswith("reference.rdf"))
        (tmp_path / "reference.rdf").write_bytes(archive.extractfile(member).read())
    assert len(read_links(tmp_path / "reference.rdf")) == 1516
