"""Which of the four tasks two inputs pose."""

from pkgutil import resolve_name

from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.mentions import has_spans
from linkwright.core.source import EntitySource
from linkwright.formats.tables.columns import is_alias_column

TASKS = ("ea", "el", "wsd", "wsa")
_WITH_SYNONYMS = 0.2  # the least share of a vocabulary's rows
_NOT_TERMS = ("person", "organisation", "address", "country", "code")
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
    if isinstance(target, EntitySource):
        return target.task or "ea"
    return "el" if _maps_terms(source, target) else "ea"


def _maps_terms(source: Entities, target: Entities) -> bool:
    """Tell a table of bare names against a vocabulary: an ontology, or a table with synonyms."""
    if source.origin.kind != "table" or source.graph is not None or _has_synonyms(source):
        return False
    if target.origin.kind == "ontology":
        return True
    if target.origin.kind != "table" or target.graph is not None:
        return False
    # Where both have further columns, those may be compared, as a table's are.
    if not _has_synonyms(target) or (_further_columns(source) and _further_columns(target)):
        return False
    kind_of = resolve_name("linkwright.linkers.tables.comparators:kind_of")
    return kind_of(source.names, target.names) not in _NOT_TERMS


def _has_synonyms(side: Entities) -> bool:
    listed = any(map(is_alias_column, side.origin.label_columns))
    return listed and _WITH_SYNONYMS * len(side) < (side.table["labels"].list.len() > 1).sum()


def _further_columns(side: Entities) -> bool:
    return bool(side.properties.width or side.origin.description_column)


def _lists_senses(side: Entities | EntitySource) -> bool:
    if isinstance(side, EntitySource):
        return side.task == "wsd"
    origin = side.origin
    headed = _HEADWORDS & {column.strip().lower() for column in origin.label_columns}
    return origin.kind == "senses" or bool(headed and origin.description_column)
