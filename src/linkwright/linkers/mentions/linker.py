"""The default for mentions."""

import copy
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.encoders import Encoder, TextEncoder, load_encoder
from linkwright.linkers.mentions import stored
from linkwright.linkers.mentions.evidence.ranking import Evidence, whole_or_parts
from linkwright.linkers.mentions.evidence.readings import read_mentions, with_parts
from linkwright.linkers.mentions.explanation import MentionExplainer, amounts
from linkwright.linkers.mentions.finding.documents import BY_ALIAS, find_mentions, scan_documents
from linkwright.linkers.mentions.knowledge import Knowledge
from linkwright.linkers.mentions.learnt_aliases import LearntAliases
from linkwright.linkers.mentions.matcher import PartMatcher
from linkwright.linkers.mentions.model import MentionModel
from linkwright.linkers.mentions.search import Search
from linkwright.linkers.mentions.training import learn_from_gold, read_gold
from linkwright.matching import Matcher
from linkwright.pipeline.linker import BaseLinker, Job
from linkwright.pipeline.plans import Plan
from linkwright.pipeline.text_plan import TextPlan
from linkwright.sources.index import AliasIndex

_AUTO = "auto"
_THRESHOLD = 0.3
_MENTIONS_PER_STEP = 10_000
_RESULT = ("mention", "id", "score", "probability", "alias", "part")

_logger = logging.getLogger(__name__)


