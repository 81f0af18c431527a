"""The four neural linkers on mentions, with a random one-layer BERT."""

import json
import shutil

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel

from linkwright import Entity, link, neural
from linkwright.core.errors import LinkwrightError
from linkwright.linkers import neural as linkers
from linkwright.linkers.neural import retrieval
from linkwright.pipeline.registry import load_linker
from linkwright.sources.index import AliasIndex
from linkwright.train import CrossEncoderTrainer, TrainingArguments, train

pytestmark = pytest.mark.filterwarnings("ignore:.*untrained")

KB = [
    Entity("lender", ["bank"], "money"),
    Entity("shore", ["bank"], "land"),
    Entity("fish", ["fish"], "in water"),
    Entity("ball", ["ball"], "to catch"),
]


def mention(id_, before, word, after=""):
    span = (before + word + after, len(before), len(before + word))
    return Entity(id_, [word], context=span)


PAIRS = [
    (mention(f"{filler}-{cue}", f"{filler} {cue} ", "bank"), sense)
    for filler in ("the", "he", "she", "it")
    for cue, sense in (("money", KB[0]), ("river", KB[1]))
]
MENTIONS = [source for source, _ in PAIRS]
GOLD = {source.id: target.id for source, target in PAIRS}


def scores(linker, mentions, target=KB):
    found = linker.link(mentions, target).candidates
    pairs = zip(found.entity_pairs(), found.scores, strict=True)
    return {(source.id, hit.id): score for (source, hit), score in pairs}


def answers(links):
    return {each.source_id: each.target_id for each in links}


@pytest.fixture(scope="module", params=["BiEncoder", "CrossEncoder", "ReFinED", "Blink"])
def linker(request, tiny_bert):
    if request.param == "Blink":
        return linkers.BlinkLinker(neural.BiEncoder(tiny_bert, 32), neural.CrossEncoder(tiny_bert))
    made = getattr(linkers, f"{request.param}Linker")
    return made(model_name_or_path=tiny_bert, max_length=32)


def test_an_index_serves_as_a_table_does(linker):
    assert scores(linker, MENTIONS, AliasIndex.build(KB)) == pytest.approx(
        scores(linker, MENTIONS), abs=1e-4
    )


def test_word_900_of_1000_is_read_with_its_own_context(linker):
    def at_900(first, cue):
        late = mention("m", f"{first} {'the ' * 897}{cue} ", "bank", " of" * 100)
        return scores(linker, [late])["m", "shore"]

    assert at_900("he", "river") == at_900("she", "river") != at_900("he", "money")


def test_blank_texts_and_batch_size_change_nothing(linker, monkeypatch):
    expected = scores(linker, MENTIONS)
    blanks = [mention("a", "", ""), mention("b", " ", " "), Entity("c", []), Entity("d", [""])]
    monkeypatch.setattr(linker, "batch_size", 1)
    assert scores(linker, [*blanks, *MENTIONS]) == pytest.approx(expected, abs=1e-4)
    assert scores(linker, blanks) == scores(linker, []) == {}


def test_names_are_found_in_plain_text(linker, tmp_path):
    (tmp_path / "note.txt").write_text("She caught a fish.")
    assert [each.source_id[-6:] for each in linker.link(tmp_path / "note.txt", KB)] == [":13-17"]


def test_refined_reads_a_document_once(tiny_bert):
    linker = linkers.ReFinEDLinker(model_name_or_path=tiny_bert)
    text = "the river bank and the fish and the ball " * 5
    found = [
        Entity(f"{word}{at}", [word], context=(text, at, at + 4))
        for word in ("bank", "fish", "ball")
        for at in range(len(text))
        if text.startswith(word, at)
    ]
    lengths = []
    linker.model.network.register_forward_pre_hook(
        lambda _, __, given: lengths.extend(map(len, given["input_ids"])), with_kwargs=True
    )
    together = scores(linker, found)
    assert len({source for source, _ in together}) == 15
    assert [length for length in lengths if length > 10] == [47]
    assert len(lengths) == 1 + len(KB)
    pairs = [(source, target) for source in found for target in KB]
    assert linker.model(pairs).detach().numpy() == pytest.approx(
        linker.model.predict(pairs), abs=1e-4
    )
    alone = scores(linker, found[7:8])
    assert alone == pytest.approx({pair: together[pair] for pair in alone}, abs=1e-4)


def test_a_window_pools_the_mentions_own_tokens(tiny_bert):
    from linkwright.neural.texts import Passage

    reader = neural.ReFinEDModel(tiny_bert, 16).reader
    for place in range(60):
        before = "😀 e\u0301\r\n" + "the " * place
        text = f"{before}river bank{' of' * (60 - place)}"
        (row,) = reader.windows([Passage(text, (len(before), len(before) + 10))])
        assert [list(row.ids[slice(*row.pooled)])] == reader.ids(["river bank"])
        assert len(row.ids) == 16


@pytest.mark.parametrize("field", ["prior", "alias_counts"])
def test_refined_prefers_the_commoner_entity(tiny_bert, field):
    linker = linkers.ReFinEDLinker(model_name_or_path=tiny_bert)
    for common in "ab":
        kb = [Entity(i, ["bank"], properties={field: 90 if i == common else 2}) for i in "ab"]
        assert set(answers(linker.link(MENTIONS, kb)).values()) == {common}
    with pytest.raises(LinkwrightError, match=f"'a': {field} must be 0 or more"):
        linker.link(MENTIONS, [Entity("a", ["bank"], properties={field: "high"})])


