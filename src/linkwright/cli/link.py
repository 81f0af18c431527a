"""`linkwright link`, and its inputs and options for other commands that link first."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from linkwright.cli.options import (
    Compare,
    Encoder,
    Ignore,
    Jobs,
    MustAgree,
    Preset,
    Quiet,
    Recogniser,
    SourceId,
    SourceLabel,
    TargetId,
    TargetLabel,
    TrustRemoteCode,
    Under,
    say_only_warnings,
)
from linkwright.cli.sharing import refuse_overwriting, with_options
from linkwright.core.errors import LinkwrightError

if TYPE_CHECKING:
    from linkwright.core.links import Links

_LLM_PANEL = "Language model"
_CLIENT_SETTINGS = ("timeout", "retries", "concurrency")


def _llm_option(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel=_LLM_PANEL)


def _options(
    source: Annotated[Path, Argument(metavar="SOURCE", help="What to find partners for.")],
    target: Annotated[Path, Argument(metavar="TARGET", help="Where to find them.")],
    known: Annotated[
        Path | None, Option(help="Links that are certain. They are kept, and learnt from.")
    ] = None,
    rejected: Annotated[
        Path | None, Option(help="Pairs that are not links. They are left out, and learnt from.")
    ] = None,
    task: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="ea (entities), el (mentions), wsd (words) or wsa (two dictionaries' senses), if "
            "not what the inputs suggest.",
        ),
    ] = None,
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="table, graph, ontology, mention, sense or sense-alignment, as the inputs "
            "suggest; or string, exact, lookup, classifier, kge, gcn, rdgcn, "
            "first-sense, lesk, glossbert, cross-encoder, bi-encoder, blink or refined.",
        ),
    ] = None,
    model: Annotated[Path | None, Option(help="The folder of a saved model.")] = None,
    evidence: Annotated[
        str | None,
        Option(metavar="KINDS", help="For graphs, use only some of names,attributes,structure."),
    ] = None,
    encoder: Encoder = None,
    relations: Annotated[
        bool | None,
        Option("--relations", help="For ontologies: also find broader and narrower classes."),
    ] = None,
    preset: Preset = None,
    under: Under = None,
    recogniser: Recogniser = None,
    trust_remote_code: TrustRemoteCode = False,
    min_length: Annotated[
        int | None, Option(metavar="N", help="In plain text, the fewest characters of a mention.")
    ] = None,
    skip_words: Annotated[
        list[str] | None,
        Option("--skip-word", metavar="WORD", help="In plain text, no mention alone; repeatable."),
    ] = None,
    longest_only: Annotated[
        bool | None, Option("--longest-only", help="In plain text, no mention inside another.")
    ] = None,
    match: Annotated[
        str,
        Option(
            metavar="RULE",
            help="auto (the method's own rule), best (for each source), one-to-one, many (every "
            "pair above the threshold) or ranked (decide nothing; list the best candidates).",
        ),
    ] = "auto",
    min_probability: Annotated[
        float | None,
        Option(metavar="P", help="The least probability of a link; by default the method chooses."),
    ] = None,
    min_precision: Annotated[
        float | None,
        Option(
            metavar="P", help="Choose the threshold so that this share of links should be right."
        ),
    ] = None,
    top_k: Annotated[
        int | None, Option(metavar="K", help="How many candidates to list for each source.")
    ] = None,
    llm: Annotated[
        str | None,
        _llm_option("PROVIDER/MODEL", "A language model to check the links: ollama/llama3.1."),
    ] = None,
    llm_budget: Annotated[
        int | None, _llm_option("CALLS", "The most calls, for the least certain sources first.")
    ] = None,
    llm_top_k: Annotated[
        int | None, _llm_option("K", "How many candidates the model sees; 5 for rerank.")
    ] = None,
    llm_threshold: Annotated[
        float | None, _llm_option("GAP", "Skip a source whose best score leads by more than this.")
    ] = None,
    llm_method: Annotated[
        str | None,
        _llm_option("NAME", "rerank (the best few candidates), all, or chatea (ever more)."),
    ] = None,
    llm_timeout: Annotated[
        float | None, _llm_option("SECONDS", "How long to wait for a reply.")
    ] = None,
    llm_retries: Annotated[
        int | None, _llm_option("N", "Further tries when the server is busy or silent.")
    ] = None,
    llm_concurrency: Annotated[int | None, _llm_option("N", "The most calls at once.")] = None,
    llm_context: Annotated[
        int | None, _llm_option("TOKENS", "The model's context, which prompts are cut to fit.")
    ] = None,
    source_id: SourceId = None,
    target_id: TargetId = None,
    source_label: SourceLabel = None,
    target_label: TargetLabel = None,
    ignore: Ignore = None,
    must_agree: MustAgree = None,
    compare: Compare = None,
    jobs: Jobs = None,
    max_memory: Annotated[
        float | None,
        Option(metavar="GB", help="Refuse a job that needs more; by default, than is free."),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Declare the inputs and options of linking. Only the signature is used."""


@dataclass(frozen=True)
class Linking:
    """The inputs and options that a command was given."""

    options: dict[str, Any]

    def arguments(self) -> dict[str, Any]:
        """Return the flags as the arguments of `linkwright.link`."""
        options = {name: None if value == [] else value for name, value in self.options.items()}
        if options.pop("quiet"):
            say_only_warnings()
        settings = {each: options.pop(f"llm_{each}") for each in _CLIENT_SETTINGS}
        client = _client(options["llm"], context_tokens=options.pop("llm_context"), **settings)
        return options | {"llm": client}

    def run(self, *, dry_run: bool = False) -> "Links":
        """Make the links."""
        from linkwright.pipeline import api

        return api.link(**self.arguments(), dry_run=dry_run)

    def refuse_overwriting(self, output: Path) -> None:
        """Stop if an output would replace an input."""
        inputs = [self.options[name] for name in ("source", "target", "known", "rejected")]
        model = self.options["model"]
        refuse_overwriting(output, [*inputs, *(model.glob("*") if model else [])])


with_linking = with_options(_options, Linking)


@with_linking
def link(
    linking: Linking,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write here, in the format of the extension, not to stdout."),
    ] = None,
    join: Annotated[bool, Option("--join", help="Add both tables' own columns.")] = False,
    keep_unmatched: Annotated[
        bool, Option("--keep-unmatched", help="Add a row for each source without a link.")
    ] = False,
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Link on the Ray cluster at this HOST:PORT, or auto."),
    ] = None,
    dry_run: Annotated[
        bool,
        Option(
            "--dry-run",
            help="Print the calls, the tokens and one prompt. Ask and write nothing.",
            rich_help_panel=_LLM_PANEL,
        ),
    ] = False,
) -> None:
    """Link the entities of SOURCE to those of TARGET that are the same thing."""
    from linkwright import formats
    from linkwright.pipeline import driver
    from linkwright.pipeline.options import Options

    if output is not None:
        linking.refuse_overwriting(output)
        formats.check_writable(output)
    if dry_run:
        linking.run(dry_run=True)
    else:
        options = Options(**linking.arguments(), ray=ray)
        driver.write(options, output, join=join, keep_unmatched=keep_unmatched)


def _client(name: str | None, **settings: Any) -> Any:
    given = {setting: value for setting, value in settings.items() if value is not None}
    if name is None:
        if given:
            flag = next(iter(given)).removesuffix("_tokens")
            raise LinkwrightError(f"--llm-{flag} needs a language model (--llm)")
        return None
    from linkwright.llm import create_client

    return create_client(name, **given)
