"""`linkwright dedupe`, and its inputs and options for other commands that cluster first."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from linkwright.cli.options import Compare, Ignore, Jobs, MustAgree, Quiet, say_only_warnings
from linkwright.cli.sharing import refuse_overwriting, with_options
from linkwright.core.errors import InputError, LinkwrightError

if TYPE_CHECKING:
    from linkwright.linkers.dedupe.options import DedupeOptions
    from linkwright.linkers.dedupe.result import Clusters

_STORE_PANEL = "Store"


def _options(
    tables: Annotated[
        list[Path] | None, Argument(metavar="TABLE...", help="Where to look for duplicates.")
    ] = None,
    known: Annotated[
        Path | None, Option(metavar="FILE", help="Pairs of rows that are one thing.")
    ] = None,
    rejected: Annotated[
        Path | None, Option(metavar="FILE", help="Pairs of rows that never share a cluster.")
    ] = None,
    min_probability: Annotated[
        float | None,
        Option(metavar="P", help="The least probability at which two clusters are joined."),
    ] = None,
    min_precision: Annotated[
        float | None,
        Option(metavar="P", help="Or the share of the joins that should be right."),
    ] = None,
    ignore: Ignore = None,
    must_agree: MustAgree = None,
    compare: Compare = None,
    duplicate_free: Annotated[
        list[str] | None,
        Option(metavar="TABLE", help="A table with no duplicates of its own; repeatable."),
    ] = None,
    names: Annotated[
        list[str] | None,
        Option("--name", metavar="NAME", help="What to call each table, if not as its file."),
    ] = None,
    id_column: Annotated[
        list[str] | None, Option("--id", metavar="[TABLE:]COLUMN", help="The id column.")
    ] = None,
    label_columns: Annotated[
        list[str] | None,
        Option("--label", metavar="[TABLE:]COLUMN", help="The name column; repeatable."),
    ] = None,
    number_rows: Annotated[
        bool, Option("--number-rows", help="Take the rows' numbers as their ids.")
    ] = False,
    store: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Keep the rows and their cluster ids here, for later runs.",
            rich_help_panel=_STORE_PANEL,
        ),
    ] = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Declare the inputs and options of deduplication. Only the signature is used."""


@dataclass(frozen=True)
class Deduping:
    """The inputs and options that a command was given."""

    options: dict[str, Any]

    def run(self, keep: list[str] | None = None, *, saves: bool = True, **more: Any) -> "Clusters":
        """Make the clusters, having checked the rules to `keep` values by."""
        from linkwright.linkers.dedupe import api
        from linkwright.sources.clusters.merging import read_rules

        return api.run(self.with_more(**more), lambda stack: read_rules(keep, stack), saves=saves)

    def with_more(self, **more: Any) -> "DedupeOptions":
        """Return these flags and more as the options of a job."""
        from linkwright.linkers.dedupe.options import DedupeOptions

        options: dict[str, Any] = {
            k: None if v == [] else v for k, v in (self.options | more).items()
        }
        if options.pop("quiet"):
            say_only_warnings()
        options["tables"] = options["tables"] or []
        return DedupeOptions(**options)

    def refuse_overwriting(self, output: Path, *others: Path) -> None:
        """Stop if an output would replace an input, or lie in the store."""
        options, store = self.options, self.options["store"]
        if store is not None and store.resolve() in output.resolve().parents:
            raise InputError(output, "this is inside the store; choose another place")
        inputs = [*(options["tables"] or ()), options["known"], options["rejected"], *others]
        refuse_overwriting(output, inputs)


with_deduping = with_options(_options, Deduping)


@with_deduping
def dedupe(
    deduping: Deduping,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write the clusters here, not to stdout."),
    ] = None,
    join: Annotated[bool, Option("--join", help="Add the rows' own columns.")] = False,
    merged: Annotated[
        Path | None, Option(metavar="FILE", help="Write one record for each cluster here.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(
            metavar="[COLUMN=]RULE",
            help="Which value a merged record takes: commonest (the default), longest, "
            "latest:COLUMN or source:TABLE; repeatable.",
        ),
    ] = None,
    remove: Annotated[
        list[str] | None,
        Option(
            metavar="ID|FILE",
            help="Take this row, or those listed in this file, out of the store; repeatable.",
            rich_help_panel=_STORE_PANEL,
        ),
    ] = None,
    changes: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Write the cluster ids that were merged, split or removed here.",
            rich_help_panel=_STORE_PANEL,
        ),
    ] = None,
    forget: Annotated[
        bool,
        Option(
            "--forget",
            help="Drop the options and pairs that the store has from earlier runs.",
            rich_help_panel=_STORE_PANEL,
        ),
    ] = False,
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Work on the Ray cluster at this HOST:PORT, or auto."),
    ] = None,
) -> None:
    """Put the rows of one TABLE, or of several, that are the same thing into clusters."""
    from linkwright.formats import check_writable
    from linkwright.linkers.dedupe.api import write_on_ray
    from linkwright.linkers.dedupe.result import write_results

    if keep and merged is None:
        raise LinkwrightError("--keep needs a file of merged records (--merged)")
    if changes is not None and deduping.options["store"] is None:
        raise LinkwrightError("--changes needs a store (--store)")
    outputs = [path for path in (output, merged, changes) if path is not None]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise LinkwrightError("give --output, --merged and --changes a file each")
    for path in outputs:
        deduping.refuse_overwriting(path, *map(Path, remove or ()))
        check_writable(path, table=True)
    more: dict[str, Any] = {"remove": remove, "forget": forget, "ray": ray}
    if merged is None and write_on_ray(deduping.with_more(**more), output, join=join):
        return
    clusters = deduping.run(keep, **more)
    if changes is not None:
        write_results(clusters.changes, changes)
    if merged is not None:
        write_results(clusters.merged(keep), merged)
    clusters.write(output, join=join)
