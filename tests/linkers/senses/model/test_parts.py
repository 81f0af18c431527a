from dataclasses import replace

import numpy as np
import pytest

from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.encoders import TextEncoder
from linkwright.linkers.senses.model import passages, stored, terms
from linkwright.linkers.senses.model.heads import Head
from linkwright.linkers.senses.model.profiles import read_profiles
from linkwright.linkers.senses.model.reading import Reader
from linkwright.linkers.senses.model.shortlist import Shortlist


def test_a_reading_from_the_cache_is_the_one_that_was_made(monkeypatch):
    reader = Reader(TextEncoder(), (4, 6))
    spans = [("the river bank", 10, 14), ("the river bank", 4, 9), ("the river bank", 10, 14)]
    made = reader.read(spans, keep=False)
    word = reader.encoder.encode_spans(["the river bank"], [(0, 10, 14)], layers=[4])
    assert made[0, : reader.width] == pytest.approx(word[0], abs=1e-3)
    kept = reader.read(spans, keep=True)
    assert kept == pytest.approx(made, abs=1e-3)
    monkeypatch.setattr(reader, "_encode", None)
    assert np.array_equal(reader.read(spans, keep=True), kept)


def test_batches_hold_whole_documents_of_bounded_size(monkeypatch):
    monkeypatch.setattr(passages, "_MENTIONS_PER_DOCUMENT", 4)
    monkeypatch.setattr(passages, "_MENTIONS_PER_BATCH", 3)
    names = "abcabcaccccc"
    mentions = Entities.of(
        Entity(str(n), ["x"], None, ("x" * 20, n, n + 1), {"document": name})
        for n, name in enumerate(names)
    )
    found = [(r.tolist(), d.tolist()) for r, d in passages.batches(mentions, np.arange(12))]
    assert found == [
        ([0, 3, 6], [0, 0, 0]),
        ([1, 4, 2, 5, 7, 8], [0, 0, 1, 1, 1, 1]),
        ([9, 10, 11], [0, 0, 0]),
    ]


def test_agreement_against_a_loop():
    random = np.random.default_rng(0)
    words, senses = np.repeat(np.arange(6), 3), np.tile(np.arange(3), 6)
    documents = np.array([0, 0, 0, 1, 1, 2])
    blank = np.zeros(18, int)
    pairs = terms.Pairs(words, senses, blank, blank, senses + 1, documents, blank[:6], blank[:6])
    vectors = random.normal(size=(6, 5))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    chances = random.dirichlet(np.ones(3), 6)
    found = terms.agreement_features(pairs, vectors, np.log(chances).ravel() + words)["agreement"]
    for row, word, sense in zip(found, words, senses, strict=True):
        others = [n for n in range(6) if n != word and documents[n] == documents[word]]
        votes = chances[others, sense] / (len(others) + 1)
        expected = votes.sum(), votes @ vectors[others] @ vectors[word]
        assert row[:2] == pytest.approx(expected, abs=1e-5)


def test_a_gloss_is_encoded_once_for_synonyms_that_come_later(tmp_path, monkeypatch):
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(tmp_path))
    reader = Reader(TextEncoder(), (4, 6))
    shore = Entity("shore", ["shore", "sea coast"], "land by the sea")
    coast = Entity("coast", ["sea coast", "shore"], "land by the sea")
    expected = reader.read([("sea coast, shore: land by the sea", 0, 9)], keep=False)
    read_profiles([shore], reader, lambda key: [])
    monkeypatch.setattr(reader, "_encode", None)
    found = read_profiles([coast], reader, lambda key: []).glosses
    assert found == pytest.approx(expected, abs=1e-3)


def test_the_senses_that_are_read_share_the_chance_that_the_glance_gave_them():
    blank = np.zeros(4, int)
    pairs = terms.Pairs(blank, np.arange(4), blank, blank, blank + 1, *[blank[:1]] * 3)
    glance = np.log([0.6, 0.01, 0.38, 0.01])
    shortlist = Shortlist.of(pairs, {"prior": glance}, glance)
    assert shortlist.read.tolist() == [True, False, True, False]
    found, scores = shortlist.merged({"prior": np.zeros(4), "gloss": np.log([1, 1000, 6, 1])})
    assert np.exp(scores) == pytest.approx([0.14, 0.01, 0.84, 0.01])
    assert found["gloss"] == pytest.approx(np.log(6) * np.array([-0.5, 0, 0.5, 0]))


def test_stored_weights_come_back_within_half_a_step(tmp_path):
    random = np.random.default_rng(0)
    arrays = {name: random.uniform(-1, 1, (9, 8)) for name in ("use_vectors", "words_direct")}
    model = replace(stored.load_model("fast"), heads={"": Head(arrays)})
    stored.save_models(tmp_path, {"fast": model})
    loaded = stored.load_model("fast", tmp_path)
    assert loaded.glance == model.glance != {}
    found = dict(loaded.heads[""].arrays)
    found["use_vectors"] = found["use_vectors"] * found["use_vectors_scale"]
    for name, levels in ("use_vectors", 6), ("words_direct", 31):
        assert found[name] == pytest.approx(arrays[name], abs=0.5 / levels)
    stored.save_models(tmp_path, {"fast": loaded})
    again = stored.load_model("fast", tmp_path).heads[""].arrays
    assert np.array_equal(again["use_vectors"], loaded.heads[""].arrays["use_vectors"])
