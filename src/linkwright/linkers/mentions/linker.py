"""The default for mentions."""

import copy
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.internal import internal
from linkwright.core.mentions import has_spans
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.encoders import Encoder, load_encoder
from linkwright.linkers.mentions import stored
from linkwright.linkers.mentions.evidence.ranking import Evidence, whole_or_parts
from linkwright.linkers.mentions.evidence.readings import read_mentions, with_parts
from linkwright.linkers.mentions.explanation import MentionExplainer, amounts
from linkwright.linkers.mentions.finding.controls import Controls
from linkwright.linkers.mentions.finding.documents import (
    MENTION_CHANCE,
    recognise_documents,
    scan_documents,
)
from linkwright.linkers.mentions.knowledge import Knowledge, is_searchable
from linkwright.linkers.mentions.languages import Languages
from linkwright.linkers.mentions.learnt_aliases import LearntAliases
from linkwright.linkers.mentions.matcher import THRESHOLD, PartMatcher
from linkwright.linkers.mentions.model import MentionModel, shares, units_of
from linkwright.linkers.mentions.negation import negated
from linkwright.linkers.mentions.search import Search
from linkwright.linkers.mentions.training import learn_from_gold, read_gold
from linkwright.matching import Matcher
from linkwright.pipeline.linker import BaseLinker, Job
from linkwright.pipeline.plans import Plan
from linkwright.pipeline.text_plan import TextPlan
from linkwright.sources.index import AliasIndex

