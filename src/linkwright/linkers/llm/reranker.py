"""A second opinion from a language model, on the sources that a linker is least sure of."""

import copy
import logging
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, require_positive, warn
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.core.system.progress import track
from linkwright.formats import read_entities
from linkwright.linkers.llm.questions import Questioner, reply_tokens
from linkwright.linkers.llm.selection import Case, choose_cases, with_controls
from linkwright.linkers.llm.verdicts import LlmCounts, RerankedLinks, Verdict
from linkwright.llm import LlmClient, LlmFailure, create_client
from linkwright.pipeline.linker import BaseLinker, Job, read_sides
from linkwright.pipeline.options import given
from linkwright.pipeline.results import with_alternatives
from linkwright.pipeline.tasks import TASKS

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DryRun:
    """The most that a run can cost, if nothing is cached or retried.

    Args:
        prompt_tokens: An estimate, for all the calls together.
        prompt: The first one, if there is any.
        links: The base linker's.
    """

    calls: int
    prompt_tokens: int
    reply_tokens: int
    prompt: str | None
    links: Links

    def __str__(self) -> str:
        cost = (
            f"calls: {self.calls:,}\nprompt tokens: about {self.prompt_tokens:,}\n"
            f"reply tokens: at most {self.reply_tokens:,}"
        )
        return cost if self.prompt is None else f"{cost}\n\n{self.prompt}"


