"""GLiNER as a recogniser. Its library runs a model's own code unasked, so that is checked first."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from linkwright.core.errors import InputError, LinkwrightError, import_extra
from linkwright.encoders.networks import blaming
from linkwright.text.tokens import windows

DEFAULT_MODEL = "urchade/gliner_small-v2.1"
_TOKEN = re.compile(r"\w+(?:[-_]\w+)*|\S")
_WINDOW = 200
# The settings that name another model, each with the one that may hold a copy of its configuration.
_BACKBONES = {
    "model_name": "encoder_config",
    "labels_encoder": "labels_encoder_config",
    "labels_decoder": "labels_decoder_config",
}


class Gliner:
    """Finds mentions of the types that you name, with GLiNER (Zaratiana et al., NAACL 2024).

    Args:
        types: In plain words, such as `disease` and `drug`.
        model: A Hugging Face name, a folder, or a loaded model.
        trust_remote_code: Load a model that brings code of its own, and so run that code.
    """

    def __init__(
        self,
        types: Sequence[str],
        model: Any = DEFAULT_MODEL,
        threshold: float = 0.5,
        *,
        trust_remote_code: bool = False,
    ) -> None:
        self.types = [types] if isinstance(types, str) else list(types)
        if not self.types:
            raise LinkwrightError("GLiNER needs the types to find, as in gliner:person,company")
        if isinstance(model, str | os.PathLike):
            model = _load(os.fspath(model), trust_remote_code)
        self.model = model
        self.threshold = threshold

    def __call__(self, text: str) -> Iterator[tuple[int, int, str | None]]:
        starts = [*(token.start() for token in _TOKEN.finditer(text)), len(text)]
        for seen, owned in windows(len(starts) - 1, _WINDOW):
            offset = starts[seen.start]
            piece = text[offset : starts[seen.stop]]
            for span in self.model.predict_entities(piece, self.types, threshold=self.threshold):
                if starts[owned.start] <= offset + span["start"] < starts[owned.stop]:
                    yield offset + span["start"], offset + span["end"], span["label"]


def _load(name: str, trust_remote_code: bool) -> Any:
    loader = import_extra("gliner", "gliner").GLiNER
    from huggingface_hub import snapshot_download

    with blaming(Path(name), "load"):
        # What is loaded is the very folder that was checked.
        folder = Path(name if Path(name).exists() else snapshot_download(name))
        for place, settings in [] if trust_remote_code else _configurations(folder):
            if _names_code(settings):
                raise InputError(
                    name,
                    f"{place} names code that loading would run on this machine; "
                    "if you trust its authors, give --trust-remote-code",
                )
        return loader.from_pretrained(os.fspath(folder))


def _configurations(folder: Path) -> Iterator[tuple[str, Any]]:
    """Yield the model's own configurations, and then those of its backbones."""
    from transformers import PretrainedConfig

    main = json.loads((folder / "gliner_config.json").read_bytes())
    for path in sorted(folder.glob("*config.json")):
        yield f"its {path.name}", json.loads(path.read_bytes())
    for key, copy in _BACKBONES.items():
        if backbone := main.get(key):
            try:
                yield f"its backbone {backbone}", PretrainedConfig.get_config_dict(backbone)[0]
            except OSError:
                if not main.get(copy):  # with a copy, which was checked, GLiNER works offline
                    raise


def _names_code(settings: Any) -> bool:
    """Look at any depth for classes of the model's own, and for attention from a repository."""
    if not isinstance(settings, dict):
        return isinstance(settings, list) and any(map(_names_code, settings))
    return any(
        (key == "auto_map" and bool(value))
        or (key.endswith("attn_implementation") and "/" in str(value))
        or _names_code(value)
        for key, value in settings.items()
    )
