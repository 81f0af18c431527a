import math
import shutil
from contextlib import nullcontext

import numpy as np
import pytest
from polars.testing import assert_frame_equal

from linkwright import Entity, link
from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.mentions import documents_of
from linkwright.core.system.threads import limited_threads
from linkwright.datasets.senses import RaganatoDataset
from linkwright.linkers.senses.default import SenseLinker
from linkwright.linkers.senses.model import passages, scorer
from linkwright.linkers.senses.model.stored import SHIPPED

# Made up, so that no weight can have been fitted to them.
SENSES = [
    Entity("zorb-tool", ["zorb"], "a sharp tool for cutting wood"),
    Entity("zorb-bird", ["zorb"], "a small bird that sings and builds nests in trees"),
    Entity("zorb-drink", ["zorb"], "a hot sweet drink served in cups"),
    Entity("quill", ["quill"], "a feather used as a pen"),
]
USES = {
    "zorb-tool": "The carpenter sharpened his zorb and sawed through the plank.",
    "zorb-bird": "A zorb flew down from the branch and fed its chicks.",
    "zorb-drink": "She poured the steaming zorb into a mug and sipped it.",
}


def mention(id_, word, text, **properties):
    start = text.index(word)
    return Entity(id_, [word], None, (text, start, start + len(word)), properties)


MENTIONS = [mention(id_, "zorb", text) for id_, text in USES.items()]


def scores(linker, mentions, senses=SENSES):
    links = linker.link(mentions, senses)
    pairs = [(source, target) for source, targets in links.rankings() for target in targets]
    explained = {pair: links.explain(*pair) for pair in pairs}
    return {
        pair: sum(p.amount for p in why.evidence) + why.rivals for pair, why in explained.items()
    }


@pytest.fixture(scope="module")
def linker():
    return SenseLinker()


def test_links_to_a_dictionary_it_never_saw(linker):
    assert sorted(linker.link(MENTIONS, SENSES).pairs()) == sorted((id_, id_) for id_ in USES)


def test_terms_add_up_to_the_log_of_a_probability(linker):
    mentions = [*MENTIONS, mention("pen", "quill", "He dipped the quill.")]
    totals = scores(linker, mentions)
    for found in linker.link(mentions, SENSES):
        own = [score for (source, _), score in totals.items() if source == found.source_id]
        assert np.exp(own).sum() == pytest.approx(1, abs=1e-4)
        assert found.score == pytest.approx(max(own), abs=1e-4)
        assert found.probability == pytest.approx(math.exp(found.score))


def test_other_documents_and_batches_change_nothing(linker, monkeypatch):
    together = scores(linker, MENTIONS)
    assert len(together) == 9
    for pair, score in scores(linker, MENTIONS[:1]).items():
        assert together[pair] == pytest.approx(score, abs=0.01)
    monkeypatch.setattr(passages, "_MENTIONS_PER_BATCH", 1)
    assert scores(linker, MENTIONS[::-1]) == pytest.approx(together, abs=0.01)


def test_plain_text_gives_the_same_on_any_number_of_threads(linker):
    documents = documents_of({f"{id_}{n}": text for id_, text in USES.items() for n in range(7)})
    frames = []
    for threads in 1, 2:
        with limited_threads(threads):
            assert isinstance(linker.working_on(documents), nullcontext) == (threads == 1)
            frames.append(linker.link(documents, SENSES).to_frame())
    assert frames[0].height == len(documents)
    assert_frame_equal(*frames, abs_tol=1e-5)


def test_the_document_settles_a_vague_sentence(linker):
    vague = mention("vague", "zorb", "I like that zorb.", document="d")
    for sense in ("zorb-bird", "zorb-drink"):
        clear = mention("clear", "zorb", USES[sense], document="d")
        pair = "vague", sense
        assert scores(linker, [vague, clear])[pair] > scores(linker, [vague])[pair]


