"""Finding a model's files, in a folder or on the Hugging Face Hub."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from linkwright.core.errors import InputError, LinkwrightError, import_extra, warn
from linkwright.core.system.cache import cache_folder
from linkwright.core.system.store import read_manifest, write_manifest

_ONNX = ("onnx/model.onnx", "model.onnx")
_TORCH = ("model*.safetensors*", "pytorch_model*.bin*")
_SETTINGS = (
    "config.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer_config.json",
    "[0-9]_*/config.json",
    "[0-9]_Dense/model.safetensors",
)
_VOCABULARIES = ("vocab.*", "merges.txt", "*.model", "added_tokens.json", "special_tokens_map.json")
HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_RECEIPT = "encoder download"
# Our shipped weights and recorded figures depend on these very files.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
# What `_download` fetches of the default encoder's revision, so the Hub need not be asked.
_KNOWN_FILES = {
    "Xenova/all-MiniLM-L6-v2": (
        "config.json",
        "onnx/model.onnx",
        "tokenizer.json",
        "tokenizer_config.json",
    )
}
_GRAPH_TAIL = 1 << 22


@dataclass(frozen=True)
class ModelFiles:
    """The files that decide a model's vectors, as paths within `folder`."""

    folder: Path
    names: tuple[str, ...]

    @property
    def onnx(self) -> Path | None:
        return next((self.folder / name for name in self.names if name.endswith(".onnx")), None)

    def settings(self, name: str) -> Any:
        """Read one of the model's JSON files. One that it lacks is empty."""
        if name not in self.names:
            return {}
        try:
            return json.loads((self.folder / name).read_bytes())
        except (OSError, ValueError) as error:
            line = getattr(error, "lineno", None)
            raise InputError(self.folder / name, "cannot read this as JSON", line) from error

    @cached_property
    def digest(self) -> str:
        """A hash of the files' content, so that it does not matter where they lie."""
        whole = hashlib.sha256()
        for name in self.names:
            try:
                with (self.folder / name).open("rb") as file:
                    whole.update(hashlib.file_digest(file, "sha256").digest())
            except OSError as error:
                raise InputError(self.folder / name, f"cannot read: {error.strerror}") from error
        return whole.hexdigest()


def first_line(error: BaseException) -> str:
    """Shorten another library's error to fit in one of ours."""
    return str(error).strip().partition("\n")[0][:200].rstrip(". ") or type(error).__name__


def find_model(name: str) -> ModelFiles:
    """Find a model's files. The network is used only until a download has once finished."""
    folder = Path(name).expanduser()
    if name and os.path.isdir(folder):  # noqa: PTH112 (`is_dir` raises on a long name)
        return _in_folder(folder)
    if not HUB_NAME.fullmatch(name):
        raise LinkwrightError(f"the encoder {name!r} is neither a folder nor a Hugging Face name")
    # The Hub's own cache cannot tell a file that a model lacks from one not yet fetched.
    receipt = cache_folder("encoders", name.replace("/", "--"))
    earlier = None
    with suppress(InputError, KeyError, TypeError):
        noted = read_manifest(receipt, _RECEIPT, 1)
        files = ModelFiles(Path(noted["folder"]), tuple(noted["names"]))
        if all((files.folder / file).is_file() for file in files.names):
            if _is_pinned(name, files) and not _gives_logits(files.onnx):
                return files
            earlier = files
    try:
        files = _downloaded(name) or _download(name)
    except LinkwrightError:
        raise
    except Exception as error:  # each release of the client has its own HTTP library's errors
        if (cached := _in_hub_cache(name) or earlier) is None:
            raise LinkwrightError(
                f"cannot download the encoder {name!r} ({first_line(error)}): check the name and "
                "the network, give a local folder as --encoder, or use --encoder none"
            ) from error
        if not _is_pinned(name, cached):
            warn(
                f"cannot download {name} at revision {REVISIONS[name][:8]}, on which Linkwright's "
                f"weights were fitted; revision {cached.folder.name[:8]} is used, "
                "so results may differ"
            )
        return cached
    with suppress(InputError):  # a read-only cache only costs another look at the Hub
        write_manifest(receipt, _RECEIPT, 1, {"folder": str(files.folder), "names": files.names})
    return files


