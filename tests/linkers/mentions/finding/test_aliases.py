import random

import pytest

import linkwright
from linkwright import Entity
from linkwright.core.entities import Entities
from linkwright.core.mentions import documents_of
from linkwright.linkers.mentions.finding import scanning
from linkwright.recognition import find_mentions
from linkwright.sources.index import AliasIndex

NAMES = [
    *("Hearing loss", "Sensorineural hearing loss", "Nevus", "Tumor", "Renal hypoplasia"),
    *("Abnormality of the eye", "Palmar pits", "Plantar pits", "Short fingers", "Short toes"),
    *("WAS", "BRCA1", "CP", "Severe", "Café au lait spot", "Cancer, Breast", "The Hague"),
    *("Vitamin A", "C++", "m/s", "東京", "Preauricular tag", "Myotonia", "Myotonic dystrophy"),
]


def index_of(*concepts):
    return AliasIndex.build(Entities.of(Entity(str(n), own) for n, own in enumerate(concepts)))


@pytest.fixture(scope="module")
def index():
    return index_of(*NAMES)


def found(text, index):
    mentions = find_mentions(documents_of({"d": text}), index)
    return [(text[m.context[1] : m.context[2]], m.labels[0]) for m in mentions]


@pytest.mark.parametrize(
    ("surface", "alias"),
    [
        ("naevi", "Nevus"),
        ("TUMOURS", "Tumor"),
        ("eye abnormalities", "Abnormality of the eye"),
        ("abnormal eyes", "Abnormality of the eye"),
        ("breast cancers", "Cancer, Breast"),
        ("myotonic", "Myotonia"),
        ("cafe\u0301-au-lait spots", "Café au lait spot"),
        ("hearing\r\nloss", "Hearing loss"),
        ("pre-auricular tags", "Preauricular tag"),
        ("the Hague", "The Hague"),
        ("vitamin A", "Vitamin A"),
        ("brca1", "BRCA1"),
        *((name, name) for name in ("WAS", "C++", "m/s", "東京")),
    ],
)
def test_a_variant_is_found_at_its_offsets(index, surface, alias):
    assert found(f"👩‍⚕️ Zoe\u0308\r\nsaw {surface} today.", index) == [(surface, alias)]


@pytest.mark.parametrize(
    "text",
    [
        "It was so. Was it?",
        "a severe case",
        "hearing. Loss",
        "hearing\n\nloss",
        "京東",
        "C",
        " ",
        "",
    ],
)
def test_look_alikes_are_no_mentions(index, text):
    assert found(text, index) == []


def test_nested_mentions_follow_the_longer_one_unless_derived(index):
    surfaces = [text for text, _ in found("sensorineural hearing loss; myotonic dystrophy", index)]
    assert surfaces == ["sensorineural hearing loss", "hearing loss", "myotonic dystrophy"]


def test_a_list_shares_its_head_or_its_opening(index):
    assert found("palmar and plantar pits; short fingers or toes", index) == [
        ("palmar and plantar pits", "Palmar pits"),
        ("plantar pits", "Plantar pits"),
        ("short fingers or toes", "Short toes"),
        ("short fingers", "Short fingers"),
    ]


def test_a_short_form_means_what_the_document_says(index):
    text = "Hearing loss (HL) and cerebral palsy (CP). HL, HLA and CP."
    assert found(text, index) == [(name, "Hearing loss") for name in ("Hearing loss", "HL", "HL")]


def test_swaps_are_learnt_from_synonyms():
    pairs = [[f"renal {noun}", f"kidney {noun}"] for noun in ("cyst", "stone", "failure")]
    assert found("kidney atrophy", index_of("renal atrophy")) == []
    assert found("kidney atrophy", index_of("renal atrophy", *pairs))[0][1] == "renal atrophy"


def test_blocks_change_nothing(index, monkeypatch):
    pieces = [*NAMES, "and", "palmar and plantar pits", ".", "we", "saw"]
    text = " ".join(random.Random(0).choices(pieces, k=400))
    whole = found(text, index)
    monkeypatch.setattr(scanning, "_BLOCK", 97)
    assert len(whole) > 200 and found(text, index) == whole


def test_an_added_entry_is_found():
    index = index_of("Tumor")
    assert found("a fever", index) == []
    index.add(Entities.of([Entity("new", "Fever")]))
    assert found("a fever", index) == [("fever", "Fever")]


def test_blank_documents_change_no_link(index):
    text = "word " * 900 + "naevi"
    for texts in ({"d": text}, {"a": "", "d": text, "z": "\n"}):
        links = linkwright.link(documents_of(texts), index)
        assert links.pairs() == [("d:4500-4505", str(NAMES.index("Nevus")))]


@pytest.mark.parametrize(
    ("text", "alias"),
    [
        ("Charcot-Marie-Tooth disease", "Tooth disease"),
        ("the collecting ducts", "Collecting"),
        ("to increase the count", "Increased count"),
    ],
)
def test_an_alias_inside_another_phrase_is_no_mention(text, alias):
    index = index_of(alias)
    assert found(text, index) == []
    assert found(f"with {alias.lower()}.", index) == [(alias.lower(), alias)]


def test_a_whole_alias_beats_an_item_that_overlaps_it():
    index = index_of("Renal hypoplasia", ["Renal malformation", "Malformation of the kidney"])
    assert [
        text for text, _ in found("renal hypoplasia or malformations of the kidney", index)
    ] == [
        "renal hypoplasia",
        "malformations of the kidney",
    ]
