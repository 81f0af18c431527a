import shutil
from itertools import islice

import huggingface_hub.constants
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.system.threads import limited_threads
from linkwright.encoders import TextEncoder, load_encoder
from linkwright.encoders.batches import on_threads
from linkwright.encoders.networks import OnnxNetwork
from linkwright.encoders.spans import window_start

TEXTS = ["red car", "", "blue boat", " \n", "a much longer text", "red car", "\u200b", "x\ud800"]


@pytest.fixture
def runs(monkeypatch):
    shapes, run = [], OnnxNetwork.run

    def noting(network, ids, layers):
        shapes.append(ids.shape)
        return run(network, ids, layers)

    monkeypatch.setattr(OnnxNetwork, "run", noting)
    return shapes


def cut_off_hub(monkeypatch):
    calls = []

    def refuse(*arguments, **options):
        calls.append(arguments)
        raise OSError("no route\nand more")

    for function in ("list_repo_files", "hf_hub_download"):
        monkeypatch.setattr(huggingface_hub, function, refuse)
    return calls


@pytest.mark.parametrize("quantized", [False, True])
def test_a_vector_does_not_depend_on_its_batch(onnx_folder, quantized):
    encoder = TextEncoder(onnx_folder, quantized=quantized, cache=False)
    together = encoder.encode(TEXTS)
    assert together.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), [1, 0, 1, 0, 1, 1, 0, 1], 1e-6)
    alone = np.vstack([encoder.encode([text]) for text in TEXTS])
    np.testing.assert_allclose(together, alone, atol=1e-6)


def test_nothing_to_encode(encoder):
    assert encoder.encode([]).shape == encoder.encode_spans([], []).shape == (0, 384)
    assert not encoder.encode_spans(["", "a  bank"], [(0, 0, 0), (1, 1, 3), (1, 5, 5)]).any()


def test_batches_keep_to_the_budget(encoder, runs):
    encoder.encode([f"{'the ' * 60}{digit}" for digit in range(10)] + ["a"])
    assert sorted(runs) == [(1, 3), (2, 63), (8, 63)]


def test_a_text_is_encoded_once_for_all_its_spans(encoder, runs):
    encoder.encode_spans(["the river bank", "unused", "the river bank"], [(0, 0, 3), (2, 10, 14)])
    assert runs[1:] == [(1, 5)]


def test_a_late_span_is_read_in_its_own_window(onnx_folder):
    encoder = TextEncoder(onnx_folder, max_length=34)
    text = "word " * 900 + "he fished from the river bank all day " + "word " * 100
    span = (0, text.index("bank"), text.index("bank") + 4)
    [alone] = encoder.encode_spans([text], [span])
    among = encoder.encode_spans([text], [(0, 0, 4), span, (0, 0, len(text))])
    np.testing.assert_allclose(alone, among[1], atol=1e-6)
    river, money = encoder.encode_spans(["river bank", "money bank"], [(0, 6, 10), (1, 6, 10)])
    assert alone @ river > max(alone @ money, 0.5)


@given(st.integers(0, 99), st.integers(1, 40), st.integers(0, 99), st.integers(1, 60))
def test_a_window_holds_its_span(first, size, after, room):
    start = window_start(first, first + size, first + size + after, room)
    assert 0 <= start <= first
    assert first + min(size, room) <= start + room


@pytest.mark.parametrize("span", [(1, 0, 1), (-1, 0, 1), (0, 2, 1), (0, 0, 5), (0, 1), (0, 0, 1.5)])
def test_a_bad_span_is_named(encoder, span):
    with pytest.raises(LinkwrightError, match="span 1"):
        encoder.encode_spans(["bank"], [(0, 0, 4), span])


def test_bad_arguments(encoder):
    with pytest.raises(LinkwrightError, match="not one string"):
        encoder.encode("bank")
    with pytest.raises(LinkwrightError, match="text 1 is not"):
        encoder.encode(["bank", None])
    with pytest.raises(LinkwrightError, match="layers 0 to 6"):
        encoder.encode_spans(["bank"], [(0, 0, 4)], layers=[7])


def test_cached_texts_are_not_run_again(onnx_folder, runs):
    first = TextEncoder(onnx_folder).encode(TEXTS)
    runs.clear()
    again = TextEncoder(onnx_folder).encode(["new", *TEXTS])
    assert runs == [(1, 3)]
    np.testing.assert_array_equal(again[1:], first)
    assert not np.allclose(TextEncoder(onnx_folder, pooling="cls").encode(TEXTS), first)


