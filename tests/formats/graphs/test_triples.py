import gzip

import pytest

from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.formats import read_links
from linkwright.formats.graphs.folders import decoded_links, read_graph_pair
from linkwright.formats.graphs.triples import is_triple_file, read_triples

EDGES = [
    ("Ada_Lovelace", "bornIn", "London"),
    ("Ada_Lovelace", "knows", "Q46633"),
    ("London", "capitalOf", "England"),
    ("Q46633", "bornIn", "London"),
]


def text(rows, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in rows)


def write(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(content, "utf-8")
    return folder


def edges(side):
    return sorted(side.graph.edge_table().rows())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", text(EDGES).encode()),
        ("a", ("# made by hand\n\n" + text(EDGES)).replace("\n", "\r\n").encode("utf-16")),
        ("a.txt.gz", gzip.compress(text(EDGES + EDGES).encode(), mtime=0)),
        ("a.tsv", text([("head", "relation", "tail"), *EDGES]).encode("utf-8-sig")),
        ("a.tsv", text([f'"{c}"' for c in row] for row in [("s", "p", "o"), *EDGES]).encode()),
        ("a.tsv", text([f'"{cell}"' for cell in row] for row in EDGES).encode()),
        ("a.csv", text([("Subject", "Predicate", "Object"), *EDGES], ",").encode()),
        ("a.tsv", text([("tail", "relation", "head"), *(e[::-1] for e in EDGES)]).encode()),
        ("a.tsv", text([f"<{cell}>" for cell in row] for row in EDGES).encode()),
    ],
)
def test_every_spelling_gives_the_same_graph(tmp_path, name, content):
    (file := tmp_path / name).write_bytes(content)
    assert is_triple_file(file)
    side = read_triples(file)
    assert edges(side) == EDGES
    assert side.origin.kind == "graph"
    assert (side.get("Ada_Lovelace").labels, side.get("Q46633").labels) == (["Ada Lovelace"], [])


@pytest.mark.parametrize(
    "rows",
    [
        ["id name city", "1 Ann Rome", "2 Bob Rome", "3 Ann Oslo"],
        ["1 Ann Rome", "2 Bob Rome", "3 Ann Oslo", "4 Ann Oslo"],
        ["Smith F Rome", "Smith M Rome", "Jones M Oslo", "Brown F Oslo"],
        ["1 Animals 0", "2 Cats 1", "3 Dogs 1", "4 Pugs 3"],
        [
            "ort art kreis",
            "Ulm stadt Alb",
            "Alb kreis BW",
            "Au stadt Alb",
            "Ay stadt Alb",
            "B stadt BW",
        ],
        ["name unit_type parent", "a sub_unit b", "b sub_unit c", "c sub_unit d"],
        ["Lamp in_stock 9", "Desk sold_out 90", "Sofa in_stock 200", "Bed in_stock 300"],
        ["http://a.org/1 http://b.org/1 Lamp", "http://a.org/2 http://b.org/2 Desk"],
    ],
)
def test_a_table_of_three_columns_is_not_a_graph(tmp_path, rows):
    assert not is_triple_file(write(tmp_path, a=text(map(str.split, rows))) / "a")


def test_other_columns_are_left_with_a_warning(tmp_path):
    rows = [("head", "relation", "tail", "weight"), *((*edge, "1") for edge in EDGES)]
    assert is_triple_file(file := write(tmp_path, a=text(rows)) / "a")
    with pytest.warns(LinkwrightWarning, match="not weight"):
        assert edges(read_triples(file)) == EDGES


