"""Files with several languages, or with both a schema and instances."""

import logging

import pytest

from linkwright import LinkwrightError, link
from linkwright.encoders import multilingual

PREFIXES = """
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


@pytest.fixture
def linked(tmp_path):
    def run(ours, theirs, **options):
        for name, lines in ("a", ours), ("b", theirs):
            text = f"{PREFIXES}@prefix : <http://example.org/{name}#> .\n" + "\n".join(lines)
            (tmp_path / f"{name}.ttl").write_text(text, encoding="utf-8")
        links = link(tmp_path / "a.ttl", tmp_path / "b.ttl", **options)
        for pair in links.pairs():
            assert links.explain(*pair).evidence
        return {tuple(id_.partition("#")[2] for id_ in pair) for pair in links.pairs()}

    return run


@pytest.fixture
def no_encoder(monkeypatch, tmp_path):
    monkeypatch.setattr(multilingual, "MULTILINGUAL_ENCODER", str(tmp_path))


def classes(names, tag=""):
    return [
        f':{n} a owl:Class ; rdfs:label "{name}"{tag} .' for n, name in enumerate(names.split())
    ]


def things(names, tag):
    return [f':{n} :near :0 ; rdfs:label "{name}"{tag} .' for n, name in enumerate(names.split())]


@pytest.mark.parametrize("tags", [("@en", "@ru"), ("", "")])
def test_two_languages_bring_the_multilingual_encoder(linked, caplog, tags):
    with caplog.at_level(logging.INFO, "linkwright"):
        found = linked(classes("dog river bread", tags[0]), classes("хлеб собака река", tags[1]))
    assert found == {("0", "1"), ("1", "2"), ("2", "0")}
    # Without tags, three such words could be any of several Slavic languages.
    assert f"share no language (en against {tags[1][1:]}" in caplog.text
    assert "480 MB" in caplog.text


def test_an_encoder_that_cannot_be_loaded_is_an_error(linked, no_encoder):
    for side in classes, things:
        with pytest.raises(LinkwrightError, match="--encoder none"):
            linked(side("dog river", "@en"), side("собака река", "@ru"))
    assert not linked(classes("dog", "@en"), classes("собака", "@ru"), encoder="none")


def test_proper_names_and_known_links_need_no_encoder(linked, no_encoder):
    linked(things("Warsaw Vienna Munich", "@en"), things("Варшава Вена Мюнхен", "@ru"))
    known = [("http://example.org/a#0", "http://example.org/b#0")]
    assert ("0", "0") in linked(things("dog river", "@en"), things("пёс река", "@ru"), known=known)


def test_every_shared_language_counts(linked, no_encoder):
    ours = [
        ':hearth a skos:Concept ; skos:prefLabel "fireplace"@en, "Feuerstellen"@de .',
        ':gift a skos:Concept ; skos:prefLabel "gift"@en, "Geschenk"@de .',
    ]
    theirs = [
        ':hearth a skos:Concept ; skos:prefLabel "Feuerstelle"@de, "foyer"@fr .',
        ':poison a skos:Concept ; skos:prefLabel "poison"@en, "Gift"@de .',
    ]
    assert linked(ours, theirs) == {("hearth", "hearth")}


def test_a_schema_and_its_instances_are_each_aligned_their_own_way(linked):
    ours = [
        ':Lift a owl:Class ; rdfs:label "Goods Lifts" .',
        ':Old a owl:Class ; rdfs:label "type 1 hoist" .',
    ]
    theirs = [':Lift a owl:Class ; rdfs:label "lift for goods", "goods lift" .']
    theirs.append(':New a owl:Class ; rdfs:label "type 2 hoist" .')
    for n in range(1, 13):
        ours.append(f':a{n} a :Lift ; :built "{n} March 19{n + 60}" ; :height "{n}.5 m" .')
        theirs.append(f':b{n} a :Lift ; :since "19{n + 60}-03-{n:02}" ; :rise "{n}50 cm" .')
    assert linked(ours, theirs) == {("Lift", "Lift"), *((f"a{n}", f"b{n}") for n in range(1, 13))}


@pytest.mark.parametrize("relation", ["a", ":keptIn"])
def test_things_that_share_only_a_class_are_not_linked(linked, relation):
    def side(words):
        lines = [f':{shelf} rdfs:label "{shelf} shelf" .' for shelf in ("north", "attic")]
        for n, word in enumerate(words.split()):
            lines.append(f':x{n} {relation} :{("north", "attic")[n % 2]} ; rdfs:label "{word}" .')
        return lines

    ours = side("plum fig lime kiwi pear date yam kale leek okra bean corn rye oat")
    theirs = side("zinc tin gold jade onyx ruby opal mica talc coal salt sand clay iron")
    assert linked(ours, theirs) == {("north", "north"), ("attic", "attic")}


def test_namesakes_share_one_link(tmp_path):
    for name, count in ("a", 1), ("b", 30):
        terms = "".join(f"[Term]\nid: {name}:{n}\nname: other part\n" for n in range(count))
        (tmp_path / f"{name}.obo").write_text(f"format-version: 1.2\n{terms}")
    links = link(tmp_path / "a.obo", tmp_path / "b.obo")
    assert not links
    assert links.candidates.probabilities.sum() == pytest.approx(1, abs=0.01)
