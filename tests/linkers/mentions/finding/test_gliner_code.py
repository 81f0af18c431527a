import json
from types import SimpleNamespace

import pytest

CODE = {"auto_map": {"AutoModel": "modelling.Own"}}


@pytest.fixture
def link(cli, tmp_path, monkeypatch):
    """Link with a model of these settings, and say whether GLiNER was asked to load it."""
    loaded = []

    def load(folder):
        loaded.append(folder)
        return SimpleNamespace(predict_entities=lambda *_, **__: [])

    def run(own, backbone, *flags):
        for folder in "model", "backbone":
            (tmp_path / folder).mkdir()
        settings = {"model_name": "backbone", **own}
        (tmp_path / "model/gliner_config.json").write_text(json.dumps(settings))
        (tmp_path / "backbone/config.json").write_text(json.dumps(backbone))
        (tmp_path / "note.txt").write_text("We flew to Paris in spring.")
        (tmp_path / "places.csv").write_text("id,name\nK1,Paris\n")
        recogniser = f"gliner:city@{tmp_path / 'model'}"
        options = "--task", "el", "--encoder", "none", "--recogniser", recogniser
        return cli("link", "note.txt", "places.csv", *options, *flags), bool(loaded)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gliner.GLiNER.from_pretrained", load)
    return run


@pytest.mark.parametrize(
    ("own", "backbone"),
    [
        (CODE, {}),
        ({"encoder_config": CODE}, {}),
        ({}, CODE),
        ({"model_name": None, "labels_encoder": "backbone"}, CODE),
        ({"_attn_implementation": "someone/kernel"}, {}),
    ],
)
def test_a_model_that_names_code_is_not_loaded(link, own, backbone):
    finished, loaded = link(own, backbone)
    assert (finished.code, loaded) == (1, False)
    assert "--trust-remote-code" in finished.err.splitlines()[-1]


@pytest.mark.parametrize(("backbone", "flags"), [({}, []), (CODE, ["--trust-remote-code"])])
def test_a_plain_or_trusted_model_is_loaded(link, backbone, flags):
    finished, loaded = link({}, {"model_type": "bert", **backbone}, *flags)
    assert (finished.code, loaded) == (0, True), finished.err