class MentionLinker(BaseLinker):
    """Links mentions in text to the concepts of a knowledge base, or to none of them.

    It writes out the document's abbreviations, finds aliases by spelling and meaning, and weighs
    names, priors, context and the document's other mentions. A composite mention gets a link for
    each `part`. The `alias` of a link is the name that matched best.

    Args:
        matcher: By default each mention's best concept, if its probability is 0.3 or more.
        top_k: How many candidates to list for each mention. At least 10 are considered.
        encoder: A model's name, `none`, or any object with `encode`. By default an index's own,
            or else a small English model.
        recogniser: For plain text, a tagger's name or a function that finds the mentions. By
            default they are found by the knowledge base's aliases.
    """

    _breaks_ties_by_position = False
    # The mentions whose links are all known, so that no other candidate of theirs is right.
    _answered: Sequence[str] = ()

    def __init__(
        self,
        matcher: Matcher | None = None,
        *,
        top_k: int = 10,
        encoder: str | Encoder | None = _AUTO,
        recogniser: Any = None,
    ) -> None:
        self.matcher = matcher or PartMatcher(min_probability=_THRESHOLD)
        self.top_k = self._depth_for(top_k)
        self.recogniser = recogniser
        self._follows_index = encoder == _AUTO
        if isinstance(encoder, str):
            encoder = TextEncoder() if self._follows_index else load_encoder(encoder)
        self.encoder = encoder
        self._fitted: tuple[MentionModel, LearntAliases] | None = None
        # A list, so that copies of this linker share the index of the latest target.
        self._latest: list[Knowledge] = []

    def fit(self, source: Any, target: Any, known: Any, validation: Any = None) -> Self:
        """Learn weights from annotated mentions, and remember them as aliases.

        It holds documents out by itself, so it has no use for `validation`.
        """
        source, target = self._read(source, target, None)
        knowledge = self._knowledge(target)
        gold = read_gold([] if known is None else known, source, knowledge.resolve)
        if not gold["id"].count():
            raise LinkwrightError("there are no known links to learn from")
        self._fitted = None
        self._learn(
            source, read_mentions(source), gold, knowledge, self._offered(source, knowledge)
        )
        return self

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        source, target = candidates.source, candidates.target
        if not isinstance(candidates.explainer, MentionExplainer):  # else the search scored them
            knowledge = self._latest[0] if self._latest else self._knowledge(target)
            pairs = pl.concat(self._scored(source, knowledge, candidates))
            candidates = _candidates(source, target, pairs)
        if not self._answered or candidates.probabilities is None:
            return candidates
        answered = source.table["id"].is_in(self._answered).to_numpy()[candidates.sources]
        return replace(candidates, probabilities=np.where(answered, 0.0, candidates.probabilities))

    def plan(
        self, sample: Entities, target: Entities | EntitySource, source_count: int
    ) -> Plan | None:
        # A subclass or a blocker may look across documents.
        plain = type(self) is MentionLinker and self.blocking is BaseLinker.blocking
        return TextPlan(self, target, "el") if plain else None

    def find_mentions(self, documents: Entities, target: Entities | EntitySource) -> Entities:
        knowledge = self._knowledge(target)
        if not knowledge.searchable and self.recogniser is None:
            raise LinkwrightError(
                f"{type(target).__name__} cannot list its names, so plain text needs a recogniser"
            )
        if self.recogniser is None:
            return scan_documents(documents, knowledge.scanner)
        return find_mentions(documents, AliasIndex.build(Entities.of([])), self.recogniser)

    def save(self, folder: PathLike) -> None:
        """Store the weights, the annotated names and the encoder's name in a folder."""
        if self._fitted is None:
            raise LinkwrightError("there is nothing to save: call fit() first")
        stored.save(folder, *self._fitted)

    @classmethod
    def load(cls, folder: PathLike, **options: Any) -> Self:
        """Open what `save` stored. `options` are the constructor's."""
        model, taught = stored.load(folder, options.pop("encoder", None))
        linker = cls(encoder=taught.encoder, **options)
        linker._fitted = model, taught
        return linker

    def _adapt(
        self,
        source: Entities,
        target: Entities | EntitySource,
        blocking: BlockingStrategy | None,
        known: Any,
    ) -> tuple[Self, Any]:
        linker, knowledge = copy.copy(self), self._knowledge(target)
        # Another thread may link to another target meanwhile.
        linker._latest = [knowledge]
        if known is None:
            return linker, None
        gold = read_gold(known, source, knowledge.resolve)
        offered = self._offered(source, knowledge, blocking)
        linker._learn(source, read_mentions(source), gold, knowledge, offered)
        given = gold.select(source_id=source.table["id"].gather(gold["mention"]), target_id="id")
        linker._answered = given["source_id"].to_list()
        return linker, given.drop_nulls() if gold["id"].count() else None

    def _propose(
        self, source: Entities, target: Entities | EntitySource, blocking: BlockingStrategy
    ) -> Candidates:
        knowledge = self._knowledge(target)
        if (offered := self._offered(source, knowledge, blocking)) is not None:
            return offered
        pairs = pl.concat(self._scored(source, knowledge, None))
        return _candidates(source, knowledge.entities(pairs["id"].unique().sort().to_list()), pairs)

    def _knowledge(self, target: Entities | EntitySource) -> Knowledge:
        encoder = self.encoder if self._fitted is None else self._fitted[1].encoder
        if isinstance(target, AliasIndex):
            if self._follows_index and self._fitted is None:
                encoder = target.encoder
            elif encoder is not None:
                target.check_encoder(encoder)
        for latest in self._latest[:]:
            if latest.serves(target, encoder):
                return latest
        self._latest[:] = [knowledge := Knowledge(target, encoder)]
        return knowledge

    def _learnt(self, knowledge: Knowledge) -> tuple[MentionModel, LearntAliases]:
        encoder = knowledge.encoder
        return self._fitted or (
            MentionModel.default(with_encoder=encoder is not None),
            LearntAliases(encoder=encoder),
        )

    def _offered(
        self, source: Entities, knowledge: Knowledge, blocking: BlockingStrategy | None = None
    ) -> Candidates | None:
        """Return a blocker's candidates, unless the index is to be searched."""
        blocking = blocking or self.blocking
        if blocking is BaseLinker.blocking and knowledge.searchable:
            return None
        return blocking.candidates(source, knowledge.target)

    def _gather(
        self,
        source: Entities,
        readings: pl.DataFrame,
        knowledge: Knowledge,
        offered: Candidates | None,
        taught: LearntAliases,
        *,
        quick: bool = False,
    ) -> Evidence:
        search = Search(knowledge.lexicon, taught, knowledge.encoder)
        if offered is None:
            return search.in_index(
                readings, source.texts, knowledge.index, knowledge.concepts, self.top_k, quick=quick
            )
        return search.among(
            readings, offered.keep(np.isin(offered.sources, readings["mention"].to_numpy()))
        )

    def _learn(
        self,
        source: Entities,
        readings: pl.DataFrame,
        gold: pl.DataFrame,
        knowledge: Knowledge,
        offered: Candidates | None,
    ) -> None:
        self._fitted = learn_from_gold(
            readings.with_columns(unit="mention"),
            source.texts,
            gold,
            self._learnt(knowledge),
            lambda part, taught: self._gather(source, part, knowledge, offered, taught),
            self.top_k,
        )
        _logger.info("learnt from %d mentions", gold["mention"].n_unique())

    def _scored(
        self, source: Entities, knowledge: Knowledge, offered: Candidates | None
    ) -> Iterator[pl.DataFrame]:
        """Yield the scored pairs of whole documents, some thousands of mentions at a time."""
        model, taught = self._learnt(knowledge)
        readings = read_mentions(source)
        # Context may choose among the concepts of an alias that was found, and no further.
        quick = self.matcher.decides and (
            knowledge.encoder is None or BY_ALIAS in source.properties
        )
        step = pl.int_range(pl.len()) // _MENTIONS_PER_STEP
        steps = readings.with_columns(step=step).with_columns(pl.col("step").min().over("document"))
        for part in track(steps.partition_by("step", include_key=False) or [readings], "Linking"):
            units = with_parts(part) if offered is None else part
            units = units.with_columns(
                unit=pl.int_range(pl.len()), parts=pl.len().over("mention") - 1
            )
            evidence = self._gather(source, units, knowledge, offered, taught, quick=quick)
            pairs = evidence.rank(model, self.top_k if offered is None else None)
            pairs = whole_or_parts(pairs.with_columns(probability=_probabilities(pairs, model)))
            yield pairs.select(_RESULT).hstack(amounts(pairs, model))


def _probabilities(pairs: pl.DataFrame, model: MentionModel) -> Floats:
    """Judge the best candidates that nothing tells apart as one, and let them share its chance."""
    best = pl.col("score") == pl.col("score").first().over("unit")
    judged, sharers = pairs.select(
        judged=~best | pl.col("unit").is_first_distinct(),
        sharers=pl.when(best).then(best.sum().over("unit")).otherwise(1),
    )
    chances = model.probabilities(pairs.filter(judged))
    return np.asarray(chances[np.cumsum(judged.to_numpy()) - 1] / sharers.to_numpy())


def _positions(side: Entities, ids: pl.Series) -> Ints:
    return np.array([side.positions[id_] for id_ in ids.to_list()], np.int64)


def _candidates(source: Entities, target: Entities, pairs: pl.DataFrame) -> Candidates:
    return Candidates.from_pairs(
        source,
        target,
        pairs["mention"].to_numpy(),
        _positions(target, pairs["id"]),
        pairs["score"].to_numpy(),
        pairs["probability"].to_numpy(),
        pairs.select("alias", "part"),
    ).explained_by(MentionExplainer(source, pairs))
