"""Exported models, run by ONNX Runtime with no torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import MANIFEST, read_manifest
from linkwright.core.system.threads import thread_count
from linkwright.encoders.networks import blaming
from linkwright.neural.documents import DocumentModel, read_weights
from linkwright.neural.inference import FORMAT_VERSION, GRAPH, Model, PairModel, VectorModel
from linkwright.neural.inputs import Reader, Row, stack


class Settings(NamedTuple):
    """A saved model's manifest. `onnx` says whether its graph was made from its latest weights."""

    max_length: int
    positions: int | None
    untrained: bool
    onnx: bool


def read_settings(folder: PathLike, kind: str) -> Settings:
    """Read and check a saved model's manifest."""
    manifest = read_manifest(folder, kind, FORMAT_VERSION)
    for name, wanted in Settings.__annotations__.items():
        if not isinstance(manifest.get(name), wanted):
            raise InputError(Path(folder, MANIFEST), f"damaged: {name} is missing or wrong")
    return Settings._make(map(manifest.get, Settings._fields))


def has_sense_prior(folder: PathLike, kind: str) -> bool:
    """Say whether a saved model adds each sense's prior to its network's score."""
    return read_manifest(folder, kind, FORMAT_VERSION).get("sense_prior") is True


class Graph:
    """An ONNX file, which takes rows of one length."""

    def __init__(self, path: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.intra_op_num_threads = thread_count()
        self._path = path
        with blaming(path, "load"):
            self._session: Any = onnxruntime.InferenceSession(
                str(path), options, ["CPUExecutionProvider"]
            )

    def __call__(self, rows: Sequence[Row]) -> Floats:
        arrays = stack(rows)
        with blaming(self._path, "run"):
            feed = {node.name: arrays[node.name] for node in self._session.get_inputs()}
            return np.asarray(self._session.run(None, feed)[0])


class _Exported(Model):
    def __init__(self, folder: PathLike, kind: str) -> None:
        settings = read_settings(folder, kind)
        self.kind, self.untrained = kind, settings.untrained
        self.reader = Reader(Path(folder), settings.max_length, settings.positions)
        self._graph = Graph(Path(folder, GRAPH))

    def _run(self, rows: Sequence[Row]) -> Floats:
        return self._graph(rows)


class ExportedPairModel(PairModel, _Exported):
    """An exported `CrossEncoder` or `GlossBertEncoder`."""

    def __init__(self, folder: PathLike, kind: str) -> None:
        super().__init__(folder, kind)
        self.sense_prior = has_sense_prior(folder, kind)


class ExportedVectorModel(VectorModel, _Exported):
    """An exported `BiEncoder`."""


class ExportedDocumentModel(DocumentModel, _Exported):
    """An exported `ReFinEDModel`."""

    def __init__(self, folder: PathLike, kind: str) -> None:
        super().__init__(folder, kind)
        self._head = read_weights(folder)

    def _weights(self) -> Floats:
        return self._head
