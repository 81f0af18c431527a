import os
import shutil
import sys
import tarfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from linkwright.blocking import ExactMatch
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import InputError, LinkwrightError, MissingExtraError
from linkwright.sources.wordnet import (
    WnEntitySource,
    loading,
    sensekey_to_synset_id,
    synset_id_to_sensekey,
)
from linkwright.sources.wordnet.finding import is_wordnet

BANKS = ["bank%1:17:01::", "bank%1:14:00::", "bank%2:40:00::"]


def ids(senses):
    return [sense.id for sense in senses]


@pytest.fixture
def copy(tiny_wordnet_folder, tmp_path):
    return Path(shutil.copytree(tiny_wordnet_folder, tmp_path / "WordNet-3.0" / "dict"))


@pytest.fixture
def installed(tiny_wordnet_folder, tmp_path, monkeypatch):
    import wn

    monkeypatch.setattr(wn.config, "_data_directory", tmp_path)
    monkeypatch.setattr(wn.config, "_dbpath", tmp_path / "wn.db")
    assert wn.config.database_path.parent == tmp_path
    wn.add(f"{tiny_wordnet_folder}.xml", progress_handler=None)
    return wn


@pytest.fixture(params=["folder", "crlf", "no index.sense", "xztar", "zip", "lmf", "wn"])
def tiny(request, copy, tiny_wordnet_folder, tmp_path):
    """One wordnet, in each form that it may come in."""
    source = copy.parent
    if request.param == "crlf":
        for file in copy.iterdir():
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    elif request.param == "no index.sense":
        (copy / "index.sense").unlink()
    elif request.param in ("xztar", "zip"):
        source = shutil.make_archive(tmp_path / "packed", request.param, copy.parent)
    elif request.param == "lmf":
        source = f"{tiny_wordnet_folder}.xml"
    elif request.param == "wn":
        request.getfixturevalue("installed")
        source = "tiny:1"
    assert is_wordnet(source)
    return WnEntitySource(source)


def test_every_form_gives_the_same_wordnet(tiny):
    assert ids(tiny.search("bank")) == BANKS
    assert ids(tiny.search("bank", 2)) == ids(tiny.senses("bank", "NOUN")) == BANKS[:2]
    assert tiny.search("unheard of") == tiny.senses("bank", "r") == []
    lender = tiny.get(BANKS[1])
    assert lender.description == "a firm that keeps and lends money"
    assert {
        "pos": "n",
        "sense_number": 2,
        "count": 20,
        "examples": ["a loan from the bank"],
        "gloss": 'a firm that keeps and lends money; "a loan from the bank"',
    }.items() <= lender.properties.items()
    assert tiny.get("riverside%1:17:00::").labels == ["riverside", "bank"]
    assert tiny.get("handy%5:00:00:capable:00").labels == ["handy"]
    assert [(name, e.id) for name, e in tiny.neighbours(BANKS[1])] == [
        ("hypernym", "firm%1:14:00::")
    ]
    assert tiny.base_forms("Caught") == [("catch", "v")]
    assert tiny.base_forms("banks") == [("bank", "n"), ("bank", "v")]
    assert tiny.base_forms("pointed out", "v") == [("point_out", "v")]
    assert len(tiny.lemmas()) == 16
    assert tiny.get("bank%1:99:00::") is tiny.get("bank") is None


def test_friday_finds_friday_and_point_out_finds_point_out(tiny_wordnet):
    assert tiny_wordnet.search("friday")[0].labels[0] == "Friday"
    assert tiny_wordnet.search("point_out")[0].labels[0] == "point out"
    mentions = Entities.of([Entity("1", ["friday"]), Entity("2", ["point_out"])])
    found = ExactMatch().candidates(mentions, tiny_wordnet)
    assert found.target.ids == ["friday%1:28:00::", "point_out%2:32:01::"]


@pytest.mark.parametrize(
    "key", ["able%3:00:00:capable:00", "able%5:00:00:capable(a):00", "Able(a)%3:00:00:capable:00"]
)
def test_an_adjective_key_resolves_to_its_satellite_and_back(tiny_wordnet, key):
    synset = sensekey_to_synset_id(key, tiny_wordnet)
    for spelling in synset, synset.replace("-a", "-s"):
        assert synset_id_to_sensekey(spelling, "able", tiny_wordnet) == "able%5:00:00:capable:00"
    assert tiny_wordnet.get("capable%5:00:00::").id == "capable%3:00:00::"


def test_converting_keys_and_synsets(wordnet):
    assert sensekey_to_synset_id("dog%1:05:00::", wordnet) == "02084071-n"
    assert synset_id_to_sensekey("02084071-n", wordnet=wordnet) == "dog%1:05:00::"
    assert (
        synset_id_to_sensekey("wn:02084071n", "Domestic dog", wordnet) == "domestic_dog%1:05:00::"
    )
    assert synset_id_to_sensekey("02084071-n", "cat", wordnet) is None
    assert sensekey_to_synset_id("dog%1:99:00::", wordnet) is None


def test_debians_build_without_a_sense_index_has_princetons_keys(wordnet, shared, tmp_path):
    assert (wordnet.tables.senses.height, wordnet.tables.synsets.height) == (206_941, 117_659)
    with tarfile.open(shared / "wsd/wordnet-3.0/wordnet-3.0-debian.tar.xz") as tar:
        for member in tar:
            if member.isfile() and (name := Path(member.name).name) != "index.sense":
                (tmp_path / name).write_bytes(tar.extractfile(member).read())
    debian = loading.read_database(tmp_path)
    columns = "key", "lemma", "pos", "number"
    assert debian.senses.select(columns).equals(wordnet.tables.senses.select(columns))
    moved = debian.synsets.join(wordnet.tables.synsets, on="id", how="anti")
    assert moved.filter(pl.col("id").str.ends_with("v")).height > 9000


