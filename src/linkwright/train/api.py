"""`linkwright train` as one call, and the methods that it knows."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from linkwright.core.errors import InputError, LinkwrightError, warn
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import MANIFEST
from linkwright.formats import read_entities
from linkwright.linkers import BaseLinker
from linkwright.pipeline.choice import given, source_reading, target_of
from linkwright.pipeline.stored import load_linker
from linkwright.pipeline.tasks import choose_task
from linkwright.train.arguments import TrainingArguments
from linkwright.train.base import CHECKPOINT
from linkwright.train.fine_tuning import fine_tune, fine_tune_blink
from linkwright.train.trainers import CrossEncoderTrainer, Trainer

# Linkers that learn by `fit` and `save`, on the base install, and the options that they take.
_FITTED = {
    "classifier": ("linkwright.linkers.tables.classifier:FeatureClassifierLinker", set()),
    "mention": ("linkwright.linkers.mentions:MentionLinker", {"encoder"}),
    "sense-alignment": (
        "linkwright.linkers.sense_alignment.linker:SenseAlignmentLinker",
        {"encoder"},
    ),
}
# Models of `linkwright.neural`, and what trains them.
_NEURAL: dict[str, Callable[..., None]] = {
    "glossbert": partial(fine_tune, "GlossBertEncoder", CrossEncoderTrainer),
    "cross-encoder": partial(fine_tune, "CrossEncoder", CrossEncoderTrainer),
    "bi-encoder": partial(fine_tune, "BiEncoder", Trainer),
    "refined": partial(fine_tune, "ReFinEDModel", CrossEncoderTrainer),
    "blink": fine_tune_blink,
}
_DEFAULTS = {
    "ea": "classifier",
    "el": "mention",
    "wsd": "glossbert",
    "wsa": "sense-alignment",
}

_logger = logging.getLogger(__name__)


def train(
    source: Any,
    target: Any,
    known: Any,
    output: PathLike,
    method: str | None = None,
    task: str | None = None,
    *,
    validation: Any = None,
    encoder: PathLike | None = None,
    max_length: int | None = None,
    source_id: str | None = None,
    target_id: str | None = None,
    source_label: str | Sequence[str] | None = None,
    target_label: str | Sequence[str] | None = None,
    **arguments: Any,
) -> BaseLinker:
    """Learn from known links, save the model in `output`, and return it as `link` would open it.

    `source`, `target`, `known`, `task` and the columns are as for `link`. The other options are
    for the neural methods.

    Args:
        method: `classifier`, `sense-alignment`, `glossbert`, `cross-encoder`, `bi-encoder`,
            `blink`, `refined` or `mention`. The task chooses one.
        validation: Links of other sources, which choose the best epoch. By default a tenth of
            the known sources are held out, if there are 100 or more.
        encoder: The Hugging Face model or the folder to start from. `mention` and
            `sense-alignment` take one too, as in `link`.
        max_length: The most tokens that the model reads at once.
        arguments: Fields of `TrainingArguments`.
    """
    if method is not None and method not in (names := [*_FITTED, *_NEURAL]):
        raise LinkwrightError(f"cannot train {method!r}: use one of {', '.join(sorted(names))}")
    if known is None:
        raise LinkwrightError("there are no known links to learn from")
    _check_output(Path(output))
    arguments = given(**arguments)
    args = TrainingArguments(output, **arguments)
    target = target_of(target, target_id, target_label, None)
    source = read_entities(
        source, name="source", **source_reading(target, task, source_id, source_label)
    )
    if source.origin.kind == "text":
        raise InputError(source.origin.name, "plain text has no marked mentions to learn from")
    task = choose_task(source, target, task)
    if method is None and task == "ea" and source.graph is not None:
        warn(
            "the classifier learns nothing from a graph's structure; "
            "`linkwright link --known` does, with no training"
        )
    method = method or _DEFAULTS[task]
    options = given(validation=validation, encoder=encoder, max_length=max_length)
    if method in _FITTED and (unused := {*options, *arguments} - _FITTED[method][1]):
        raise LinkwrightError(
            f"the {method} method takes no {min(unused)}; {', '.join(sorted(_NEURAL))} do"
        )
    _logger.info("training on %s, method %s", source.origin.name, method)
    if method in _FITTED:
        resolve_name(_FITTED[method][0])(**options).fit(source, target, known).save(output)
    else:
        _NEURAL[method](args, source, target, known, **options)
    _logger.info("saved the model in %s", output)
    return load_linker(output)


def _check_output(folder: Path) -> None:
    """Refuse, before the work, a place where a model's files would land on other things."""
    try:
        held = {path.name for path in folder.iterdir()} if folder.exists() else set()
    except OSError as error:
        raise InputError(folder, f"cannot keep a model here: {error.strerror}") from error
    if held and not held & {MANIFEST, CHECKPOINT}:
        raise InputError(folder, "this folder holds other files; give a new one for the model")