def test_identity_follows_content_and_damage_is_named(encoder, onnx_folder, tmp_path):
    copy = shutil.copytree(onnx_folder, tmp_path / "copy")
    assert TextEncoder(copy).identity == encoder.identity
    assert TextEncoder(copy, max_length=9).identity != encoder.identity
    (copy / "onnx/model.onnx").write_text("damaged")
    assert TextEncoder(copy).identity != encoder.identity
    with pytest.raises(InputError, match=r"model\.onnx: cannot load"):
        TextEncoder(copy).encode(["bank"])


def test_a_fetched_model_needs_no_network(encoder, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
        present = ["config.json", "tokenizer.json", "tokenizer_config.json", "onnx/model.onnx"]
        patch.setattr(huggingface_hub, "list_repo_files", lambda *_, **__: present)
        patch.setattr(huggingface_hub, "hf_hub_download", lambda _, f, **o: f"{encoder.name}/{f}")
        assert TextEncoder().identity == encoder.identity
    calls = cut_off_hub(monkeypatch)
    assert TextEncoder().encode(["bank"]).any()
    assert calls == []
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(tmp_path / "another"))
    assert TextEncoder().identity == encoder.identity
    assert calls == []


def test_loading_is_lazy_and_a_failed_download_is_one_line(monkeypatch):
    calls = cut_off_hub(monkeypatch)
    assert load_encoder("none") is None
    encoder = load_encoder("nobody/nothing")
    assert calls == []
    with pytest.raises(LinkwrightError, match=r"^cannot download.*\(no route\).*--encoder none$"):
        encoder.encode(["bank"])


def test_a_wrong_folder(tmp_path):
    with pytest.raises(InputError, match=r"no config\.json"):
        TextEncoder(tmp_path).encode(["bank"])
    with pytest.raises(LinkwrightError, match="neither a folder"):
        TextEncoder(tmp_path / "gone").encode(["bank"])


def test_a_session_for_inner_layers_serves_the_last_too(encoder, onnx_folder, monkeypatch):
    expected = encoder.encode(TEXTS)
    other = TextEncoder(onnx_folder, cache=False)
    other.encode_spans(["bank"], [(0, 0, 4)], layers=[2, 3])
    monkeypatch.setattr(OnnxNetwork, "_open", None)
    np.testing.assert_allclose(other.encode(TEXTS), expected, atol=1e-6)


@pytest.mark.parametrize("jobs", [1, 3])
def test_steps_and_threads_change_no_vector(encoder, onnx_folder, monkeypatch, jobs):
    texts = [f"{'the ' * (n % 17)}bank {n}" for n in range(30)]
    spans = [(n, text.index("bank"), len(text)) for n, text in enumerate(texts)]
    whole, words = encoder.encode(texts), encoder.encode_spans(texts, spans)
    monkeypatch.setattr("linkwright.encoders.text._TEXTS_PER_STEP", 4)
    with limited_threads(jobs):
        np.testing.assert_allclose(TextEncoder(onnx_folder).encode(texts), whole, atol=1e-6)
        np.testing.assert_allclose(encoder.encode_spans(texts, spans), words, atol=1e-6)


def test_batches_are_drawn_only_a_few_ahead():
    numbers = iter(range(1000))
    with limited_threads(2):
        assert list(islice(on_threads(abs, numbers), 20)) == list(range(20))
    assert next(numbers) < 40


def test_reading_ahead_gives_the_same_vectors_and_encodes_each_text_once(onnx_folder, runs):
    encoder = TextEncoder(onnx_folder, quantized=True, max_length=8)
    texts = ["a red car", "a blue boat", "one two three four five six seven", "not foreseen"]
    spans = [(number, 2, 5) for number in range(len(texts))]
    alone = encoder.encode_spans(texts, spans, layers=(3, -1))
    last = encoder.encode_spans(texts, spans)
    runs.clear()
    with encoder.reading_ahead([*texts[:3], "unused", ""], (3, -1)):
        assert np.array_equal(encoder.encode_spans(texts, spans, layers=(3, -1)), alone)
        assert sum(rows for rows, _ in runs) == len(texts) + 3  # "unused", and two samples
    with encoder.reading_ahead(texts, (3, -1)):
        assert np.array_equal(encoder.encode_spans(texts, spans), last)
