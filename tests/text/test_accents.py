"""A name typed without its accents is the same name, whichever method reads it."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwright import link
from linkwright.pipeline.registry import METHODS
from linkwright.text.normalise import fold, fold_word

OTHERS = ["Behcet", "Crohn", "Kawasaki", "Marfan", "Turner"]
NO_ENCODER = {"encoder": "none"}
# These compare no spellings: they read a model's pieces or a graph's edges, or want equal names.
EXEMPT = {"sense", "kge", "gcn", "rdgcn", "exact"}
EXEMPT |= {"glossbert", "cross-encoder", "bi-encoder", "blink", "refined"}


def rows(name):
    return [
        {"id": f"e{n}", "name": word, "definition": f"illness number {n}"}
        for n, word in enumerate([name, *OTHERS])
    ]


def tables(name, folder):
    return rows(name), rows("Sjogren")


def graphs(name, folder):
    for side, first in (("a", name), ("b", "Sjogren")):
        lines = [
            f"<http://{side}/e{n}> a <http://www.w3.org/2002/07/owl#Class> ;"
            f' <http://www.w3.org/2000/01/rdf-schema#label> "{word}" ;'
            f" <http://{side}/near> <http://{side}/e{n // 2}> ."
            for n, word in enumerate([first, *OTHERS])
        ]
        (folder / f"{side}.ttl").write_text("\n".join(lines), encoding="utf-8")
    return folder / "a.ttl", folder / "b.ttl"


def text(name, folder):
    (folder / "note.txt").write_text(f"She has {name} now.", encoding="utf-8")
    return folder / "note.txt", rows("Sjogren")


CASES = [
    ("table", tables, {}),
    ("lookup", tables, {}),
    ("string", tables, {}),
    ("classifier", tables, {"known": [("e1", "e1"), ("e2", "e2"), ("e3", "e3")]}),
    ("ontology", graphs, {}),
    ("graph", graphs, {}),
    ("mention", tables, {"task": "el", **NO_ENCODER}),
    ("mention", text, NO_ENCODER),
    ("sense-alignment", tables, {"task": "wsa", **NO_ENCODER}),
    ("first-sense", tables, {"task": "wsd"}),
    ("lesk", tables, {"task": "wsd"}),
]


def test_no_method_is_left_out():
    assert {method for method, _, _ in CASES} | EXEMPT == set(METHODS)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("method", "inputs", "options"), CASES)
def test_accents_change_no_link(method, inputs, options, tmp_path):
    def linked(name):
        links = link(*inputs(name, tmp_path), method=method, **options)
        return {(each.source_id, each.target_id): each.score for each in links}

    # The order in which rows are sampled follows their spelling, which moves a fit a little.
    plain = linked("Sjogren")
    assert any(target.endswith("e0") for _, target in plain)
    assert linked("Sjøgren") == pytest.approx(plain, rel=0.005)
    assert linked("Sjögren") == pytest.approx(plain, rel=0.005)


@given(st.text(st.characters(categories=["L", "M", "Nd"], max_codepoint=0xD7A3)))
def test_a_word_folds_as_a_column_does(word):
    assert fold_word(word) == fold(pl.Series([word]))[0]
