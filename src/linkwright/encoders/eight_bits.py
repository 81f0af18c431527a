"""Rewriting an ONNX model to multiply by its weights in 8-bit integers.

Each token and each column of weights has its own scale, as in Dettmers et al., "LLM.int8()", 2022.
ONNX Runtime's own quantiser scales a whole batch at once, so a text would depend on the others.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from linkwright.core.errors import InputError
from linkwright.core.system.cache import cache_folder
from linkwright.core.system.files import atomic_file
from linkwright.encoders.model_files import ModelFiles

# Raise this when the same model would give other vectors.
ROUNDING = "8-bit-1"
# The digests of models whose 8-bit vectors were measured to link mentions as well as their own.
HARMLESS_FOR = frozenset(["c1545c4acc6154ce64b6986defca10006b764b11b32991d166f1cbdbf5febedc"])

# AVX2 adds two products in 16 bits. Weights of 7 bits cannot overflow that.
_WEIGHT_LEVELS = 63
_TINY = np.float32(1e-20)
_CONSTANTS = {
    "8/step": np.float32(1 / 127),
    "8/zero": np.uint8(128),
    "8/tiny": _TINY,
    "8/last": np.array([-1], np.int64),
}
_PAGE = 1 << 16  # Windows maps files at multiples of this
_RUNTIME = "com.microsoft"
_AXES_AS_INPUT_FROM = 18


def eight_bit_model(files: ModelFiles) -> tuple[bytes, Path]:
    """Return the rewritten model, and the folder of any weights that it does not hold itself.

    The cache keeps the large ones apart, so that the runtime can map them instead of copying.
    """
    graph = cache_folder("encoders", ROUNDING, f"{files.digest}.graph")
    weights = graph.with_suffix(".weights")
    with suppress(OSError):
        if weights.is_file():
            return graph.read_bytes(), graph.parent
    import onnx

    model = onnx.load(files.onnx)
    _rewrite(model)
    rewritten: bytes = model.SerializeToString()
    with suppress(InputError, OSError):  # a read-only cache only costs another rewriting
        graph.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(weights) as scratch, scratch.open("wb") as file:
            _move_weights(model, file, weights.name)
        with atomic_file(graph) as scratch:
            scratch.write_bytes(model.SerializeToString())
        rewritten = model.SerializeToString()
    return rewritten, graph.parent


def _move_weights(model: Any, file: BinaryIO, name: str) -> None:
    from onnx.external_data_helper import set_external_data

    for tensor in model.graph.initializer:
        if len(data := tensor.raw_data) >= _PAGE:
            file.write(bytes(-file.tell() % _PAGE))
            set_external_data(tensor, name, file.tell(), len(data))
            file.write(data)
            tensor.ClearField("raw_data")


def _rewrite(model: Any) -> None:
    from onnx import TensorProto, helper, numpy_helper

    graph, opsets = model.graph, {each.domain: each.version for each in model.opset_import}
    matrices = {
        each.name: each
        for each in graph.initializer
        if len(each.dims) == 2 and each.data_type == TensorProto.FLOAT
    }
    arrays: dict[str, Any] = dict(_CONSTANTS)
    nodes, rounded_inputs = [], set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in matrices:
            nodes.append(node)
            continue
        (tokens, weights), (product,) = node.input, node.output
        if tokens not in rounded_inputs:
            rounded_inputs.add(tokens)
            nodes += _rounding(tokens, opsets.get("", opsets.get("ai.onnx", 0)))
        exact = numpy_helper.to_array(matrices[weights])
        steps = np.abs(exact).max(axis=0) / _WEIGHT_LEVELS + _TINY
        arrays[f"{weights}/8"] = np.rint(exact / steps).astype(np.int8)
        arrays[f"{weights}/steps"] = steps
        factors = [f"{tokens}/8", f"{weights}/8", "8/step", f"{weights}/steps", "8/zero"]
        nodes += [
            helper.make_node("MatMulIntegerToFloat", factors, [f"{product}/unit"], domain=_RUNTIME),
            helper.make_node("Mul", [f"{product}/unit", f"{tokens}/scale"], [product]),
        ]
    read = {name for node in nodes for name in node.input}
    kept = [w for w in graph.initializer if w.name in read or f"{w.name}/8" not in arrays]
    kept += [numpy_helper.from_array(np.asarray(array), name) for name, array in arrays.items()]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    if _RUNTIME not in opsets:
        model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))


def _rounding(tokens: str, opset: int) -> list[Any]:
    """Return the nodes that divide each token by its largest value, and round it to 8 bits."""
    from onnx.helper import make_node

    sizes, largest, scale, unit, rounded = (
        f"{tokens}/{step}" for step in ("sizes", "largest", "scale", "scaled", "8")
    )
    return [
        make_node("Abs", [tokens], [sizes]),
        make_node("ReduceMax", [sizes, "8/last"], [largest])
        if opset >= _AXES_AS_INPUT_FROM
        else make_node("ReduceMax", [sizes], [largest], axes=[-1]),
        make_node("Add", [largest, "8/tiny"], [scale]),
        make_node("Div", [tokens, scale], [unit]),
        make_node("QuantizeLinear", [unit, "8/step", "8/zero"], [rounded]),
    ]
