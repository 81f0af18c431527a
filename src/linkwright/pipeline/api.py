"""`linkwright.link`: the door to the driver."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from linkwright.blocking import BlockingStrategy
from linkwright.core.links import Links
from linkwright.core.system.files import PathLike
from linkwright.encoders import Encoder
from linkwright.matching import (
    Matcher,
)
from linkwright.pipeline.driver import run
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.options import Options

if TYPE_CHECKING:
    from linkwright.llm import LlmClient


def link(
    source: Any,
    target: Any,
    *,
    known: Any = None,
    rejected: Any = None,
    task: str | None = None,
    method: str | BaseLinker | None = None,
    match: str | Matcher = "auto",
    min_probability: float | None = None,
    min_precision: float | None = None,
    top_k: int | None = None,
    blocking: BlockingStrategy | None = None,
    graph: Any = None,
    source_id: str | None = None,
    target_id: str | None = None,
    source_label: str | Sequence[str] | None = None,
    target_label: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    must_agree: str | Sequence[str] | None = None,
    compare: str | Sequence[str] | None = None,
    model: PathLike | None = None,
    evidence: str | Collection[str] | None = None,
    encoder: str | Encoder | None = None,
    relations: bool | None = None,
    preset: str | None = None,
    under: str | Sequence[str] | None = None,
    recogniser: Any = None,
    trust_remote_code: bool = False,
    min_length: int | None = None,
    skip_words: str | Collection[str] | None = None,
    longest_only: bool | None = None,
    llm: "str | LlmClient | None" = None,
    llm_budget: int | None = None,
    llm_top_k: int | None = None,
    llm_threshold: float | None = None,
    llm_method: str | None = None,
    dry_run: bool = False,
    jobs: int | None = None,
    max_memory: float | None = None,
    ray: str | None = None,
) -> Links:
    """Link each entity of `source` to those of `target` that are the same thing.

    What was chosen, and the outcome, are logged at level INFO.

    Args:
        source: A path, a Polars or pandas frame, a list of `Entity`, or `Entities`.
        target: The same, an `EntitySource`, or a wordnet's path or the word `wordnet`.
        known: Links that are certain: a path, a frame, `Links` or pairs of ids.
        rejected: Pairs that are not links, in the same forms. A source with no target has no
            link besides its known ones.
        task: `ea` (entities), `el` (mentions), `wsd` (words) or `wsa` (two dictionaries' senses).
            By default, what the inputs suggest.
        method: A method's name, or a linker, which is left unchanged. The inputs choose one.
        match: `auto` (the method's own rule), `best`, `one-to-one`, `many`, or a matcher.
            `ranked` decides nothing, and lists each source's `top_k` best.
        min_probability: Replaces the method's own threshold.
        min_precision: Or choose the lowest threshold at which this share of the links is expected
            to be right.
        top_k: How many candidates to list for each source. More than the method's own depth
            also searches deeper; fewer changes no link.
        blocking: Replaces the method's own blocker.
        graph: Relations between the entities, for linkers that use them.
        source_id: The source's id column, if not the one found. So too `target_id`.
        source_label: The source's name column or columns. So too `target_label`.
        ignore: Columns of either table that are no evidence.
        must_agree: `COLUMN` or `COLUMN=COLUMN`, one or several. Rows whose filled values differ
            there never link, unless they are a known link.
        compare: `COLUMN=COLUMN` to pair two columns, with `:KIND` to say what they hold.
        model: The folder of a saved model.
        evidence: For graphs and ontologies, any of `names`, `attributes` and `structure`.
        encoder: A model's name, `none`, or any object with `encode`, to compare by meaning.
        relations: For ontologies, also find broader and narrower classes.
        preset: For words, `fast` or the slower `accurate`.
        under: Keep only these concepts of a target ontology, and those below them.
        recogniser: For plain text, a tagger's name or a function that finds the mentions.
        trust_remote_code: Let a GLiNER recogniser's model run code of its own.
        min_length: For plain text, the fewest characters of a mention.
        skip_words: For plain text, words and phrases that are never a mention by themselves.
        longest_only: For plain text, leave out a mention that lies inside another.
        llm: A language model's name, such as `ollama/llama3.1`, or a client, to check the links.
        llm_budget: The most calls to make, for the least certain sources first.
        llm_top_k: How many candidates the model sees.
        llm_threshold: Skip a source whose first two scores are further apart than this.
        llm_method: `rerank` (the best few candidates), `all`, or `chatea` (ever more of them).
        dry_run: Print what the model would be asked, and return the links without asking it.
        jobs: How many threads to use; by default one for each core.
        max_memory: Refuse a job that needs more gigabytes than this; by default, than are free.
        ray: A Ray cluster's `HOST:PORT`, or `auto`, to link on. `jobs` is then for each worker.
    """
    return run(Options(**locals()))
