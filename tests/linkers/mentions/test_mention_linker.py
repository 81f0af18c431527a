import json

import numpy as np
import pytest

from linkwright import Entity
from linkwright.blocking import ExactMatch
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.linkers.mentions import MentionLinker
from linkwright.pipeline.registry import load_linker
from linkwright.sources.index import AliasIndex
from linkwright.train.api import train

KB = Entities.of(
    [
        Entity("breast", ["Breast Neoplasms", "Breast Cancer"], properties={"alt_ids": ["old"]}),
        Entity("ovary", ["Ovarian Neoplasms", "Ovarian Cancer"]),
        Entity("angelman", ["Angelman Syndrome"]),
        Entity("spine", ["Ankylosing Spondylitis", "AS"]),
        Entity("planet", ["Mercury"], "the planet whose orbit is nearest the sun"),
        Entity("metal", ["Mercury"], "a toxic liquid metal"),
    ]
)


def mention(id_, text, surface):
    start = text.rindex(surface)
    return Entity(id_, [surface], context=(text, start, start + len(surface)))


MENTIONS = [
    mention("short", "Angelman syndrome (AS) is rare. " + "So. " * 900 + "AS persists.", "AS"),
    mention("plain", "AS stiffens the back.", "AS"),
    mention("both", "Risk of breast and ovarian cancer.", "breast and ovarian cancer"),
    mention("sky", "The orbit of Mercury round the sun.", "Mercury"),
    mention("lab", "Spilt mercury is a toxic liquid.", "mercury"),
    mention("nil", "A mammary lump.", "mammary lump"),
    Entity("blank", [" "]),
]
EXPECTED = {
    ("short", "angelman"),
    ("plain", "spine"),
    ("both", "breast"),
    ("both", "ovary"),
    ("sky", "planet"),
    ("lab", "metal"),
}


@pytest.fixture(scope="module")
def linker():
    return MentionLinker(encoder="none")


def test_abbreviations_composites_context_and_nil(linker):
    links = linker.link(MENTIONS, KB)
    assert set(links.pairs()) == EXPECTED
    assert set(links.unmatched) == {"nil", "blank"}


def test_batches_order_and_an_index_change_nothing(linker):
    whole = linker.link(MENTIONS, KB).to_frame()
    index = AliasIndex.build(KB[::-1])
    parts = [linker.link(part, index).to_frame() for part in (MENTIONS[:3], MENTIONS[3:])]
    assert parts[0].vstack(parts[1]).equals(whole)


def test_terms_sum_to_the_score(linker):
    links = linker.link(MENTIONS, KB)
    for source_id, targets in links.rankings():
        for why in (links.explain(source_id, target_id) for target_id in targets):
            assert np.isclose(sum(piece.amount for piece in why.evidence), why.score, atol=1e-4)
    details = {piece.name: piece.detail for piece in links.explain("short").evidence}
    assert details["alias"] == '"Angelman syndrome" vs "Angelman Syndrome"'


def test_a_blocker_limits_the_candidates(linker):
    links = linker.link(MENTIONS, KB, blocking=ExactMatch())
    assert {("sky", "planet"), ("lab", "metal")} <= set(links.pairs())
    assert dict(links.rankings())["both"] == []


def test_nothing_to_link(linker):
    assert linker.link(MENTIONS[-1:], KB).pairs() == []


def test_known_links_teach_for_one_call(linker):
    mentions = [*MENTIONS, mention("again", "Another mammary lump.", "mammary lump")]
    taught = linker.link(mentions, KB, known=[("nil", "old")]).pairs()
    assert {("nil", "breast"), ("again", "breast")} <= set(taught)
    assert "again" in linker.link(mentions, KB).unmatched


def test_train_stores_a_model_that_is_checked_on_loading(tmp_path):
    known = [*sorted(EXPECTED), ("nil", "breast")]
    trained = train(MENTIONS, KB, known, tmp_path, encoder="none")
    assert trained.link([mention("m", "Mammary lumps.", "Mammary lumps")], KB).pairs() == [
        ("m", "breast")
    ]
    path = tmp_path / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"weights": {}}))
    with pytest.raises(InputError, match="damaged"):
        load_linker(tmp_path)


def test_an_encoder_finds_what_spelling_cannot():
    class Topics:
        def encode(self, texts):
            mammary = [any(word in text.lower() for word in ("breast", "mamm")) for text in texts]
            return np.eye(2)[np.array(mammary, int)]

    links = MentionLinker(encoder=Topics()).link(MENTIONS[5:], KB)
    assert dict(links.rankings())["nil"][0] == "breast"
