import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer

from linkwright.blocking import EmbeddingSimilarityBlocker
from linkwright.core.entity import Entity
from linkwright.core.errors import InputError
from linkwright.linkers import link
from linkwright.linkers.neural.linkers import linker_for
from linkwright.neural import BiEncoder, CrossEncoder, GlossBertEncoder
from linkwright.pipeline.registry import load_linker

pytestmark = pytest.mark.filterwarnings("ignore:this model's scoring layer is untrained")

SOURCES = [
    Entity("row", ["bank"], properties={"land": "on water"}),
    Entity("short", ["bank"], context=("the bank", 4, 8)),
    Entity("long", ["bank"], context=("he sat " * 400 + "bank" + " of it" * 400, 2800, 2804)),
]
TARGETS = [Entity(text, ["bank"], text) for text in ["land", "money", "of the river", "fish"]]
PAIRS = [(source, target) for source in SOURCES for target in TARGETS]
KINDS = [CrossEncoder, GlossBertEncoder, BiEncoder]


def scores(linker):
    links = link(SOURCES, TARGETS, method=linker, match="ranked")
    assert len(links) == len(PAIRS)
    return {f"{each.source_id} {each.target_id}": each.score for each in links}


@pytest.fixture(scope="module")
def stored(tiny_bert, tmp_path_factory):
    """Each kind of model, and a folder that holds it as `saved` and as `exported`."""
    found = {}
    for kind in KINDS:
        model, folder = kind(tiny_bert, max_length=40), tmp_path_factory.mktemp(kind.kind)
        model.save(folder / "saved")
        model.export_onnx(folder / "exported")
        found[kind] = model, folder
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_batches_and_saving_change_nothing(stored, kind):
    model, folder = stored[kind]
    expected = scores(linker_for(model))
    assert len(set(expected.values())) == len(PAIRS)
    assert scores(linker_for(model, batch_size=1)) == pytest.approx(expected, abs=1e-5)
    loaded = load_linker(folder / "saved")
    assert type(loaded.model) is kind
    assert scores(loaded) == pytest.approx(expected, abs=1e-6)


def test_exported_models_score_alike_with_no_torch(stored):
    script = f"""
import json, sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "safetensors", "onnx"]))
from linkwright.core.entity import Entity
from linkwright.linkers import link
from linkwright.pipeline.registry import load_linker
for folder in sys.argv[1:]:
    links = link({SOURCES}, {TARGETS}, method=load_linker(folder), match="ranked")
    print(json.dumps({{each.source_id + " " + each.target_id: each.score for each in links}}))
"""
    folders = [folder / "exported" for _, folder in stored.values()]
    printed = subprocess.check_output([sys.executable, "-c", script, *folders], text=True)
    for (model, _), line in zip(stored.values(), printed.splitlines(), strict=True):
        assert json.loads(line) == pytest.approx(scores(linker_for(model)), abs=1e-4)


@pytest.mark.parametrize("form", ["saved", "exported"])
def test_the_command_links_rows_with_a_model(stored, cli, tmp_path, form):
    model, folder = stored[CrossEncoder]
    left, right, out = (tmp_path / f"{name}.csv" for name in ("left", "right", "out"))
    left.write_text("id,name\na,river bank\n")
    right.write_text("id,name\nx,river bank land\n")
    assert cli("link", left, right, "--model", folder / form, "-o", out).code == 0
    (row,) = csv.DictReader(out.read_text().splitlines())
    (expected,) = model.predict([(Entity("a", ["river bank"]), Entity("x", ["river bank land"]))])
    assert float(row["score"]) == pytest.approx(expected, abs=1e-3)


def test_training_sees_the_scores_that_linking_does(tiny_bert):
    model = CrossEncoder(tiny_bert)
    expected = model.predict(PAIRS)
    assert model(PAIRS).tolist() == pytest.approx(expected, abs=1e-5)
    assert model.train().predict(PAIRS) == pytest.approx(expected)
    assert model.training and model.untrained
    model(PAIRS).sum().backward()
    assert all(weight.grad is not None for weight in model.parameters())
    assert not model.untrained


def test_the_seed_alone_decides_a_new_head(tiny_bert):
    state = torch.get_rng_state()
    first, again, other = (CrossEncoder(tiny_bert, seed=s).predict(PAIRS) for s in (1, 1, 2))
    assert np.array_equal(first, again) and not np.allclose(first, other)
    assert torch.equal(state, torch.get_rng_state())


def test_vectors_are_the_mean_of_a_text_or_a_span(stored, tiny_bert):
    tokenizer, bert = AutoTokenizer.from_pretrained(tiny_bert), AutoModel.from_pretrained(tiny_bert)
    row, mention = (
        bert(**tokenizer(text, return_tensors="pt")).last_hidden_state[0]
        for text in ("bank ; land : on water", 'the " bank "')
    )
    expected = torch.nn.functional.normalize(torch.stack([row.mean(0), mention[3]]))
    assert torch.allclose(stored[BiEncoder][0].embed_sources(SOURCES)[:2], expected, atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_no_candidates_give_no_links(stored, kind):
    assert not linker_for(stored[kind][0]).link([Entity("z", ["zzz"])], TARGETS)


def test_saving_again_retires_the_exported_graph(stored, tiny_bert, tmp_path):
    folder = shutil.copytree(stored[CrossEncoder][1] / "exported", tmp_path / "model")
    newer = CrossEncoder(tiny_bert, seed=5)
    newer.save(folder)
    assert scores(load_linker(folder)) == pytest.approx(scores(linker_for(newer)))


@pytest.mark.parametrize("lost", ["classifier.bias", "bert.embeddings.LayerNorm.bias"])
def test_a_saved_model_must_have_every_weight(stored, tmp_path, lost):
    folder = shutil.copytree(stored[CrossEncoder][1] / "saved", tmp_path / "model")
    weights = load_file(stored[CrossEncoder][1] / "saved" / "model.safetensors")
    del weights[lost]
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(InputError, match="lacks"):
        CrossEncoder.load(folder)


@pytest.mark.parametrize("form", ["saved", "exported"])
def test_a_damaged_file_gives_one_error(stored, tmp_path, form):
    whole = stored[CrossEncoder][1] / form
    for file in whole.iterdir():
        folder = shutil.copytree(whole, tmp_path / file.name)
        (folder / file.name).write_bytes(file.read_bytes()[:30])
        with pytest.raises(InputError):
            load_linker(folder)


def test_refuses_another_kind_or_a_later_format(stored, tmp_path):
    folder = shutil.copytree(stored[BiEncoder][1] / "exported", tmp_path / "model")
    with pytest.raises(InputError, match="found bi-encoder"):
        CrossEncoder.load(folder)
    (folder / "manifest.json").write_text('{"kind": "bi-encoder", "format_version": 2}')
    with pytest.raises(InputError, match="upgrade"):
        load_linker(folder)


def test_a_bi_encoder_can_propose_candidates(stored):
    model = stored[BiEncoder][0]
    names = [Entity(name, [name]) for name in ("fish", "money", "river")]
    blocking = EmbeddingSimilarityBlocker(model, top_k=2)
    (found,) = linker_for(model).link(names[1:2], names, blocking=blocking)
    assert (found.target_id, len(found.alternatives)) == ("money", 1)
    assert found.score == pytest.approx(1, abs=1e-5)
