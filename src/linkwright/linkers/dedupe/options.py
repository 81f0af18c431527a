"""All that a caller says about one deduplication."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from linkwright.core.errors import LinkwrightError
from linkwright.core.system.files import PathLike
from linkwright.matching.thresholds import MinPrecision


@dataclass(frozen=True, eq=False)
class DedupeOptions:
    """The arguments of `linkwright.dedupe`, which describes them."""

    tables: Sequence[Any]
    known: Any = None
    rejected: Any = None
    min_probability: float | None = None
    min_precision: float | None = None
    ignore: Any = None
    must_agree: Any = None
    compare: Any = None
    duplicate_free: str | Sequence[str] | None = None
    names: str | Sequence[str] | None = None
    id_column: str | Sequence[str] | Mapping[str, str] | None = None
    label_columns: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None = None
    number_rows: bool = False
    store: PathLike | None = None
    remove: Any = None
    forget: bool = False
    jobs: int | None = None
    ray: str | None = None

    def __post_init__(self) -> None:
        if self.min_probability is not None and not 0 <= self.min_probability <= 1:
            raise LinkwrightError(
                f"min_probability must be from 0 to 1, not {self.min_probability}"
            )
        if self.min_precision is not None:
            MinPrecision(self.min_precision)
            if self.min_probability is not None:
                raise LinkwrightError("give --min-probability or --min-precision, not both")
        if self.store is None and (self.remove is not None or self.forget):
            raise LinkwrightError(
                f"--{'forget' if self.forget else 'remove'} needs a store (--store)"
            )
        if self.store is not None and self.ray is not None:
            raise LinkwrightError("--ray does not work with --store")
        if self.store is None and not self.tables:
            raise LinkwrightError("give at least one table, or a store (--store)")
        names = as_list(self.names)
        if names and (len(names) != len(self.tables) or len({*names, ""}) <= len(names)):
            raise LinkwrightError(f"give each of the {len(self.tables)} tables a name of its own")
        if self.number_rows and self.id_column:
            raise LinkwrightError("give --number-rows or --id, not both")


def as_list(texts: str | Sequence[str] | None) -> list[str]:
    """Return an option that may be given once or several times as a list."""
    return [texts] if isinstance(texts, str) else list(texts or ())
