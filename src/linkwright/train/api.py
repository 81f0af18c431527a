"""`linkwright train` as one call."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from linkwright.core.errors import InputError, LinkwrightError, warn
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import MANIFEST
from linkwright.linkers import BaseLinker
from linkwright.pipeline.options import Options, given
from linkwright.pipeline.registry import METHODS, load_linker
from linkwright.pipeline.tasks import choose_task
from linkwright.train import methods
from linkwright.train.arguments import TrainingArguments
from linkwright.train.base import CHECKPOINT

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

    `source`, `target`, `known`, `task` and the columns are as for `link`. `known` may be `None` for
    two tables. The other options are for the neural methods.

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
    trainable = {name: row for name, row in METHODS.items() if row.trainer}
    if method is not None and method not in trainable:
        raise LinkwrightError(f"cannot train {method!r}: use one of {', '.join(sorted(trainable))}")
    _check_output(Path(output))
    arguments = given(**arguments)
    TrainingArguments(output, **arguments)  # a bad value is refused before anything is read
    source, target = Options(
        source,
        target,
        task=task,
        source_id=source_id,
        target_id=target_id,
        source_label=source_label,
        target_label=target_label,
    ).read_sides()
    if source.origin.kind == "text":
        raise InputError(source.origin.name, "plain text has no marked mentions to learn from")
    task = choose_task(source, target, task)
    if method is None and task == "ea" and source.graph is not None:
        warn(
            "the classifier learns nothing from a graph's structure; "
            "`linkwright link --known` does, with no training"
        )
    method = method or next(name for name, row in trainable.items() if row.trained_for == task)
    if known is None and method != "classifier":
        raise LinkwrightError(f"the {method} method needs known links to learn from (--known)")
    row, options = (
        trainable[method],
        given(validation=validation, encoder=encoder, max_length=max_length),
    )
    if row.trainer == "fit" and (unused := {*options, *arguments} - set(row.takes)):
        neural = sorted(name for name, other in trainable.items() if other.trainer != "fit")
        raise LinkwrightError(f"the {method} method takes no {min(unused)}; {', '.join(neural)} do")
    args = TrainingArguments(output, **methods.RECIPES.get(method, {}) | arguments)
    _logger.info("training on %s, method %s", source.origin.name, method)
    getattr(methods, str(row.trainer))(row.linker_class, args, source, target, known, **options)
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
