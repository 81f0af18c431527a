"""All that a caller says about one job, and the two sides that it names."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from linkwright.blocking import BlockingStrategy
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.encoders import Encoder
from linkwright.formats import read_entities
from linkwright.matching import Matcher
from linkwright.pipeline.linker import BaseLinker
from linkwright.sources import open_target

if TYPE_CHECKING:
    from linkwright.llm import LlmClient


@dataclass(frozen=True, eq=False)
class Options:
    """The arguments of `linkwright.link`, which describes them."""

    source: Any
    target: Any
    known: Any = None
    rejected: Any = None
    task: str | None = None
    method: str | BaseLinker | None = None
    match: str | Matcher = "auto"
    min_probability: float | None = None
    min_precision: float | None = None
    top_k: int | None = None
    blocking: BlockingStrategy | None = None
    graph: Any = None
    source_id: str | None = None
    target_id: str | None = None
    source_label: str | Sequence[str] | None = None
    target_label: str | Sequence[str] | None = None
    ignore: str | Sequence[str] | None = None
    must_agree: str | Sequence[str] | None = None
    compare: str | Sequence[str] | None = None
    model: PathLike | None = None
    evidence: str | Collection[str] | None = None
    encoder: str | Encoder | None = None
    relations: bool | None = None
    preset: str | None = None
    under: str | Sequence[str] | None = None
    recogniser: Any = None
    trust_remote_code: bool = False
    min_length: int | None = None
    skip_words: str | Collection[str] | None = None
    longest_only: bool | None = None
    llm: "str | LlmClient | None" = None
    llm_budget: int | None = None
    llm_top_k: int | None = None
    llm_threshold: float | None = None
    llm_method: str | None = None
    dry_run: bool = False
    jobs: int | None = None
    max_memory: float | None = None
    ray: str | None = None

    def __post_init__(self) -> None:
        if self.top_k is not None:
            require_positive("top_k", self.top_k)
        if self.min_probability is not None and self.min_precision is not None:
            raise LinkwrightError("give --min-probability or --min-precision, not both")
        asking = [*self.given("llm_budget", "llm_top_k", "llm_threshold", "llm_method")]
        if self.llm is None and (asking or self.dry_run):
            flag = (asking[0] if asking else "dry_run").replace("_", "-")
            raise LinkwrightError(f"--{flag} needs a language model (--llm)")
        refused = [name for name in self.needing_whole if name not in ("known", "rejected")]
        if self.ray is not None and refused:
            raise LinkwrightError(f"--ray does not work with --{refused[0]}")

    @property
    def needing_whole(self) -> list[str]:
        """The given options with which a job cannot be cut into batches."""
        columns = "ignore", "must_agree", "compare"
        names = self.given("known", "rejected", "blocking", "graph", "llm", *columns)
        return [name.replace("_", "-") for name in names]

    @property
    def controls(self) -> Any:
        """What the caller says of two tables' columns, as `ColumnControls`, or `None`."""
        if not (said := self.given("ignore", "must_agree", "compare")):
            return None
        kind = resolve_name("linkwright.linkers.tables.controls:ColumnControls")
        return None if (controls := kind.of(**said)) == kind() else controls

    @property
    def target_columns(self) -> tuple[str | None, Sequence[str] | None]:
        """The target's id column and name columns, where they are given."""
        return self.target_id, _as_list(self.target_label)

    def given(self, *names: str) -> dict[str, Any]:
        """Return those of these options that are set."""
        return given(**{name: getattr(self, name) for name in names})

    def read_target(self) -> Entities | EntitySource:
        """Open the target, and keep only the branches that `under` names."""
        id_column, labels = self.target_columns
        target = open_target(self.target, id_column=id_column, label_columns=labels)
        if not (roots := _as_list(self.under)):
            return target
        if isinstance(target, EntitySource):
            raise LinkwrightError(
                "--under needs an ontology; for an index, give it when you build it"
            )
        from linkwright.sources.branches import under

        return under(target, roots)

    def source_reading(self, target: Entities | EntitySource | None) -> dict[str, Any]:
        """Return the source's arguments of `read_entities`, in which a queried target has a say."""
        usual = target.task if isinstance(target, EntitySource) else None
        return {
            "id_column": self.source_id,
            "label_columns": _as_list(self.source_label),
            "as_text": (self.task or usual) in ("el", "wsd"),
        }

    def read_sides(self) -> tuple[Entities, Entities | EntitySource]:
        """Read both sides whole."""
        target = self.read_target()
        return read_entities(self.source, name="source", **self.source_reading(target)), target

    def with_sides(self, source: Entities, target: Entities | EntitySource) -> "Options":
        """Return the same job, for sides that are already read."""
        columns = "source_id", "source_label", "target_id", "target_label"
        spent: dict[str, Any] = dict.fromkeys([*columns, "under"])
        return replace(self, source=source, target=target, **spent)


def given(**options: Any) -> dict[str, Any]:
    """Return the options that are not `None`."""
    return {name: value for name, value in options.items() if value is not None}


def _as_list(names: str | Sequence[str] | None) -> Sequence[str] | None:
    return [names] if isinstance(names, str) else names
