import numpy as np
import polars as pl

import linkwright
from linkwright import documents_of
from linkwright.sources.index import AliasIndex

PARENTS = {
    "colitis": "disease",
    "ulcerative colitis": "colitis",
    "neuroma": "disease",
    "schwannoma": "disease",
    "acoustic neuroma": "schwannoma",
    "disease": "disease",
    "severity": None,
    **dict.fromkeys(("mild", "severe", "intense"), "severity"),
}
TABLE = pl.DataFrame({"id": list(PARENTS), "name": list(PARENTS), "parents": PARENTS.values()})


def linked(text, target=TABLE, encoder="none"):
    links = linkwright.link(documents_of({"d": text}), target, encoder=encoder)
    return sorted(concept for _, concept in links.pairs())


def test_a_nested_word_counts_only_above_the_longer_mention():
    text = "ulcerative colitis, acoustic neuroma"
    expected = ["acoustic neuroma", "colitis", "ulcerative colitis"]
    assert linked(text) == linked(text, AliasIndex.build(TABLE)) == expected
    assert "neuroma" in linked(text, TABLE.drop("parents"))
    assert linked("a neuroma") == ["neuroma"]


def test_an_index_keeps_an_ontologys_hierarchy(tmp_path):
    ids = {name: f"X:{number}" for number, name in enumerate(PARENTS)}
    terms = (
        f"\n[Term]\nid: {ids[name]}\nname: {name}\n" + (f"is_a: {ids[up]}\n" if up else "")
        for name, up in (PARENTS | {"disease": None}).items()
    )
    (tmp_path / "a.obo").write_text("format-version: 1.2\n" + "".join(terms))
    index = AliasIndex.build(tmp_path / "a.obo", folder=tmp_path / "index")
    assert linked("acoustic neuroma", index) == [ids["acoustic neuroma"]]


def test_an_attribute_is_no_mention_alone():
    assert linked("its severity") == []
    assert linked("its severity", TABLE.drop("parents")) == ["severity"]


def test_context_cannot_move_a_mention_from_the_alias_that_found_it():
    class Ulcers:
        def encode(self, texts):
            return np.array([[1.0, 0.0] if "ulcer" in t or "col" in t else [0, 1] for t in texts])

    table = pl.DataFrame(
        {
            "id": ["broad", "narrow"],
            "name": ["colitis", "ulcerative colitis"],
            "description": ["inflamed bowel", "with ulcers"],
        }
    )
    assert linked("ulcers, as in ulcerative colitis", table, Ulcers()) == ["broad", "narrow"]
