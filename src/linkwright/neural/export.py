"""Writing a torch model as an ONNX graph."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from linkwright.core.errors import LinkwrightError
from linkwright.neural.exported import Graph
from linkwright.neural.inputs import Reader, Row
from linkwright.neural.texts import Passage

# Rows are never padded at inference, so the graph needs no attention mask.
_INPUTS = ("input_ids", "token_type_ids", "pooling_mask")
_TOLERANCE = 1e-3


class _OnTensors(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, token_type_ids: Tensor, pooling_mask: Tensor) -> Any:
        return self.model._compute(input_ids, token_type_ids, pooling_mask)


def write_graph(model: Any, path: Path) -> None:
    """Trace a `NeuralModel`, and check the graph against it on inputs of another shape."""
    traced, checked = _sample(model.reader, 1) * 2, _sample(model.reader, 12) * 3
    device, training = model.device, model.training
    try:
        model.cpu().eval()
        tensors = model._tensors(traced)
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")  # of what tracing might miss, which is checked below
            torch.onnx.export(
                _OnTensors(model).eval(),
                tuple(tensors[name] for name in _INPUTS),
                str(path),
                input_names=list(_INPUTS),
                output_names=["output"],
                dynamic_axes={name: {0: "rows", 1: "tokens"} for name in _INPUTS},
                opset_version=17,
                dynamo=False,
            )
            expected = model._run(checked)
    finally:
        model.to(device).train(training)
    if not np.allclose(Graph(path)(checked), expected, rtol=_TOLERANCE, atol=_TOLERANCE):
        raise LinkwrightError("this model cannot be exported: its ONNX graph gives other results")


def _sample(reader: Reader, repeats: int) -> list[Row]:
    return reader.pairs([(Passage("a b " * repeats, (0, 1)), Passage("c " * repeats))])