@pytest.mark.parametrize(
    ("word", "pos", "bases"),
    [
        ("axes", "n", ["ax", "axis"]),
        ("boss", "n", ["boss"]),
        ("boxesful", "n", ["boxful"]),
        ("attorneys general", "n", ["attorney_general"]),
        ("took place", "v", ["take_place"]),
        ("better", "a", ["better", "good", "well"]),
        ("nicest", "a", ["nice"]),
    ],
)
def test_base_forms(wordnet, word, pos, bases):
    assert wordnet.base_forms(word, pos) == [(base, pos) for base in bases]


def test_a_relation_between_words_is_not_their_synonyms(wordnet):
    def antonyms(key):
        return [sense.labels[0] for name, sense in wordnet.neighbours(key) if name == "antonym"]

    assert antonyms("large%3:00:00::") == ["small"]
    assert antonyms("big%3:00:01::") == ["little"]


def test_the_cache_is_used_renewed_and_not_needed(copy, tmp_path, monkeypatch):
    reads, read = [], loading.read_database
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(loading, "_CACHED_FROM_BYTES", 0)
    monkeypatch.setattr(loading, "read_database", lambda path: reads.append(path) or read(path))
    assert WnEntitySource(copy).search("bank") == WnEntitySource(copy).search("bank")
    assert len(reads) == 1
    next((tmp_path / "cache").rglob("senses.parquet")).write_bytes(b"cut short")
    assert ids(WnEntitySource(copy).search("bank")) == BANKS
    nouns = copy / "data.noun"
    nouns.write_text(nouns.read_text().replace("Thursday", "the fifth day"))
    assert WnEntitySource(copy).search("fri")[0].description == "the day after the fifth day"
    monkeypatch.setenv("LINKWRIGHT_CACHE", os.fspath(nouns))
    assert ids(WnEntitySource(copy).search("bank")) == BANKS


def test_a_wn_object_and_a_lexicon_by_name(installed):
    for source in WnEntitySource(installed.Wordnet("tiny:1")), WnEntitySource(lexicon="tiny"):
        assert ids(source.search("bank")) == BANKS
    with pytest.raises(LinkwrightError, match="wn download absent:2"):
        WnEntitySource("absent:2")


def test_the_command_takes_a_lexicon_by_name_and_says_it(installed, cli, root):
    finished = cli("link", root / "examples/data/essay.txt", "tiny:1", "--method", "first-sense")
    assert "to tiny:1, method first-sense" in finished.err
    assert BANKS[0] in finished.out


def test_without_the_wn_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "wn", None)
    with pytest.raises(MissingExtraError, match="'wn' extra"):
        WnEntitySource("oewn:2021")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("data.verb", "00000000 40 v 01 bank\n", r"data.verb, line 1: not a line"),
        ("index.sense", "\nbank 1\n", r"index.sense, line 2: not a line"),
        ("index.sense", "bank%1:14:00:: 00000007 1 0\n", "of one build"),
        ("data.adv", "", r"data.adv: quickly%4:02:00:: points to"),
    ],
)
def test_damaged_files_are_named(copy, name, text, message):
    (copy / name).write_text(text)
    with pytest.raises(InputError, match=message):
        WnEntitySource(copy)


def test_what_is_not_a_wordnet(tmp_path, root):
    (tmp_path / "cut.tar.gz").write_bytes(b"\x1f\x8b")
    for name, message in ("", "no data.noun"), ("cut.tar.gz", "damaged"), ("no", "no such file"):
        with pytest.raises(InputError, match=message):
            WnEntitySource(tmp_path / name)
    data = root / "examples/data"
    assert not any(map(is_wordnet, [tmp_path, data / "shop.csv", data / "words.data.xml", [], 3]))


def test_a_language_chooses_among_lexicons(installed, tiny_wordnet_folder, tmp_path):
    for source in "tiny:1", tiny_wordnet_folder:
        assert WnEntitySource(source, lang="en").search("bank")
        with pytest.raises(LinkwrightError, match="lang='fr'"):
            WnEntitySource(source, lang="fr")
    lexicons = [
        f'<Lexicon id="{code}" language="{code}"><LexicalEntry id="{code}-e">'
        f'<Lemma writtenForm="gift" partOfSpeech="n"/><Sense id="{code}-s" synset="{code}-y"/>'
        f'</LexicalEntry><Synset id="{code}-y"/></Lexicon>'
        for code in ("en-GB", "de")
    ]
    (both := tmp_path / "both.xml").write_text(
        f"<LexicalResource>{''.join(lexicons)}</LexicalResource>"
    )
    found = {lang: ids(WnEntitySource(both, lang=lang).search("gift")) for lang in ("en", "de")}
    assert found == {"en": ["en-GB-s"], "de": ["de-s"]}
    with pytest.raises(LinkwrightError, match=r"en-GB \(en-GB\), de \(de\)"):
        WnEntitySource(both, lang="fr")


def test_senses_taken_by_column_are_those_that_are_looked_up(tiny_wordnet):
    lemmas = list(tiny_wordnet.lemmas())
    rows = np.array([row for lemma in lemmas for row in tiny_wordnet.rows(lemma)])
    senses = [sense for lemma in lemmas for sense in tiny_wordnet.senses(lemma)]
    taken, expected = tiny_wordnet.take(rows), Entities.of(senses)
    assert taken.table.drop("label_languages").equals(expected.table.drop("label_languages"))
    assert taken.properties.equals(expected.properties)
    assert (list(taken), taken[3], list(taken[2:4])) == (senses, senses[3], senses[2:4])