_AUTO = "auto"
_MENTIONS_PER_STEP = 10_000
_RESULT = ("mention", "id", "score", "probability", "alias", "part", "negated")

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
            or else a small English model, or a multilingual one for other languages.
        recogniser: For plain text, a tagger's name or a function that finds the mentions. By
            default they are found by the knowledge base's aliases.
        min_length: In plain text, the fewest characters of a mention.
        skip_words: In plain text, words and phrases that are never a mention by themselves.
        longest_only: In plain text, leave out a mention that lies inside another.
    """

    _breaks_ties_by_position = False
    # The mentions whose links are all known, so that no other candidate of theirs is right.
    _answered: Sequence[str] = ()
    # In a copy that serves one job: its target, and the language of its text.
    _settled: Knowledge | None = None
    _settled_language: str | None = None

    def __init__(
        self,
        matcher: Matcher | None = None,
        *,
        top_k: int = 10,
        encoder: str | Encoder | None = _AUTO,
        recogniser: Any = None,
        min_length: int = 1,
        skip_words: str | Iterable[str] = (),
        longest_only: bool = False,
    ) -> None:
        self.matcher = matcher or PartMatcher(min_probability=THRESHOLD)
        self.top_k = self._depth_for(top_k)
        self.recogniser = recogniser
        self._controls = Controls.of(min_length, skip_words, longest_only)
        self._chooses_encoder = encoder == _AUTO
        self._languages = Languages()
        if isinstance(encoder, str):
            encoder = self._languages.english if self._chooses_encoder else load_encoder(encoder)
        self.encoder = encoder
        self._fitted: tuple[MentionModel, LearntAliases] | None = None
        # A list, so that copies of this linker share the indexes of the latest target.
        self._latest: list[Knowledge] = []

    def fit(self, source: Any, target: Any, known: Any, validation: Any = None) -> Self:
        """Learn weights from annotated mentions, and remember them as aliases.

        It holds documents out by itself, so it has no use for `validation`.
        """
        source, target = self._read(source, target, None)
        knowledge = self._knowledge(source, target)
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
        if not job.scored or candidates.probabilities is None:  # a subclass may have dropped them
            knowledge = self._settled or self._knowledge(source, target)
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
        return TextPlan(self.for_job(sample, target), target, "el") if plain else None

    def find_mentions(self, documents: Entities, target: Entities | EntitySource) -> Entities:
        knowledge = self._knowledge(documents, target)
        if not is_searchable(target) and self.recogniser is None:
            raise LinkwrightError(
                f"{type(target).__name__} cannot list its names, so plain text needs a recogniser"
            )
        if self.recogniser is None:
            language = self.language_of(documents) or self._languages.of_target(target)
            return scan_documents(documents, knowledge.scanner(language), self._controls)
        return recognise_documents(documents, self.recogniser, self._controls)

    @internal
    def for_target(self, target: Entities | EntitySource) -> Self:
        """Return a copy whose encoder suits a target, and which no source makes load another."""
        linker = copy.copy(self)
        if self._chooses_encoder and not self._fitted and not isinstance(target, AliasIndex):
            linker.encoder = self._languages.encoder(Entities.of([]), target)
            linker._chooses_encoder = False
        return linker

    @internal
    def for_job(self, source: Entities, target: Entities | EntitySource) -> Self:
        """Return a copy that keeps to one encoder and language, whatever each batch looks like."""
        linker = copy.copy(self)
        linker._settled_language = self.language_of(source)
        linker._settled = self._knowledge(source, target)
        return linker

    @internal
    def language_of(self, source: Entities) -> str | None:
        """Return the foreign language of the passages, if there are any."""
        if self._settled or not source.texts:
            return self._settled_language
        return self._languages.of_source(source)

    def save(self, folder: PathLike) -> None:
        """Store the weights, the annotated names and the encoder's name in a folder."""
        if self._fitted is None:
            raise LinkwrightError("there is nothing to save: call fit() first")
        stored.save(folder, *self._fitted)

    @classmethod
    def load(cls, folder: PathLike, **options: Any) -> Self:
        """Open what `save` stored. `options` are the constructor's."""
        model, learnt = stored.load(folder, options.pop("encoder", None))
        linker = cls(encoder=learnt.encoder, **options)
        linker._fitted = model, learnt
        return linker

    def _adapt(
        self,
        source: Entities,
        target: Entities | EntitySource,
        blocking: BlockingStrategy | None,
        known: Any,
    ) -> tuple[Self, Any]:
        linker = self.for_job(source, target)
        knowledge = linker._knowledge(source, target)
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
        knowledge = self._knowledge(source, target)
        if (offered := self._offered(source, knowledge, blocking)) is not None:
            return offered
        pairs = pl.concat(self._scored(source, knowledge, None))
        return _candidates(source, knowledge.entities(pairs["id"].unique().sort().to_list()), pairs)

    def _scores_as_it_proposes(
        self, target: Entities | EntitySource, blocking: BlockingStrategy
    ) -> bool:
        return blocking is BaseLinker.blocking and is_searchable(target)

    def _knowledge(self, source: Entities, target: Entities | EntitySource) -> Knowledge:
        if self._settled and self._settled.serves(target, self._settled.encoder):
            return self._settled
        encoder = self.encoder if self._fitted is None else self._fitted[1].encoder
        chooses = self._chooses_encoder and self._fitted is None
        if isinstance(target, AliasIndex):
            if chooses:
                encoder = target.encoder
            elif encoder is not None:
                target.check_encoder(encoder)
        elif chooses:
            encoder = self._languages.encoder(source, target)
        # Another thread may link to another target meanwhile.
        kept = [each for each in self._latest if each.serves(target, each.encoder)]
        knowledge = next((each for each in kept if each.encoder is encoder), None)
        if knowledge is None:
            self._latest[:] = [*kept[-1:], knowledge := Knowledge(target, encoder)]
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
        if self._scores_as_it_proposes(knowledge.target, blocking):
            return None
        return blocking.candidates(source, knowledge.target)

    def _gather(
        self,
        source: Entities,
        readings: pl.DataFrame,
        knowledge: Knowledge,
        offered: Candidates | None,
        learnt: LearntAliases,
        *,
        decides: bool = False,
    ) -> Evidence:
        found = MENTION_CHANCE in source.properties
        search = Search(knowledge.lexicon, learnt, knowledge.encoder)
        if offered is None:
            return search.in_index(
                readings, source.texts, knowledge, self.top_k, decides=decides, found=found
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
            lambda part, learnt: self._gather(source, part, knowledge, offered, learnt),
            self.top_k,
        )
        _logger.info("learnt from %d mentions", gold["mention"].n_unique())

    def _scored(
        self, source: Entities, knowledge: Knowledge, offered: Candidates | None
    ) -> Iterator[pl.DataFrame]:
        """Yield the scored pairs of whole documents, some thousands of mentions at a time."""
        model, learnt = self._learnt(knowledge)
        readings = read_mentions(source)
        readings = readings.with_columns(negated(readings, source.texts, self.language_of(source)))
        found = source.properties.get_column(MENTION_CHANCE, default=None)
        step = pl.int_range(pl.len()) // _MENTIONS_PER_STEP
        steps = readings.with_columns(step=step).with_columns(pl.col("step").min().over("document"))
        for part in track(steps.partition_by("step", include_key=False) or [readings], "Linking"):
            units = with_parts(part) if offered is None and found is None else part
            units = units.with_columns(
                unit=pl.int_range(pl.len()), parts=pl.len().over("mention") - 1
            )
            evidence = self._gather(
                source, units, knowledge, offered, learnt, decides=self.matcher.decides
            )
            pairs = evidence.rank(model, self.top_k if offered is None else None)
            pairs = whole_or_parts(_judged(pairs, model, found))
            yield pairs.select(_RESULT).hstack(amounts(pairs, model))


def _judged(pairs: pl.DataFrame, model: MentionModel, found: pl.Series | None) -> pl.DataFrame:
    """Add each `probability`. A found span's candidates share its chance of being a mention."""
    if found is None:
        return pairs.with_columns(probability=model.probabilities(pairs), found=0.0)
    chance = found.cast(pl.Float64).gather(pairs["mention"])
    share = shares(units_of(pairs), pairs["score"].to_numpy())
    return pairs.with_columns(
        probability=chance * share, found=chance.log(), score=pairs["score"] + chance.log()
    )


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
        pairs.select("alias", "part", *["negated"] * has_spans(source)),
    ).explained_by(MentionExplainer(source, pairs))
