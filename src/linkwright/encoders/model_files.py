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

from linkwright.core.errors import InputError, LinkwrightError, import_extra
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
    with suppress(InputError, KeyError, TypeError):
        noted = read_manifest(receipt, _RECEIPT, 1)
        files = ModelFiles(Path(noted["folder"]), tuple(noted["names"]))
        if all((files.folder / file).is_file() for file in files.names):
            return files
    try:
        files = _download(name)
    except LinkwrightError:
        raise
    except Exception as error:  # each release of the client has its own HTTP library's errors
        if (cached := _in_hub_cache(name)) is not None:
            return cached
        raise LinkwrightError(
            f"cannot download the encoder {name!r} ({first_line(error)}): check the name and the "
            "network, give a local folder as --encoder, or use --encoder none"
        ) from error
    with suppress(InputError):  # a read-only cache only costs another look at the Hub
        write_manifest(receipt, _RECEIPT, 1, {"folder": str(files.folder), "names": files.names})
    return files


def _download(name: str) -> ModelFiles:
    from huggingface_hub import hf_hub_download, list_repo_files

    names = _choose(name, list_repo_files(name))
    if not any(file.endswith(".onnx") for file in names):
        import_extra("transformers", "torch")  # before fetching weights that could not be run
    logging.getLogger(__name__).info("Fetching the encoder %s, this once", name)
    folder = Path(hf_hub_download(name, "config.json")).parent.absolute()
    for file in names:
        hf_hub_download(name, file, revision=folder.name)
    return ModelFiles(folder, names)


def _in_hub_cache(name: str) -> ModelFiles | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError, OSError):
        if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            return _in_folder(Path(config).parent)
    return None


def _in_folder(folder: Path) -> ModelFiles:
    paths = [*folder.glob("*"), *folder.glob("*/*")]
    present = [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
    return ModelFiles(folder.absolute(), _choose(str(folder), present))


def _choose(model: str, present: Collection[str]) -> tuple[str, ...]:
    def matching(*patterns: str) -> list[str]:
        return [
            name
            for name in present
            if any(fnmatchcase(name, p) and name.count("/") == p.count("/") for p in patterns)
        ]

    if "config.json" not in present:
        raise InputError(model, "not a text encoder: it has no config.json")
    graph = next((name for name in _ONNX if name in present), None)
    if graph:
        weights = matching(graph, f"{graph}[._]data*")
    else:
        weights = matching(_TORCH[0]) or matching(_TORCH[1])
    if not weights:
        raise InputError(model, "has no model.onnx, model.safetensors or pytorch_model.bin")
    tokenizer = matching("tokenizer.json") or matching(*_VOCABULARIES)
    if not tokenizer:
        raise InputError(model, "has no tokenizer.json or vocabulary")
    return tuple(sorted([*weights, *tokenizer, *matching(*_SETTINGS)]))