class LlmRerankerLinker(BaseLinker):
    """Lets a model choose among a linker's best candidates. A failed call changes nothing.

    An answer is evidence, which moves the base's probabilities as far as the model has earned. A
    few questions about known or sure links show that; no other sure link is asked about.

    Args:
        client: A client, or a name such as `ollama/llama3.1`.
        task: `ea`, `el`, `wsd` or `wsa`.
        top_k: How many candidates the model sees; `None` for all.
        threshold: Skip a source whose first two scores are further apart than this.
        budget: The most calls to make, for the least certain sources first.
    """

    _breaks_ties_by_position = False
    _base: Links
    _neighbours = 0
    _narrower_windows: tuple[int, ...] = ()

    def __init__(
        self,
        base_linker: BaseLinker,
        client: LlmClient | str,
        task: str = "ea",
        top_k: int | None = 5,
        threshold: float | None = None,
        *,
        budget: int | None = None,
    ) -> None:
        if task not in TASKS:
            raise LinkwrightError(f"unknown task {task!r}: use one of {', '.join(TASKS)}")
        for name, value in ("threshold", threshold), ("budget", budget):
            if value is not None and not value >= 0:
                raise LinkwrightError(f"the model's {name} must be 0 or more, not {value}")
        self.base_linker = base_linker
        self.client = create_client(client) if isinstance(client, str) else client
        self.task = task
        self.top_k = None if top_k is None else require_positive("the model's top_k", top_k)
        self.threshold = threshold
        self.budget = budget
        self.matcher = base_linker.matcher
        self.blocking = base_linker.blocking
        self.rejected = base_linker.rejected
        # A list, so that the copy which `linkwright.link` runs reports back to this linker.
        self._latest = [LlmCounts()]

    @property
    def counts(self) -> LlmCounts:
        """How many sources the latest run asked, skipped, changed and failed."""
        return self._latest[0]

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        """Keep the base linker's scores."""
        return candidates

    def rerank(self, links: Links) -> RerankedLinks:
        """Ask about links that are already made."""
        questioner, cases = self._questioner(links), self._cases(links)
        verdicts: list[Verdict] = []
        left = self.budget
        most = len(self._narrower_windows) + 1
        # Each batch is one that the budget covers at worst, so timing cannot decide who is asked.
        while len(verdicts) < len(cases) and left != 0:
            batch = cases[len(verdicts) :][: None if left is None else max(left // most, 1)]
            verdicts += self._ask_all(questioner, batch, min(most, left or most))
            if left is not None:
                left -= sum(verdict.calls for verdict in verdicts[-len(batch) :])
        result = RerankedLinks(links, verdicts)
        self._latest[0] = result.counts
        _logger.info("%s: %s", self.client.name, result.counts)
        if result.trust is not None:
            said = (
                "it seems to know %.0f%% of its answers and to guess the rest, and counts so much"
            )
            _logger.info(said, 100 * result.trust)
        if failures := Counter(verdict.failure for verdict in verdicts if verdict.failure):
            warn(
                f"{failures.total():,} of {len(verdicts):,} questions failed and changed nothing; "
                f"most often: {failures.most_common(1)[0][0]}"
            )
        return result

    def dry_run(
        self,
        dataset1: Any,
        dataset2: Any,
        graph: Any = None,
        blocking: BlockingStrategy | None = None,
        *,
        known: Any = None,
    ) -> DryRun:
        """Run the base linker, and say what `link` would ask, without a call."""
        links = self._base_links(*self._read(dataset1, dataset2, graph), blocking, known)
        questioner, calls, tokens, prompt = self._questioner(links), 0, 0, None
        for case in self._cases(links):
            if calls == self.budget:
                break
            for width in self._widths(case, None if self.budget is None else self.budget - calls):
                with suppress(LlmFailure):
                    question = questioner.write(case.source, case.pairs[:width])
                    calls, tokens = calls + 1, tokens + question.tokens
                    prompt = prompt or "\n\n".join(
                        f"[{message['role']}]\n{message['content']}"
                        for message in question.messages
                    )
        replies = calls * reply_tokens(self.client.context_tokens)
        return DryRun(calls, tokens, replies, prompt, links)

    def fit(self, source: Any, target: Any, known: Any, validation: Any = None) -> Self:
        """Fit the base linker."""
        self.base_linker.fit(source, target, known, validation)
        return self

    def find_mentions(self, documents: Entities, target: Entities | EntitySource) -> Entities:
        return self.base_linker.find_mentions(documents, target)

    def _read(
        self, dataset1: Any, dataset2: Any, graph: Any
    ) -> tuple[Entities, Entities | EntitySource]:
        source = read_entities(dataset1, name="source", as_text=self.task in ("el", "wsd"))
        return read_sides(source, dataset2, graph)

    def _adapt(
        self,
        source: Entities,
        target: Entities | EntitySource,
        blocking: BlockingStrategy | None,
        known: Any,
    ) -> tuple[Self, Any]:
        linker = copy.copy(self)
        linker._base = self._base_links(source, target, blocking, known)
        return linker, None

    def _propose(
        self, source: Entities, target: Entities | EntitySource, blocking: BlockingStrategy
    ) -> Candidates:
        return self._base.candidates

    def _decide(self, candidates: Candidates, known: Mask) -> Links:
        base = self._base
        if candidates is not base.candidates:  # a subclass has scored them again
            sure = base.candidates.keep(base.chosen & (False if base.known is None else base.known))
            base = self.base_linker._decide(
                candidates, candidates.contains(sure.sources, sure.targets)
            )
            base = base.rematch(self.matcher)
        return self.rerank(base)

    def _base_links(
        self, source: Entities, target: Entities | EntitySource, blocking: Any, known: Any
    ) -> Links:
        base = copy.copy(self.base_linker)
        base.matcher, base.blocking, base.rejected = self.matcher, self.blocking, self.rejected
        base._list_at_most(None)
        # A subclass's own `link` need not take the options that the caller did not use.
        links = base.link(source, target, **given(blocking=blocking, known=known))
        if not isinstance(links, Links):
            links = with_alternatives(links, source, target)
        if self.matcher is not type(base).matcher and links.matcher is not self.matcher:
            links = links.rematch(self.matcher)
        return links

    def _cases(self, links: Links) -> list[Case]:
        cases = choose_cases(links, self.task, self.top_k, self.threshold)
        return with_controls(links, cases, self.top_k, self.budget)

    def _questioner(self, links: Links) -> Questioner:
        context, rethink = self.client.context_tokens, bool(self._narrower_windows)
        return Questioner(links.candidates, self.task, context, self._neighbours, rethink)

    def _widths(self, case: Case, calls: int | None) -> list[int]:
        """Return how many candidates each call shows. With too few calls, the widest remain."""
        widths = [width for width in self._narrower_windows if width < len(case.pairs)]
        return [*widths, len(case.pairs)][-(calls or 0) :]

    def _ask_all(self, questioner: Questioner, cases: Sequence[Case], calls: int) -> list[Verdict]:
        fatal: list[LinkwrightError] = []

        def ask(case: Case) -> Verdict:
            if fatal:
                raise fatal[0]
            try:
                return self._ask(questioner, case, calls)
            except LinkwrightError as error:
                fatal.append(error)
                raise

        pool = ThreadPoolExecutor(self.client.concurrency)
        try:
            futures = [pool.submit(ask, case) for case in cases]
            return [future.result() for future in track(futures, f"Asking {self.client.name}")]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, questioner: Questioner, case: Case, allowed: int) -> Verdict:
        calls, answer, shown = 0, None, case
        try:
            for width in self._widths(case, allowed):
                shown = case.first(width)
                question = questioner.write(case.source, shown.pairs)
                calls += 1
                reply = self.client.complete(
                    question.messages,
                    schema=question.schema,
                    max_tokens=reply_tokens(self.client.context_tokens),
                    check=question.check,
                )
                answer = question.read(reply.data)
                if answer.satisfied:
                    break
        except LlmFailure as error:
            return Verdict(case, calls, failure=str(error) or "the call failed")
        except LinkwrightError:
            raise
        except Exception as error:  # a client of the user's own raises what its library does
            return Verdict(case, calls, failure=f"{type(error).__name__}: {error}")
        return Verdict(shown, calls, answer)
