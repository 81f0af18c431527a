import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

from linkwright.encoders import TextEncoder
from linkwright.encoders.eight_bits import eight_bit_model
from linkwright.encoders.model_files import ModelFiles

SENTENCES = ["She sat on the bank of the river.", "The bank raised its rates.", "bank"]
SPANS = [(0, 15, 19), (1, 4, 8), (2, 0, 4)]


def two_products(path, weights, opset):
    """Write y = (x W) W + W[0], which uses one matrix thrice and only twice in a product."""
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["once"]),
        helper.make_node("MatMul", ["once", "w"], ["twice"]),
        helper.make_node("Gather", ["w", "first"], ["row"]),
        helper.make_node("Add", ["twice", "row"], ["y"]),
    ]
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, 32]) for name in "xy")
    stored = [numpy_helper.from_array(weights, "w"), numpy_helper.from_array(np.array(0), "first")]
    graph = helper.make_graph(nodes, "two products", [x], [y], stored)
    opsets = [helper.make_opsetid("", opset)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return ModelFiles(path.parent, (path.name,))


@pytest.mark.parametrize("opset", [11, 17, 18])
def test_products_are_near_numpys_whatever_the_size_of_a_row(tmp_path, opset):
    random = np.random.default_rng(opset)
    weights = random.normal(size=(32, 32)).astype(np.float32)
    weights[:, 3] = 0
    rows = (random.normal(size=(4, 32)) * [[1e-2], [1], [1e4], [0]]).astype(np.float32)
    model, _ = eight_bit_model(two_products(tmp_path / "model.onnx", weights, opset))
    assert "MatMul" not in {node.op_type for node in onnx.load_from_string(model).graph.node}
    (found,) = onnxruntime.InferenceSession(model).run(None, {"x": rows})
    exact = rows @ weights @ weights
    errors = np.linalg.norm(found - weights[0] - exact, axis=1)
    assert (errors <= 0.03 * np.linalg.norm(exact, axis=1)).all()


def test_a_model_is_rewritten_once_and_needs_no_cache(tmp_path, monkeypatch):
    files = two_products(tmp_path / "model.onnx", np.eye(32, dtype=np.float32), 17)
    first = eight_bit_model(files)
    with monkeypatch.context() as patched:
        patched.delattr(onnx, "load")
        assert eight_bit_model(files) == first
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(files.onnx))  # a file, so nothing can be kept in it
    assert eight_bit_model(files)[0] == first[0]


def test_weights_kept_apart_give_the_same_vectors(onnx_folder, tmp_path, monkeypatch):
    def encode():
        return TextEncoder(onnx_folder, quantized=True, cache=False).encode(SENTENCES)

    first = encode()
    (weights,) = tmp_path.rglob("*.weights")
    assert weights.with_suffix(".graph").stat().st_size < weights.stat().st_size / 100
    weights.unlink()
    assert np.array_equal(encode(), first)
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(weights))  # a file, so nothing can be kept in it
    assert np.array_equal(encode(), first)


def test_vectors_stay_near_the_exact_ones_under_another_identity(encoder, onnx_folder):
    quick = TextEncoder(onnx_folder, quantized=True)
    found, exact = (each.encode_spans(SENTENCES, SPANS, layers=(3, 6)) for each in (quick, encoder))
    assert (found * exact).sum(axis=1).min() > 0.99
    assert not np.allclose(found, exact, atol=1e-5)
    assert quick.identity != encoder.identity