def test_mentions_with_no_span_or_no_context(linker):
    mentions = [Entity("bird", ["zorb"], context=USES["zorb-bird"]), Entity("bare", ["zorb"])]
    found = dict(linker.link(mentions, [*SENSES, Entity("blank", ["zorb"])]).pairs())
    assert found["bird"] == "zorb-bird"
    assert "bare" in found
    assert not len(linker.link([Entity("x", ["unknown"])], SENSES))


def test_a_context_is_read_by_the_sentence(linker):
    text = "Birds sang. " + USES["zorb-drink"] + " They flew off."
    assert scores(linker, [mention("zorb-drink", "zorb", text)]) == pytest.approx(
        scores(linker, MENTIONS[2:]), abs=0.01
    )


def test_plain_text_gets_its_parts_of_speech(wordnet):
    text = "They fish from the bank of the river. The fish was cooked."
    found = dict(link(documents_of({"d": text}), wordnet).pairs())
    assert found["d:5-9"].startswith("fish%2")
    assert found["d:19-23"] == "bank%1:17:01::"
    assert found["d:42-46"].startswith("fish%1")


def test_unlikely_senses_are_not_encoded_and_the_cache_changes_nothing(
    linker, wordnet, tmp_path, monkeypatch
):
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(tmp_path))
    encoded, read = [], scorer.read_profiles
    monkeypatch.setattr(
        scorer, "read_profiles", lambda senses, *rest: encoded.extend(senses) or read(senses, *rest)
    )
    words = [mention(word, word, "They run a bank in town.") for word in ("run", "bank")]
    cold = scores(linker, words, wordnet)
    assert 2 <= len(encoded) < len(cold) / 2
    others = ["He hit a home run.", "Colours run in the wash.", "Pilots bank to the left."]
    others = [mention(text, "run" if "run" in text else "bank", text) for text in others]
    before = len(encoded)
    together = scores(linker, words + others, wordnet)
    assert len(encoded) > before
    assert {pair: together[pair] for pair in cold} == pytest.approx(cold, abs=0.01)
    assert scores(linker, words, wordnet) == cold
    assert np.exp(list(cold.values())).sum() == pytest.approx(len(words), abs=1e-3)


def test_beats_the_first_sense_on_real_text(linker, shared, wordnet):
    data = RaganatoDataset(shared / "wsd/raganato/semeval2007", wordnet=wordnet)
    mentions, _, gold = data.load()
    mentions = mentions[:40]
    firsts = {(m.id, wordnet.senses(m.labels[0], m.properties["pos"])[0].id) for m in mentions}
    assert len(set(linker.link(mentions, wordnet).pairs()) & set(gold)) > len(firsts & set(gold))


def test_the_weights_fit_their_budget():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) <= 15_000_000


def test_bad_presets_and_weights(tmp_path):
    with pytest.raises(LinkwrightError, match="preset must be one of fast"):
        SenseLinker("quick")
    shutil.copy(SHIPPED / "manifest.json", tmp_path)
    (tmp_path / "small.npz").write_bytes((SHIPPED / "small.npz").read_bytes()[:1000])
    with pytest.raises(InputError, match=r"small\.npz"):
        SenseLinker(weights=tmp_path)


def test_the_accurate_preset_links_by_the_gloss():
    links = SenseLinker("accurate").link(MENTIONS, SENSES)
    assert sorted(links.pairs()) == sorted((id_, id_) for id_ in USES)
    for id_ in USES:
        amounts = {piece.name: piece.amount for piece in links.explain(id_).evidence}
        assert amounts["gloss"] > 0


def test_a_found_phrase_is_not_certain_and_shows_its_definition(linker):
    glosses = {"ice": "frozen water", "ice cream": "a frozen dessert"}
    senses = [Entity(lemma, [lemma], gloss) for lemma, gloss in glosses.items()]
    links = linker.link(documents_of({"doc": "We ate ice cream."}), senses)
    [(definition, probability)] = links.to_frame().select("definition", "probability").rows()
    assert definition == "a frozen dessert"
    assert 0.5 < probability < 1
    why = links.explain(links[0].source_id)
    assert sum(piece.amount for piece in why.evidence) == pytest.approx(why.score)
