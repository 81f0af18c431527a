"""What is encoded, and that nothing else depends on it."""

from zlib import crc32

import numpy as np
import pytest

from linkwright import Entity, documents_of
from linkwright.core.entities import Entities
from linkwright.encoders import TextEncoder
from linkwright.linkers.mentions import MentionLinker, vectors
from linkwright.matching import RankedMatcher
from linkwright.sources.index import AliasIndex

FILLERS = [Entity(f"F{n}", [f"filler{n}", f"padding{n}"]) for n in range(400)]
KB = Entities.of(
    [Entity("ear", ["Hearing loss", "Deafness"]), Entity("eye", ["Cataract"]), *FILLERS]
)


class Recording:
    """Random vectors that lie near 20 of their 256 dimensions."""

    def __init__(self):
        self.seen = set()

    def encode(self, texts):
        self.seen.update(texts)
        rows = [np.random.default_rng(crc32(text.encode())).normal(size=256) for text in texts]
        return np.array(rows) * np.where(np.arange(256) % 13, 0.01, 1)


def terms(*names):
    return [Entity(name, [name]) for name in names]


def test_plain_text_never_encodes_the_whole_target():
    encoder = Recording()
    links = MentionLinker(encoder=encoder).link(documents_of({"a": "Deafness, cataracts."}), KB)
    assert [target for _, target in links.pairs()] == ["ear", "eye"]
    assert not any(text.startswith("padding") for text in encoder.seen)


def test_only_a_doubtful_mention_is_encoded_and_sought_by_meaning():
    encoder = Recording()
    linker = MentionLinker(encoder=encoder)
    assert linker.link(terms("loss of hearing"), KB).pairs() == [("loss of hearing", "ear")]
    assert not encoder.seen & {"loss of hearing", "padding7"}
    linker.link(terms("poor hearing"), KB)
    assert {"poor hearing", "padding7"} <= encoder.seen


@pytest.mark.parametrize("source", [terms("cataracts"), documents_of({"a": "No deafness."})])
def test_links_owe_nothing_to_what_was_encoded_before(source):
    encoder = Recording()
    linker = MentionLinker(encoder=encoder)
    first = linker.link(source, KB).to_frame()
    linker.link(terms("poor hearing"), KB)
    assert first.height == 1
    assert linker.link(source, KB).to_frame().equals(first)
    assert linker.link(source, AliasIndex.build(KB, encoder)).to_frame().equals(first)


def test_a_search_in_fewer_dimensions_finds_the_nearest_live_aliases(monkeypatch):
    monkeypatch.setattr(vectors, "_FEWEST_SKETCHED", 100)
    encoder = Recording()
    index = AliasIndex.build(FILLERS[:300], encoder)
    index.update(add=FILLERS[300:], remove=["F1"])
    queries = vectors.unit_vectors(encoder, ["filler1", "filler350", "padding2"])
    store = vectors.AliasVectors(index, encoder)
    assert store.nearest(queries, 3)[1].tolist() == index.meaning_like(queries, 3)[1].tolist()
    assert (
        store.nearest(queries, 3, roughly=True)[1].tolist() == store.nearest(queries, 3)[1].tolist()
    )
    assert store._sketch[2].shape == (798, 128)


def test_eight_bits_serve_only_the_decisions_among_many_aliases(monkeypatch):
    def chance(**options):
        linker = MentionLinker(encoder=encoder, **options)
        links = linker.link(terms("poor hearing"), small).candidates
        return links.target.ids[links.targets[0]], links.probabilities[0]

    encoder, small = TextEncoder(), KB[:20]
    exact, ranked = chance(), chance(matcher=RankedMatcher())
    monkeypatch.setattr(vectors.AliasVectors, "_is_large", True)
    assert chance(matcher=RankedMatcher()) == ranked
    assert exact != chance() == ("ear", pytest.approx(exact[1], abs=0.03))