def note_substitute(given: str, fitted_on: str) -> None:
    """Say that an encoder stands in for the one that some weights were fitted on."""
    revision = f" at revision {REVISIONS[fitted_on][:8]}" if fitted_on in REVISIONS else ""
    fact = f"the weights were fitted on {fitted_on}{revision}"
    if Path(given).expanduser().is_dir():
        logging.getLogger(__name__).info("%s, so %s must be a copy of that", fact, given)
    else:
        warn(f"{fact}; with {given} in its place, the results will be worse")


def _is_pinned(name: str, files: ModelFiles) -> bool:
    """The Hub's cache names a model's folder by its revision."""
    return REVISIONS.get(name, files.folder.name) == files.folder.name


def _downloaded(name: str) -> ModelFiles | None:
    """Return a model whose files are known, if the Hub's cache has them all."""
    if name not in _KNOWN_FILES:
        return None
    from huggingface_hub.constants import HF_HUB_CACHE  # the client itself is slow to import

    folder = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", REVISIONS[name])
    files = ModelFiles(folder.absolute(), _KNOWN_FILES[name])
    return files if all((folder / file).is_file() for file in files.names) else None


def _download(name: str) -> ModelFiles:
    from huggingface_hub import hf_hub_download, list_repo_files

    present = list_repo_files(name, revision=REVISIONS.get(name))
    _choose(name, present)
    config = Path(hf_hub_download(name, "config.json", revision=REVISIONS.get(name)))
    folder = config.parent.absolute()
    logging.getLogger(__name__).info("Fetching the encoder %s, this once", name)

    def fetched(*, with_onnx: bool) -> ModelFiles:
        files = ModelFiles(folder, _choose(name, present, with_onnx=with_onnx))
        if files.onnx is None:
            import_extra("transformers", "torch")  # before fetching weights that could not be run
        for file in files.names:
            hf_hub_download(name, file, revision=folder.name)
        return files

    # The graph of such a model is exported with its head, so is not worth fetching.
    is_fill_mask = b"ForMaskedLM" in config.read_bytes() and "modules.json" not in present
    files = fetched(with_onnx=not is_fill_mask)
    return fetched(with_onnx=False) if _gives_logits(files.onnx) else files


def _gives_logits(graph: Path | None) -> bool:
    """Tell whether a graph ends in a task's head. Its outputs are listed after its weights."""
    if graph is None:
        return False
    with suppress(OSError), graph.open("rb") as file:
        file.seek(max(0, graph.stat().st_size - _GRAPH_TAIL))
        outputs = set(re.findall(rb"(?s)\x62..?\n.(\w+)\x12", file.read()))
        return b"logits" in outputs and not outputs & {b"last_hidden_state", b"token_embeddings"}
    return False


def _in_hub_cache(name: str) -> ModelFiles | None:
    from huggingface_hub import try_to_load_from_cache

    for revision in dict.fromkeys([REVISIONS.get(name), None]):
        with suppress(ValueError, OSError):
            config = try_to_load_from_cache(name, "config.json", revision=revision)
            if isinstance(config, str):
                return _in_folder(Path(config).parent)
    return None


def _in_folder(folder: Path) -> ModelFiles:
    paths = [*folder.glob("*"), *folder.glob("*/*")]
    present = [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
    files = ModelFiles(folder.absolute(), _choose(str(folder), present))
    if _gives_logits(files.onnx):
        return ModelFiles(files.folder, _choose(str(folder), present, with_onnx=False))
    return files


def _choose(model: str, present: Collection[str], *, with_onnx: bool = True) -> tuple[str, ...]:
    """Without `with_onnx`, a graph is chosen only where there are no other weights."""

    def matching(*patterns: str) -> list[str]:
        return [
            name
            for name in present
            if any(fnmatchcase(name, p) and name.count("/") == p.count("/") for p in patterns)
        ]

    if "config.json" not in present:
        raise InputError(model, "not a text encoder: it has no config.json")
    graph = next((name for name in _ONNX if name in present), None)
    weights = matching(_TORCH[0]) or matching(_TORCH[1])
    if graph and (with_onnx or not weights):
        weights = matching(graph, f"{graph}[._]data*")
    if not weights:
        raise InputError(model, "has no model.onnx, model.safetensors or pytorch_model.bin")
    tokenizer = matching("tokenizer.json") or matching(*_VOCABULARIES)
    if not tokenizer:
        raise InputError(model, "has no tokenizer.json or vocabulary")
    return tuple(sorted([*weights, *tokenizer, *matching(*_SETTINGS)]))
