"""From the model's answers to links: those that prevail, unless they cost another link."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.explanations import Evidence, Explanation
from linkwright.core.links import Links
from linkwright.linkers.llm.questions import Answer
from linkwright.linkers.llm.selection import Case, barred_pairs, held_pairs
from linkwright.linkers.llm.weighing import weigh
from linkwright.matching.coherence import CoherentLinks
from linkwright.pipeline.deciding import has_exclusive_targets

_OUTCOMES = {
    "confirmed": "it chose {}",
    "changed": "it chose {}",
    "none": "it chose none of the candidates",
    "outweighed": "it chose {}, which the other evidence outweighs",
    "control": "it was asked only as a test, and chose {}",
    "overruled": "it chose {}, which was set aside as it clashed with another link",
    "displaced": "its answer about another source took or freed a target",
    "failed": "it gave no usable answer",
}


@dataclass(frozen=True)
class Verdict:
    """What came of asking about one source: an answer, or else the cause of the failure."""

    case: Case
    calls: int
    answer: Answer | None = None
    failure: str | None = None


@dataclass(frozen=True)
class LlmCounts:
    """How a run went. All but `calls` count sources.

    Args:
        asked: Put to the model. With `skipped`, these are all the sources.
        changed: Asked, and now linked otherwise, or no longer linked.
        failed: Asked without a usable answer, and so left as they were.
        none: Answered with "none of these".
        overruled: The model's choice was set aside, as it clashed with another link.
        displaced: Linked otherwise because the answer about another source took or freed a target.
        calls: Questions, those that the cache answered included.
        controls: Asked only to test the model, as their links are known or sure.
        outweighed: The answer was too weak against the other evidence to be followed.
    """

    asked: int = 0
    skipped: int = 0
    changed: int = 0
    failed: int = 0
    none: int = 0
    overruled: int = 0
    displaced: int = 0
    calls: int = 0
    controls: int = 0
    outweighed: int = 0

    def __str__(self) -> str:
        usual = ("asked", "skipped", "changed", "failed")
        rare = {
            "answered none": self.none,
            "as controls": self.controls,
            "outweighed": self.outweighed,
            "overruled": self.overruled,
            "displaced": self.displaced,
            "calls": self.calls if self.calls != self.asked else 0,
        }
        parts = [f"{getattr(self, name):,} {name}" for name in usual]
        return ", ".join(parts + [f"{count:,} {name}" for name, count in rare.items() if count])


class RerankedLinks(Links):
    """A linker's links after a model's verdicts, which still stand when they are matched again.

    Attributes:
        base: The links as they were before.
        counts: How many sources were asked, skipped, changed and failed.
        trust: The estimated share of the model's choices that are not guesses, if any can tell.
    """

    def __init__(self, base: Links, verdicts: Sequence[Verdict]) -> None:
        self.base, self._verdicts = base, verdicts
        before, rows = held_pairs(base), base.candidates.sources
        answered = [(verdict.case, verdict.answer) for verdict in verdicts if verdict.answer]
        chances, picked, refused, knows = weigh(base, answered)
        self.trust = knows if any(case.chances is not None for case, _ in answered) else None
        after, upheld = _apply_verdicts(base, picked, refused)
        moved = set(rows[before != after].tolist())
        overruled = set(rows[picked & ~upheld].tolist())

        self._notes: dict[int, tuple[str, str | None]] = {}
        for verdict in verdicts:
            source, said = verdict.case.source, verdict.answer
            if said is None:
                self._notes[source] = "failed", None
            elif verdict.case.is_control:
                self._notes[source] = "control", said.reason
            elif source in overruled:
                self._notes[source] = "overruled", None
            elif _is_outweighed(verdict.case, said, picked, before & ~refused):
                self._notes[source] = "outweighed", said.reason
            elif said.pair is None:
                self._notes[source] = "none", said.reason
            else:
                self._notes[source] = "changed" if source in moved else "confirmed", said.reason
        changed = moved & ({case.source for case, _ in answered} - overruled)
        self._notes |= dict.fromkeys(moved - changed, ("displaced", None))
        self.counts = LlmCounts(
            asked=len(verdicts),
            skipped=len(base.source) - len(verdicts),
            changed=len(changed),
            failed=len(verdicts) - len(answered),
            none=sum(answer.pair is None for _, answer in answered),
            overruled=len(overruled),
            displaced=len(moved - changed),
            calls=sum(verdict.calls for verdict in verdicts),
            controls=sum(verdict.case.is_control for verdict in verdicts),
            outweighed=sum(outcome == "outweighed" for outcome, _ in self._notes.values()),
        )

        # A reason is about the pair that the model chose, not the source's other links.
        noted = upheld | (after & ~np.isin(rows, rows[upheld]))
        if chances is not None and base.candidates.probabilities is not None:
            unchanged = np.isin(rows, list(overruled))
            chances = np.where(unchanged, base.candidates.probabilities, chances)
        noted_pairs = replace(self._with_notes(noted), probabilities=chances)
        candidates, order = _promote(noted_pairs, upheld)
        known = None if base.known is None else base.known[order]
        chosen = after[order]
        if not base.matcher.decides:
            chosen = base.matcher.match(candidates, known=known).chosen | chosen
        super().__init__(candidates, chosen, base.matcher, known)

    def rematch(self, matcher: Any = None, *, min_probability: float | None = None) -> Links:
        base = self.base.rematch(matcher, min_probability=min_probability)
        return RerankedLinks(base, self._verdicts)

    def explain(self, source_id: str, target_id: str | None = None) -> Explanation:
        """Put the model's verdict, in its own words, before the base linker's evidence."""
        now = super().explain(source_id, target_id)
        row = self.source.positions[source_id]
        if now.target_id is None or row not in self._notes:
            return now
        outcome, reason = self._notes[row]
        detail = _OUTCOMES.get(outcome, "it answered")
        answer = next((v.answer for v in self._verdicts if v.case.source == row), None)
        if answer is not None and answer.pair is not None:
            choice = self.target.ids[self.base.candidates.targets[answer.pair]]
            detail = detail.format("this" if choice == now.target_id else choice)
        else:
            detail = detail.format("none")
        verdict = Evidence("language model", f"{detail}: {reason}" if reason else detail, None)
        # A pick's score was raised to rank it first; the evidence adds up to the earlier one.
        before = self.base.explain(source_id, now.target_id)
        evidence = (verdict, *before.evidence)
        return replace(
            before,
            status=now.status,
            probability=now.probability,
            evidence=evidence,
            runner_up=now.runner_up,
            contender=now.contender,
            note=now.note,
        )

    def to_frame(
        self, *, labels: bool = False, join: bool = False, keep_unmatched: bool = False
    ) -> pl.DataFrame:
        """Add the columns `llm` and `reason`, for the sources without a link too."""
        frame = super().to_frame(labels=labels, join=join, keep_unmatched=keep_unmatched)
        if not keep_unmatched:
            return frame
        bare = frame["target_id"].is_null().arg_true()
        sources = (self.source.positions[id_] for id_ in frame["source_id"].gather(bare))
        columns = self._note_columns(frame.select("llm", "reason"), bare.to_numpy(), list(sources))
        return frame.with_columns(**columns)

    def _with_notes(self, noted: Mask) -> Candidates:
        candidates = self.base.candidates
        blank = pl.DataFrame(schema={"llm": pl.String, "reason": pl.String}).clear(len(candidates))
        sources = candidates.sources[noted].tolist()
        return candidates.with_details(**self._note_columns(blank, np.flatnonzero(noted), sources))

    def _note_columns(
        self, columns: pl.DataFrame, places: Ints, sources: list[int]
    ) -> dict[str, pl.Series]:
        notes = [self._notes.get(source, (None, None)) for source in sources]
        values = pl.DataFrame(notes, schema=columns.schema, orient="row")
        return {c.name: c.scatter(places, values[c.name]) if notes else c for c in columns}


def _is_outweighed(case: Case, answer: Answer, picked: Mask, standing: Mask) -> bool:
    return bool(standing[case.pairs].any() if answer.pair is None else not picked[answer.pair])


def _apply_verdicts(base: Links, picked: Mask, refused: Mask) -> tuple[Mask, Mask]:
    """Return the links, and the picks that stand. The others are withdrawn until all fits."""
    candidates, held = base.candidates, held_pairs(base)
    rows, columns = candidates.sources, candidates.targets
    barred = barred_pairs(base)
    picked, refused = picked & ~barred, refused & ~barred
    if not base.matcher.decides:
        return picked | (held & ~np.isin(rows, rows[picked])), picked
    strength = candidates.scores if candidates.probabilities is None else candidates.probabilities
    neutral = np.argsort(base.source.neutral_order("source"))[rows]
    strongest_first = np.lexsort((neutral, -strength, ~held))
    exclusive = has_exclusive_targets(base)
    if exclusive:
        picked = (picked & held) | _firsts(picked, columns, strongest_first)
    while True:
        # A new choice replaces one link: of a source that has several, the weakest.
        outvoted = held & np.isin(rows, rows[picked & ~held])
        links = picked | (held & ~refused & ~_firsts(outvoted, rows, strongest_first[::-1]))
        withdrawn = np.zeros(len(rows), bool)
        if exclusive:
            ousted = links & ~picked & np.isin(columns, columns[picked & ~held])
            links = _fill(base, links & ~ousted, np.isin(rows, rows[ousted]))
            stranded = ousted & ~np.isin(rows, rows[links])
            withdrawn = picked & np.isin(columns, columns[stranded])
            if not withdrawn.any() and (held & ~links).any():
                waiting = ~np.isin(rows, rows[links | refused])
                links = _fill(base, links, waiting & np.isin(columns, columns[held & ~links]))
        if isinstance(base, CoherentLinks) and not withdrawn.any():
            links = CoherentLinks(Links(candidates, links, base.matcher, links & held)).chosen
            withdrawn = picked & ~links
        if not withdrawn.any():
            return links, picked
        picked = picked & ~withdrawn


def _firsts(marked: Mask, groups: Ints, order: Ints) -> Mask:
    """Keep the first marked pair of each group."""
    places, firsts = order[marked[order]], np.zeros(len(marked), bool)
    firsts[places[np.unique(groups[places], return_index=True)[1]]] = True
    return firsts


def _fill(base: Links, fixed: Mask, open_pairs: Mask) -> Mask:
    """Let the base's matcher add what links it can among the open pairs."""
    columns = base.candidates.targets
    part, links = fixed | (open_pairs & ~np.isin(columns, columns[fixed])), fixed.copy()
    links[part] = base.matcher.match(base.candidates.keep(part), known=fixed[part]).chosen
    return links


def _promote(candidates: Candidates, picked: Mask) -> tuple[Candidates, Ints]:
    """Move each pick to the top, by the least change of score. Also return the new order."""
    order = np.lexsort((~picked, candidates.sources))
    best = candidates.scores[candidates.offsets[candidates.sources]]
    raised = picked & (candidates.ranks > 1)
    scores = np.where(raised, np.nextafter(best, np.inf), candidates.scores)
    chances, details = candidates.probabilities, candidates.details
    return replace(
        candidates,
        targets=candidates.targets[order],
        scores=scores[order],
        probabilities=None if chances is None else chances[order],
        details=None if details is None else details[order],
    ), order
