"""The two ways to run a model: ONNX Runtime and torch."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.core.errors import InputError, LinkwrightError, import_extra
from linkwright.encoders.eight_bits import eight_bit_model
from linkwright.encoders.model_files import ModelFiles, first_line

# Larger batches fall out of a CPU's cache and run slower.
_CPU_TOKENS = 512
_GPU_TOKENS = 16_384
# What torch's exporter calls the outputs of the embeddings and of each block of a BERT-like model.
_LAYER_OUTPUT = re.compile(
    rb"/(?:embeddings/LayerNorm|(?:encoder|transformer)/layer\.(\d+)/"
    rb"(?:output/LayerNorm|output_layer_norm))/(?:Add_1|LayerNormalization)_output_0"
)


class Network(Protocol):
    """Turns unpadded ids (texts, tokens) into hidden states (texts, tokens, layers × width)."""

    batch_tokens: int
    uses_all_cores: bool

    def run(self, ids: Ints, layers: Sequence[int], /) -> Floats: ...


@contextmanager
def blaming(path: Path, action: str) -> Iterator[None]:
    try:
        yield
    except LinkwrightError:
        raise
    except Exception as error:  # neither runtime's errors share a narrower class
        raise InputError(path, f"cannot {action} the model: {first_line(error)}") from error


def _pick(states: Sequence[Any], layers: Sequence[int]) -> list[Any]:
    if not all(-len(states) <= layer < len(states) for layer in layers):
        raise LinkwrightError(f"this model has layers 0 to {len(states) - 1}, not {list(layers)}")
    return [states[layer] for layer in layers]


class OnnxNetwork:
    """A model in ONNX Runtime, on the CPU."""

    # A batch on each core is quicker than all cores on each batch.
    uses_all_cores = False
    batch_tokens = _CPU_TOKENS

    def __init__(self, files: ModelFiles, *, quantized: bool) -> None:
        assert files.onnx is not None
        config = files.settings("config.json")
        self._files, self._path, self._quantized = files, files.onnx, quantized
        self._depth = config.get("num_hidden_layers", config.get("n_layers"))
        self._sessions: dict[tuple[int, ...], tuple[Any, list[str]]] = {}

    def run(self, ids: Ints, layers: Sequence[int], /) -> Floats:
        if (key := tuple(layers)) not in self._sessions:
            with blaming(self._path, "load"):
                self._open(key)
        session, outputs = self._sessions[key]
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape, np.int64)[1],
        }
        feed = {node.name: known[node.name] for node in session.get_inputs() if node.name in known}
        with blaming(self._path, "run"):
            states = session.run(outputs, feed)
        if states[0].ndim != 3:
            raise InputError(self._path, "not a text encoder: it gives no vector per token")
        return np.concatenate(states, axis=2, dtype=np.float32)

    def _open(self, layers: tuple[int, ...]) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.intra_op_num_threads = 1
        model, folder = (
            eight_bit_model(self._files) if self._quantized else (b"", self._path.parent)
        )
        names: list[str | None] = [None]
        if layers != (-1,):
            model = model or self._path.read_bytes()
            names = _pick([*self._inner_layers(model), None], layers)
            # Joined protobuf messages merge, so this adds ModelProto.graph.output.name.
            inner = dict.fromkeys(filter(None, names))
            model += b"".join(_field(7, _field(12, _field(1, name.encode()))) for name in inner)
        if model:
            options.add_session_config_entry(
                "session.model_external_initializers_file_folder_path", str(folder)
            )
        session = onnxruntime.InferenceSession(
            model or self._path, options, ["CPUExecutionProvider"]
        )
        # It would keep this copy of the file, in case it is asked to change providers.
        session._model_bytes = None
        offered = [node.name for node in session.get_outputs()]
        last = next((n for n in ("last_hidden_state", "token_embeddings") if n in offered), None)
        if last is None and offered[0] == "logits":
            raise InputError(self._path, "gives a task's logits: export it for feature extraction")
        self._sessions[layers] = session, [name or last or offered[0] for name in names]
        # Any session gives the last layer, which saves loading the weights again.
        self._sessions.setdefault((-1,), (session, [last or offered[0]]))

    def _inner_layers(self, model: bytes) -> list[str]:
        found = {int(hit[1] or -1) + 1: hit[0].decode() for hit in _LAYER_OUTPUT.finditer(model)}
        if not self._depth or not found.keys() >= set(range(self._depth)):
            raise InputError(self._path, "does not name its inner layers: use its torch weights")
        return [found[layer] for layer in range(self._depth)]


def _field(number: int, content: bytes) -> bytes:
    """Write a protobuf field of under 128 bytes, whose length therefore takes one."""
    return bytes([number << 3 | 2, len(content)]) + content


class TorchNetwork:
    """A model in transformers. Code that comes with a model is never run."""

    uses_all_cores = True

    def __init__(self, folder: Path, *, device: str | None) -> None:
        self._torch = import_extra("torch", "torch")
        self._folder = folder
        transformers = import_extra("transformers", "torch")
        with blaming(folder, "load"), quietly(transformers.logging):
            model, report = transformers.AutoModel.from_pretrained(
                folder,
                trust_remote_code=False,
                weights_only=True,
                local_files_only=True,
                output_loading_info=True,
            )
            unused = ("pooler.", "decoder.")
            if lost := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
                raise InputError(folder, f"lacks {len(lost)} weights, such as {lost[0]}")
            self._device = device or ("cuda" if self._torch.cuda.is_available() else "cpu")
            encoder = model.get_encoder() if model.config.is_encoder_decoder else model
            self._model = encoder.float().to(self._device).eval()
        self.batch_tokens = _CPU_TOKENS if self._device == "cpu" else _GPU_TOKENS

    def run(self, ids: Ints, layers: Sequence[int], /) -> Floats:
        torch, inner = self._torch, tuple(layers) != (-1,)
        with blaming(self._folder, "run"), torch.inference_mode():
            tensor = torch.from_numpy(ids).to(self._device)
            output = self._model(
                input_ids=tensor, attention_mask=torch.ones_like(tensor), output_hidden_states=inner
            )
            states = _pick(output.hidden_states, layers) if inner else [output.last_hidden_state]
            return np.asarray(torch.cat(states, dim=2).cpu().numpy())


@contextmanager
def quietly(logging: Any) -> Iterator[None]:
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
