"""Given spans and lists of terms against vocabularies of any kind and language."""

import json
import logging

import numpy as np
import pytest

import linkwright
from linkwright import Entity, LinkwrightError, LinkwrightWarning, MentionLinker, read_entities
from linkwright.linkers.mentions import languages
from linkwright.linkers.mentions.evidence.abbreviations import definitions
from linkwright.linkers.mentions.evidence.doublets import said_once
from linkwright.pipeline.tasks import choose_task

JOBS = "id,name,synonyms\nj:1,baker,bread maker|pastry cook\nj:2,nurse,ward sister\nj:3,pilot,\n"


def ask(written, *names):
    mention = Entity("m", [written], context=(f"We saw {written} there.", 7, 7 + len(written)))
    links = linkwright.link([mention], [Entity(name, [name]) for name in names], encoder="none")
    return [each.target_id for each in links]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("hypokalemia", "hyperkalemia"),
        ("non-toxic goitre", "toxic goitre"),
        ("left heart failure", "right heart failure"),
        ("glycogen storage disease type III", "glycogen storage disease type 4"),
        ("vitamin D deficiency", "vitamin K deficiency"),
    ],
)
def test_no_link_to_an_opposite_or_another_type(written, name):
    assert ask(written, name) == []
    assert ask(written, name, f"{written}s") == [f"{written}s"]


@pytest.mark.parametrize(
    ("written", "name"),
    [("Dutch", "Netherlands"), ("Nigerian", "Nigeria"), ("interferon-β", "interferon beta")],
)
def test_a_given_span_in_another_form(written, name):
    assert ask(written, name, "Niger", "Duchy", "interferon alpha") == [name]


def test_a_pair_of_short_forms():
    found = definitions("Both red blood cells and platelets (r/p) fell.")
    assert found == {"r": "red blood cells", "p": "platelets"}


@pytest.mark.parametrize(
    ("text", "once"),
    [
        ("Kaufmann/Kauffrau im Handel", "Kaufmann im Handel"),
        ("Directeur/Directrice de banque", "Directeur de banque"),
        ("Lehrer*in", "Lehrer"),
        ("cleft lip/palate", "cleft lip/palate"),
        ("hypoplasia/hypotonia", "hypoplasia/hypotonia"),
    ],
)
def test_a_title_in_two_genders_is_read_once(text, once):
    assert said_once(text) == once


def test_a_list_of_terms_is_mapped_without_a_flag(cli, tmp_path):
    terms, jobs, output = (tmp_path / name for name in ("terms.csv", "jobs.csv", "o.sssom.tsv"))
    terms.write_text("id,title\nt:1,Bread Makers\nt:2,Ward Sisters\nt:3,Quantum\n")
    jobs.write_text(JOBS)
    assert "method mention" in cli("link", terms, jobs, "--encoder=none", "-o", output).err
    pairs = linkwright.read_links(output).select("source_id", "target_id").rows()
    assert pairs == [("t:1", "j:1"), ("t:2", "j:2")]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ([{"name": "baker"}], [{"name": "baker"}]),
        ([{"name": "baker", "town": "Ely"}], [{"name": "baker", "aliases": "cook", "town": "Ely"}]),
        (
            [{"name": name} for name in ("Acme Ltd", "Borel GmbH", "Cato Inc")],
            [{"name": name, "aliases": "A"} for name in ("Acme Ltd", "Borel GmbH", "Cato Inc")],
        ),
    ],
)
def test_other_tables_stay_tables(source, target):
    assert choose_task(read_entities(source), read_entities(target)) == "ea"


class Recording:
    def __init__(self):
        self.texts = []

    def encode(self, texts):
        self.texts += texts
        return np.ones((len(texts), 2))


GERMAN = [Entity("1", ["Die Lehrerin einer kleinen Schule am Fluss"])]
ENGLISH = [Entity("1", ["The teacher of a small school by the river"])]


@pytest.mark.parametrize(
    ("source", "target", "foreign"),
    [(GERMAN, ENGLISH, True), (ENGLISH, GERMAN, True), (ENGLISH, ENGLISH, False)],
)
def test_either_side_may_call_for_the_multilingual_encoder(source, target, foreign, monkeypatch):
    english, multilingual = Recording(), Recording()
    monkeypatch.setattr(languages, "TextEncoder", lambda: english)
    monkeypatch.setattr(languages, "multilingual_encoder", lambda _: multilingual)
    MentionLinker().link(source, target)
    assert (bool(multilingual.texts), bool(english.texts)) == (foreign, not foreign)


def test_without_the_multilingual_encoder_the_english_one_serves(monkeypatch, caplog):
    def refuse(name):
        raise LinkwrightError(f"cannot download {name}")

    english = Recording()
    monkeypatch.setattr(languages, "TextEncoder", lambda: english)
    monkeypatch.setattr("linkwright.encoders.text.find_model", refuse)
    with caplog.at_level(logging.INFO), pytest.warns(LinkwrightWarning, match="English encoder"):
        assert MentionLinker().link(GERMAN, GERMAN).pairs() == [("1", "1")]
    assert english.texts and " MB" in caplog.text


def test_a_model_of_format_1_keeps_its_weights(root, tmp_path):
    manifest = json.loads((root / "tests/released/0.1/mention-model/manifest.json").read_text())
    manifest["weights"]["taught_exact"] = 9.5
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    MentionLinker.load(tmp_path).save(tmp_path / "again")
    again = json.loads((tmp_path / "again/manifest.json").read_text())
    assert (again["weights"]["learnt_exact"], again["aliases"]) == (9.5, manifest["aliases"])
