import json
import re
import shutil

import huggingface_hub
import onnx
import pytest
from onnx import TensorProto, helper

from linkwright import LinkwrightWarning
from linkwright.encoders import DEFAULT_ENCODER, TextEncoder
from linkwright.encoders.model_files import REVISIONS, find_model
from linkwright.linkers.sense_alignment import encoders


def add_graph(folder, output):
    def value(name):
        return helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])

    node = helper.make_node("Identity", ["input_ids"], [output])
    graph = helper.make_graph([node], "graph", [value("input_ids")], [value(output)])
    onnx.save(helper.make_model(graph), folder / "model.onnx")
    return folder


def serve(monkeypatch, folder):
    """Stand a folder in for the Hub, and return the files that are asked for, with revisions."""
    asked = []

    def download(_, file, revision):
        asked.append((file, revision))
        return folder / file

    names = [path.name for path in folder.iterdir()]
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda *_, **__: names)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return asked


def test_every_encoder_behind_shipped_weights_is_pinned(root):
    manifest = root / "src/linkwright/linkers/senses/model/weights/manifest.json"
    used = set(re.findall(r'"encoder": "(.*)"', manifest.read_text()))
    used |= {name for key, name in vars(encoders).items() if key.endswith("_ENCODER")}
    assert len(used) > 2 and used <= REVISIONS.keys()


def test_the_pinned_revision_is_what_loads(onnx_folder):
    assert onnx_folder.name == REVISIONS[DEFAULT_ENCODER]


def test_another_revision_is_replaced_or_else_named(tiny_bert, tmp_path, monkeypatch):
    old, new = (shutil.copytree(tiny_bert, tmp_path / (letter * 40)) for letter in "ab")
    serve(monkeypatch, old)
    assert find_model("some/model").folder == old
    monkeypatch.setitem(REVISIONS, "some/model", new.name)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda *_, **__: 1 / 0)
    with pytest.warns(LinkwrightWarning, match="revision bbbbbbbb.*revision aaaaaaaa is used"):
        assert find_model("some/model").folder == old
    asked = serve(monkeypatch, new)
    assert find_model("some/model").folder == new
    assert {revision for _, revision in asked} == {new.name}


def test_a_graph_with_a_head_yields_to_the_weights_beside_it(tiny_bert, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny_bert, tmp_path / "model")
    assert find_model(str(add_graph(folder, "last_hidden_state"))).onnx is not None
    expected = TextEncoder(tiny_bert).encode(["bank"])
    assert (
        TextEncoder(add_graph(folder, "logits"), cache=False).encode(["bank"]) == expected
    ).all()
    asked = serve(monkeypatch, folder)
    assert find_model("some/model").onnx is None
    asked.clear()
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"architectures": ["BertForMaskedLM"]}))
    assert find_model("some/fill-mask").onnx is None
    assert "model.onnx" not in dict(asked)
