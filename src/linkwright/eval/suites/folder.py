"""A run's folder: whose it is, a log of inferences that survives a kill, and the results."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import atomic_file, owner_only
from linkwright.core.system.store import MANIFEST, read_manifest, write_manifest
from linkwright.eval.suites.cases import Model, TestSuite
from linkwright.eval.suites.codec import Codec, UnknownClassError

_KIND, _VERSION = "suite run", 1
_LOG, _RESULTS = "inferences.jsonl", "results.json"
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, ArithmeticError, RecursionError)


def default_folder(model: Model, suite: TestSuite) -> Path:
    """Name a folder that no other model or suite shares, whatever their names hold."""
    suite_name, model_name = (re.sub(r"[\W_]+", "-", x.name)[:40] for x in (suite, model))
    digest = Codec().digest([suite.name, model.name, model.metadata])
    return Path("linkwright-runs", f"{suite_name}_{model_name}_{digest[:12]}")


class InferenceLog:
    """One model's inferences, a line each, under the key of their sample's content.

    Opening it claims the folder for the model, and removes results that are about to be replaced.
    """

    def __init__(self, folder: Path, model: Model, codec: Codec, *, reset: bool) -> None:
        self._path = folder / _LOG
        self._codec = codec
        self._model = codec.digest([model.name, model.metadata])
        code = _code_digest(model.infer)
        if (folder / MANIFEST).exists():
            manifest = read_manifest(folder, _KIND, _VERSION)
            if not reset and self._path.exists() and self._path.stat().st_size:
                self._require_same_model(manifest, model, code)
                code = manifest.get("code")
        elif self._path.exists() or (folder / _RESULTS).exists():
            raise InputError(folder, "holds files that are not a suite run's: give another folder")
        if folder.is_dir():
            with _writing(folder):
                (folder / _RESULTS).unlink(missing_ok=True)
                if reset:
                    self._path.unlink(missing_ok=True)
        owner = {"model": model.name, "metadata": codec.encode(model.metadata)}
        write_manifest(folder, _KIND, _VERSION, {**owner, "digest": self._model, "code": code})

    def _require_same_model(self, manifest: dict[str, Any], model: Model, code: str | None) -> None:
        folder, owner = self._path.parent, manifest.get("model")
        if manifest.get("digest") != self._model:
            whose = f"{owner!r} with other metadata" if owner == model.name else repr(owner)
            raise InputError(
                folder, f"holds a run of the model {whose}: give another folder, or reset=True"
            )
        if code and manifest.get("code") not in (None, code):
            warn(
                f"{folder}: the code of {model.name!r} has changed since inferences were stored. "
                "If its answers have too, change its name or metadata, or pass reset=True."
            )

    def read(self, wanted: Collection[str]) -> dict[str, Any]:
        """Return the usable inferences among those wanted, and cut off a torn last line."""
        found: dict[str, Any] = {}
        unusable: dict[str, str] = {}
        with _writing(self._path), owner_only(self._path).open("ab+") as log:
            log.seek(0)
            whole = 0
            for number, line in enumerate(log, 1):
                if not line.endswith(b"\n"):
                    log.truncate(whole)
                    break
                whole += len(line)
                try:
                    record = json.loads(line)
                    if record["model"] == self._model and record["sample"] in wanted:
                        found[record["sample"]] = self._codec.decode(record["inference"])
                except UnknownClassError as error:
                    unusable[record["sample"]] = f"line {number}: {error}"
                except _DAMAGE:
                    unusable[""] = f"line {number}: damaged"
        causes = [cause for key, cause in unusable.items() if key not in found]
        if causes and len(found) < len(wanted):
            warn(f"{self._path}, {causes[0]}; what cannot be read is inferred again")
        return found

    def add(self, key: str, inference: Any) -> Any:
        """Store an inference, and return it as a resumed run would read it."""
        data = self._codec.encode(inference)
        line = json.dumps({"model": self._model, "sample": key, "inference": data})
        with _writing(self._path), self._path.open("ab") as log:
            log.write(line.encode() + b"\n")
        return self._codec.decode(data)


def write_results(folder: Path, content: Any) -> None:
    """Store a finished run's content, as JSON data."""
    with atomic_file(folder / _RESULTS, private=True) as scratch:
        scratch.write_text(json.dumps(content) + "\n", encoding="utf-8")


def read_results(folder: Path, build: Callable[[Any], Any]) -> Any:
    """Return what `build` makes of a finished run's content."""
    read_manifest(folder, _KIND, _VERSION)
    path = folder / _RESULTS
    if not path.exists():
        raise InputError(folder, "this run did not finish: call test again to resume it")
    try:
        return build(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(path, f"cannot read: {error.strerror}") from error
    except _DAMAGE as error:
        raise InputError(path, "damaged: call test again to rebuild it") from error


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(path, f"cannot write: {error.strerror or error}") from error


def _code_digest(function: Callable[..., Any] | None) -> str | None:
    code = getattr(function, "__code__", None)
    if code is None:
        return None
    constants = [value for value in code.co_consts if isinstance(value, str | int | float)]
    return hashlib.sha256(repr((code.co_code, code.co_names, constants)).encode()).hexdigest()[:32]
