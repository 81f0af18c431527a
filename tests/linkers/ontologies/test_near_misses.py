"""Terms that look alike and are not, among many that match, where any leftover is tempting."""

import pytest

from linkwright import link

TOOLS = "hammer saw drill chisel wrench pliers clamp rasp trowel shovel ladder anvil awl vice hoe"
SYNONYM = "<http://www.geneontology.org/formats/oboInOwl#has{}Synonym>"


def write(folder, name, terms, syntax):
    """Each term is its name, any `SCOPE:synonym`, and `^parent` unless that is `tool`."""
    lines = []
    for term in ["tool|^", "material|^", *TOOLS.split(), *terms]:
        label, *more = term.split("|")
        parent = next((each[1:] for each in more if each.startswith("^")), "tool")
        synonyms = [each.split(":") for each in more if not each.startswith("^")]
        id_ = label.encode().hex()
        if syntax == "obo":
            lines += ["[Term]", f"id: {name}:{id_}", f"name: {label}"]
            lines += [f'synonym: "{text}" {scope.upper()} []' for scope, text in synonyms]
            lines += [f"is_a: {name}:{parent.encode().hex()}"] * bool(parent)
        else:
            lines.append(f':x{id_} a owl:Class ; rdfs:label "{label}" .')
            lines += [f':x{id_} {SYNONYM.format(scope)} "{text}" .' for scope, text in synonyms]
            lines += [f":x{id_} rdfs:subClassOf :x{parent.encode().hex()} ."] * bool(parent)
    header = (
        f"@prefix : <http://example.org/{name}#> . @prefix owl: <http://www.w3.org/2002/07/owl#> ."
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
    )
    path = folder / f"{name}.{syntax}"
    path.write_text("\n".join(["format-version: 1.2" if syntax == "obo" else header, *lines]))
    return path


def extra_links(folder, ours, theirs, syntax="obo", **options):
    links = link(write(folder, "A", ours, syntax), write(folder, "B", theirs, syntax), **options)
    columns = ["source_label", "target_label", *["relation"] * bool(options)]
    rows = set(links.to_frame(labels=True).select(columns).rows())
    usual = {row for row in rows if row[0] in f"tool material {TOOLS}".split() and row[0] == row[1]}
    assert len(usual) == 2 + len(TOOLS.split())
    return rows - usual


def test_contrasts_and_leftovers_are_not_linked(tmp_path):
    pairs = [
        ("non-sparking brass mallet head", "sparking brass mallet head"),
        ("spirit level with magnet", "spirit level without magnet"),
        ("grade 2 socket screw driver", "grade 8 socket screw driver"),
        ("class A fire blanket", "class B fire blanket"),
        ("left handed tin snips", "right handed tin snips"),
        ("litres per hour", "hours per litre"),
        ("F", "F#"),
        ("plumb bob", "wire stripper"),
    ]
    assert extra_links(tmp_path, *zip(*pairs, strict=True)) == set()


def test_other_wordings_are_linked(tmp_path):
    pairs = [
        ("grade II socket", "Socket, grade 2"),
        ("handle of the axe", "axe handle"),
        ("tapemeasures", "TapeMeasure"),
        ("gray primer", "grey primer"),
        ("metric bolt 8", "M8 bolt"),
    ]
    assert extra_links(tmp_path, *zip(*pairs, strict=True)) == set(pairs)


@pytest.mark.parametrize("syntax", ["obo", "ttl"])
def test_only_an_exact_synonym_is_enough(tmp_path, syntax):
    ours = [
        "circular sander|Exact:CS",
        "block plane|Broad:plane",
        "brush|Narrow:wire brush",
        "soldering iron|Related:solder",
        "crowbar|Exact:pry bar",
    ]
    theirs = ["cable spool|Exact:CS", "plane", "wire brush", "solder|^material", "pry bar"]
    assert extra_links(tmp_path, ours, theirs, syntax) == {("crowbar", "pry bar")}


def test_chemical_symbols_are_read_where_there_are_many(tmp_path):
    symbols = {
        "Fe": "iron",
        "Cu": "copper",
        "Pb": "lead",
        "Sn": "tin",
        "Ag": "silver",
        "W": "tungsten",
    }
    assert extra_links(tmp_path, symbols, symbols.values()) == set(symbols.items())
    assert extra_links(tmp_path, ["Fe", "W"], symbols.values()) == set()


def test_relations_place_the_terms_that_have_no_equivalent(tmp_path):
    ours = ["claw hammer|^hammer", "brush|Narrow:wire brush", "keyhole|^saw"]
    found = extra_links(tmp_path, ours, ["wire brush"], relations=True)
    assert found >= {
        ("claw hammer", "hammer", "broader"),
        ("keyhole", "saw", "broader"),
        ("brush", "wire brush", "narrower"),
    }
    assert ("claw hammer", "tool", "broader") not in found


def test_the_command_writes_and_scores_relations(cli, tmp_path):
    sides = (
        write(tmp_path, "A", ["claw hammer|^hammer", "brush|Narrow:wire brush"], "ttl"),
        write(tmp_path, "B", ["wire brush"], "ttl"),
    )
    for name in "links.sssom.tsv", "links.rdf", "links.csv":
        assert cli("link", *sides, "--relations", "-o", tmp_path / name).code == 0
    assert "skos:broadMatch" in (sssom := (tmp_path / "links.sssom.tsv").read_text())
    assert "skos:narrowMatch" in sssom
    assert "<relation>&lt;</relation>" in (tmp_path / "links.rdf").read_text()
    scores = cli("eval", tmp_path / "links.csv", tmp_path / "links.rdf").out.splitlines()
    assert ["f1_all", "1.0000"] in [line.split()[:2] for line in scores]


def test_relations_are_explained_rematched_and_can_be_rejected(tmp_path):
    sides = write(tmp_path, "A", ["claw hammer|^hammer"], "obo"), write(tmp_path, "B", [], "obo")
    pair = f"A:{b'claw hammer'.hex()}", f"B:{b'hammer'.hex()}"
    links = link(*sides, relations=True)
    assert "The target is broader" in str(links.explain(*pair))
    assert pair in links.rematch(min_probability=0.5).pairs()
    assert pair not in link(*sides, relations=True, rejected=[pair]).pairs()
