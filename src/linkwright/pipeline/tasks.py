"""Which of the four tasks two inputs pose."""

from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.mentions import has_spans
from linkwright.core.source import EntitySource

TASKS = ("ea", "el", "wsd", "wsa")
_HEADWORDS = {"lemma", "headword"}


def choose_task(source: Entities, target: Entities | EntitySource, task: str | None = None) -> str:
    """Return the task that was named, once checked, or else the one that the inputs suggest."""
    if task is not None:
        if task not in TASKS:
            raise LinkwrightError(f"unknown task {task!r}: use one of {', '.join(TASKS)}")
        return task
    if source.origin.kind in ("text", "mentions") or has_spans(source):
        return "wsd" if _lists_senses(target) else "el"
    if _lists_senses(target) and _lists_senses(source):
        return "wsa"
    return (target.task if isinstance(target, EntitySource) else None) or "ea"


def _lists_senses(side: Entities | EntitySource) -> bool:
    if isinstance(side, EntitySource):
        return side.task == "wsd"
    origin = side.origin
    headed = _HEADWORDS & {column.strip().lower() for column in origin.label_columns}
    return origin.kind == "senses" or bool(headed and origin.description_column)
