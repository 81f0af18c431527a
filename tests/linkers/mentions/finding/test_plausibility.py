"""Which spans of a plain text are linked, by default and under the controls."""

import polars as pl
import pytest

import linkwright
from linkwright import Entity, documents_of

PLACES = ["Jersey", "Chile", "Georgia", "Mexico", "Norway", "Italy", "South Africa", "Wilson"]


def links_of(text, names, **options):
    concepts = [name if isinstance(name, Entity) else Entity(name, [name]) for name in names]
    return linkwright.link(documents_of({"d": text}), concepts, encoder="none", **options)


def linked(text, names, **options):
    rows = links_of(text, names, **options).to_frame().to_dicts()
    return {row["mention"]: row["target_id"] for row in rows}


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("NF-κB", "NF-kappaB"),
        ("TGFβ", "TGF-beta"),
        ("alpha-synuclein", "α-synuclein"),
        ("CD4", "CD-4"),
        ("HER-2", "HER2"),
        ("IL6 receptors", "IL-6 receptor"),
        ("corneal", "cornea"),
        ("Ventricular", "ventricle"),
        ("Norwegian", "Norway"),
        ("Italians", "Italy"),
        ("South African", "South Africa"),
        ("hand", "hand"),
        ("dogs", "dog"),
    ],
)
def test_a_name_is_found_in_its_usual_forms(written, name):
    assert linked(f"We saw the {written} there.", [name]) == {written: name}


def test_a_noun_that_opens_many_names_is_found():
    names = ["brain", *(f"brain {part}" for part in ("stem", "wave", "scan", "cell"))]
    assert linked("The brain was small.", names) == {"brain": "brain"}


def test_a_possessive_is_left_out_unless_the_name_has_it():
    names = ["Norway", "Sainsbury's"]
    assert linked("Norway’s fish is at Sainsbury's.", names) == {name: name for name in names}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("He wore a jersey to dinner.", PLACES),
        ("They drove to New Mexico.", PLACES),
        ("Harold Wilson spoke.", PLACES),
        ("We met Mr. Wilson there.", PLACES),
        ("THE CAT SAT ON THE MAT ALL DAY", ["CAT", "MAT", "heart failure"]),
        ("It is a normal signal.", ["norm", "sign"]),
        ("We stop at 1 today.", ["AT1"]),
        ("The skin graft took.", ["grafted skin"]),
        ("Hair: thin\nSkin: dry", ["thin skin"]),
        ("hair: thin\nskin: dry", ["thin skin"]),
        ("Hair: thin  Skin: dry", ["thin skin"]),
        ("thin\tskin", ["thin skin"]),
    ],
)
def test_other_words_are_not_linked(text, names):
    assert linked(text, names) == {}


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("we flew to jersey and back", "jersey"),
        ("She flew to Jersey in May.", "Jersey"),
        ("Floods Strike Mexico Again", "Mexico"),
        ("In Chile it rained.", "Chile"),
    ],
)
def test_a_place_is_found_where_its_case_says_nothing_against_it(text, written):
    assert linked(text, PLACES) == {written: written.title()}


def test_a_capitalised_term_is_found_in_small_letters():
    assert linked("She has a rash and a fever.", ["Rash", "Fever"]).keys() == {"rash", "fever"}


def test_a_wrapped_line_parts_no_mention():
    text = "History: she was seen in the clinic because of her thin\nskin and was sent home."
    assert linked(text, ["thin skin"]) == {"thin\nskin": "thin skin"}


def test_an_explanation_names_the_doubt():
    links = links_of("They drove to Hotel Georgia.", PLACES)
    (piece,) = (each for each in links.explain("d:20-27").evidence if each.name == "is a mention")
    assert piece.amount < 0 and "part of a longer name" in piece.detail


def test_namesakes_share_a_found_span():
    alone = links_of("We saw a stye.", [Entity("a", ["stye"])])
    both = links_of("We saw a stye.", [Entity(id_, ["stye"]) for id_ in "ab"], match="ranked")
    halves = [alone[0].probability / 2] * 2
    assert [each.probability for each in both] == pytest.approx(halves, abs=0.01)


def test_a_short_form_stands_in_a_longer_name():
    text = "We grew neural stem (NS) cells. The NS cells divided."
    assert linked(text, ["neural stem cell"])["NS cells"] == "neural stem cell"


def test_a_very_general_concept_is_less_likely():
    kinds = [f"k{number} stone" for number in range(300)]
    table = pl.DataFrame({"id": ["stone", "opal", *kinds], "parents": [None] + ["stone"] * 301})
    table = table.with_columns(name="id")
    links = linkwright.link(documents_of({"d": "A stone, an opal."}), table, encoder="none")
    assert [each.target_id for each in links] == ["opal"]


def test_a_name_beats_a_loose_synonym_in_a_file_and_in_its_index(tmp_path):
    terms = {"1": ("nerve fibre", ""), "2": ("nerve", 'synonym: "nerve fibres" RELATED []')}
    terms["3"] = "tag sequence", 'synonym: "label" BROAD []'
    stanzas = (f"[Term]\nid: X:{n}\nname: {name}\n{more}\n" for n, (name, more) in terms.items())
    (path := tmp_path / "a.obo").write_text("\n".join(stanzas))
    text = documents_of({"d": "Read the label. It has nerve fibres."})
    for target in path, linkwright.AliasIndex.build(path, folder=tmp_path / "index"):
        links = linkwright.link(text, target, encoder="none", longest_only=True)
        assert [each.target_id for each in links] == ["X:1"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Die Bäume und die Häuser stehen an den Flüssen.", "Baum Haus Fluss"),
        ("Les chevaux et les oiseaux regardent les journaux.", "cheval oiseau journal"),
        ("Мы говорили о врачах и учителях в городе.", "врач учитель"),
    ],
)
def test_inflections_of_other_languages(text, names):
    assert sorted(linked(text, names.split()).values()) == sorted(names.split())


@pytest.mark.parametrize(
    ("options", "gone"),
    [
        ({}, set()),
        ({"min_length": 4}, {"leg"}),
        ({"skip_words": ["Cyst"]}, {"cysts"}),
        ({"skip_words": "hearing loss"}, {"hearing loss"}),
        ({"longest_only": True}, {"hearing loss"}),
    ],
)
def test_controls(options, gone):
    names = ["leg", "cyst", "hearing loss", "mixed hearing loss"]
    found = linked("Her leg has cysts. She has mixed hearing loss.", names, **options)
    assert found.keys() == {"leg", "cysts", *names[2:]} - gone


def test_controls_on_the_command_line(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Her leg has cysts. She has mixed hearing loss.")
    (tmp_path / "b.csv").write_text("id,name\n1,leg\n2,cyst\n3,hearing loss\n4,mixed hearing loss")
    flags = "--encoder=none", "--min-length=4", "--skip-word=cyst", "--longest-only"
    lines = cli("link", tmp_path / "a.txt", tmp_path / "b.csv", *flags).out.splitlines()
    assert [line.split("\t")[1] for line in lines[1:]] == ["4"]