def test_quoted_tails_and_names_are_literals(tmp_path):
    rows = [
        ("Q1", "rdfs:label", r'"K\u00F6ln"@de'),
        ("Q1", "alias", "Cologne"),
        ("Q1", "description", "A city"),
        ("Q1", "founded", '"50"^^<http://www.w3.org/2001/XMLSchema#integer>'),
        ("Q1", "path", r'"C:\data"'),
        ("Q1", "in", "Q2"),
    ]
    side = read_triples(write(tmp_path, a=text(rows)) / "a")
    assert side.ids == ["Q1", "Q2"]
    assert (side[0].labels, side[0].description) == ([("Köln", "de"), "Cologne"], "A city")
    assert side[0].properties == {"founded": "50", "path": r"C:\data"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(EDGES) + "\na\tb\n", "line 6: expected 3 fields"),
        (text(EDGES) + "a\t \tb\n", "line 5: the relation is blank"),
        ("head\trelation\ttail\n", "no triples"),
        ("", "no triples"),
    ],
)
def test_bad_triples_are_located(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_triples(write(tmp_path, a=content) / "a")


def test_openea_folder_with_attributes(tmp_path):
    write(
        tmp_path,
        rel_triples_1=text(EDGES),
        rel_triples_2="Q1\tP1\tQ2\n",
        attr_triples_1='London\tarea\t"1572"^^<x:km2>\nParis\tmotto\tFluctuat\tnec\n',
        attr_triples_2="Q1\thttp://www.w3.org/2004/02/skos/core#altLabel\tThe Smoke\nQ1\tP2\t\n",
    )
    left, right = read_graph_pair(tmp_path)
    assert edges(left) == EDGES
    assert left.get("London").properties == {"area": "1572"}
    assert left.get("Paris").properties == {"motto": "Fluctuat\tnec"}
    assert [entity.labels for entity in right] == [["The Smoke"], []]
    assert is_triple_file(tmp_path / "rel_triples_2")
    assert list(read_triples(tmp_path / "rel_triples_1")) == list(left)


@pytest.fixture
def dbp15k(tmp_path):
    return write(
        tmp_path / "fr_en",
        ent_ids_1="0\thttp://fr.x/Londres\n1\thttp://fr.x/Angleterre\n4\thttp://fr.x/Seul\n",
        ent_ids_2="2\thttp://x/London\n3\thttp://x/England\n",
        rel_ids_1="0\thttp://fr.x/pays\n",
        triples_1="0\t0\t1\n",
        triples_2="2\t1\t3\n",
        fr_att_triples='<http://fr.x/Londres> <http://fr.x/maire> "S. \\"K\\""@fr .\n',
        att_triples_2="2\tmayor\tS. K\n",
    )


def test_dbp15k_folder_is_decoded(dbp15k):
    left, right = read_graph_pair(dbp15k)
    assert left.names.to_list() == ["Londres", "Angleterre", "Seul"]
    assert edges(left) == [("http://fr.x/Londres", "http://fr.x/pays", "http://fr.x/Angleterre")]
    assert edges(right) == [("http://x/London", "1", "http://x/England")]
    assert left[0].properties == {"http://fr.x/maire": 'S. "K"'}
    assert right[0].properties == {"mayor": "S. K"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"triples_2": "2\t1\t3\n2\t1\t9\n"}, "triples_2, line 2: the tail 9 is not in ent_ids_2"),
        ({"ent_ids_2": "2\ta\n2\tb\n"}, "ent_ids_2, line 2: the number 2 is given twice"),
        ({"att_triples_2": "2\tmayor of it\n"}, "att_triples_2, line 1: expected an entity"),
    ],
)
def test_bad_folders_are_located(dbp15k, files, message):
    with pytest.raises(InputError, match=message):
        read_graph_pair(write(dbp15k, **files))


def test_a_folder_needs_both_graphs(tmp_path):
    with pytest.raises(InputError, match="neither rel_triples_2 nor triples_2"):
        read_graph_pair(write(tmp_path, rel_triples_1=text(EDGES)))


def test_numbered_links_beside_the_ids_are_decoded(dbp15k):
    file = write(dbp15k, sup_ent_ids="0\t2\n") / "sup_ent_ids"
    assert decoded_links(read_links(file), file).rows() == [
        ("http://fr.x/Londres", "http://x/London")
    ]
    assert decoded_links(read_links([("0", "7")]), file).rows() == [("0", "7")]