def test_refined_learns_and_is_saved_with_its_scoring_layer(tiny_bert, tmp_path):
    model = neural.ReFinEDModel(tiny_bert)
    args = TrainingArguments(tmp_path, learning_rate=3e-3, num_epochs=30)
    CrossEncoderTrainer(model, args, PAIRS, train_dataset2=KB).train()
    links = load_linker(tmp_path).link(MENTIONS, KB)
    assert answers(links) == GOLD
    assert all(0.5 < each.probability < 1 for each in links)
    expected = scores(linkers.ReFinEDLinker(model), MENTIONS)
    assert scores(load_linker(tmp_path), MENTIONS) == pytest.approx(expected, abs=1e-4)
    model.export_onnx(tmp_path)
    exported = link(MENTIONS, KB, method="refined", model=tmp_path).candidates
    assert exported.scores == pytest.approx(links.candidates.scores, abs=1e-3)

    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"weights": {}}))
    with pytest.raises(LinkwrightError, match="damaged: weights"):
        load_linker(tmp_path)


@pytest.fixture
def two_layers(tiny_bert, tmp_path_factory):
    """One noisy layer does not learn that the right sense depends on the cue and the gloss both."""
    folder = shutil.copytree(tiny_bert, tmp_path_factory.mktemp("two_layers"), dirs_exist_ok=True)
    no_dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        config = BertConfig.from_pretrained(folder, num_hidden_layers=2, **no_dropout)
        BertModel(config).save_pretrained(folder)
    return folder


def test_blink_is_trained_in_two_stages(two_layers, tmp_path):
    options = {"encoder": two_layers, "learning_rate": 3e-3, "num_epochs": 60}
    train(MENTIONS, KB, list(GOLD.items()), tmp_path, "blink", **options)
    assert {path.name for path in tmp_path.iterdir()} == {"manifest.json", "retriever", "reranker"}
    assert answers(link(MENTIONS, KB, method="blink", model=tmp_path)) == GOLD
    dense = linkers.BlinkLinker.load(tmp_path, top_k=1, by_name=False)
    assert set(scores(dense, MENTIONS)) == set(GOLD.items())


class Told(neural.CrossEncoder):
    """A reranker that knows the answers, and notes what it reads."""

    def predict(self, pairs, batch_size=1):
        self.read = pairs
        return np.array([8.0 * (GOLD.get(source.id) == hit.id) - 4 for source, hit in pairs])


def test_blink_starts_from_its_first_stage_and_fit_weighs_the_reranker(tiny_bert, tmp_path):
    linker = linkers.BlinkLinker(tiny_bert, Told(tiny_bert), reranked=2)
    # The spelling favours the lender, which is wrong for every other mention.
    kb = [KB[0], Entity("shore", ["banks"], "land"), *KB[2:]]
    assert set(answers(linker.link(MENTIONS, kb)).values()) == {"lender"}
    assert {hit.id for _, hit in linker.model.read} == {"lender", "shore"}
    assert answers(linker.fit(MENTIONS[:4], kb, list(GOLD.items())[:4]).link(MENTIONS, kb)) == GOLD
    assert scores(linker, MENTIONS, kb).keys() == {(m.id, e.id) for m in MENTIONS for e in kb}

    linker.model = neural.CrossEncoder(tiny_bert)
    linker.save(tmp_path)
    assert scores(load_linker(tmp_path), MENTIONS) == pytest.approx(scores(linker, MENTIONS))


def test_blink_writes_out_an_abbreviation(tiny_bert):
    short = mention("m", "He caught a fine bass (FB). The ", "FB", " swam.")
    kb = [Entity("ball", ["FB"]), Entity("fish", ["fine bass"])]
    assert answers(linkers.BlinkLinker(tiny_bert, tiny_bert).link([short], kb)) == {"m": "fish"}


def test_blink_of_the_first_format_is_scored_by_its_reranker_alone(tiny_bert, tmp_path):
    linker = linkers.BlinkLinker(tiny_bert, tiny_bert)
    linker.save(tmp_path)
    (tmp_path / "manifest.json").write_text('{"kind": "blink", "format_version": 1}')
    pairs = [(source, hit) for source in MENTIONS for hit in KB]
    expected = dict(zip([(s.id, t.id) for s, t in pairs], linker.model.predict(pairs), strict=True))
    assert scores(load_linker(tmp_path), MENTIONS) == pytest.approx(expected, abs=1e-6)


def test_retrieval_is_exact_and_encodes_only_what_is_new(tiny_bert, tmp_path, monkeypatch):
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(tmp_path))
    monkeypatch.setattr(retrieval, "_CACHED_FROM", 1)
    model = neural.BiEncoder(tiny_bert)
    blocker, asked, vectors = retrieval.DenseCandidates(model, 1), [], model.vectors
    nearest = np.argmax(vectors(MENTIONS) @ vectors(KB).T, axis=1)
    monkeypatch.setattr(model, "vectors", lambda some, *_: asked.extend(some) or vectors(some))

    def encoded(kb):
        asked.clear()
        pairs = blocker.candidate_pairs(MENTIONS, kb)
        return [hit for _, hit in pairs], [entity for entity in asked if entity in KB]

    encoded(KB[:3])
    assert encoded(KB) == ([KB[i] for i in nearest], KB[3:])
    model.network.embeddings.LayerNorm.bias.data += 0.1
    assert encoded(KB)[1] == KB
