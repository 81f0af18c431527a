"""The default for two dictionaries."""

import copy
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from linkwright.blocking import BlockingStrategy
from linkwright.blocking.headwords import SameHeadword
from linkwright.core.arrays import Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import (
    InputError,
    LinkwrightError,
    MissingExtraError,
    warn,
)
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import read_manifest, write_manifest
from linkwright.encoders import Encoder, TextEncoder, load_encoder
from linkwright.formats.lexical.sense_links import read_sense_links
from linkwright.formats.lexical.sense_pairs import is_pair_file, one_dictionary, senses_in
from linkwright.formats.links.relations import NONE, SENSE_RELATIONS
from linkwright.linkers.sense_alignment.answers import UNSTATED, Answers
from linkwright.linkers.sense_alignment.encoders import larger_encoder, usual_encoder
from linkwright.linkers.sense_alignment.explanation import SensePairExplainer
from linkwright.linkers.sense_alignment.model import Comparison, SensePairModel
from linkwright.matching import Matcher, ThresholdMatcher
from linkwright.pipeline.deciding import with_log_odds
from linkwright.pipeline.explaining import ScoredPairs
from linkwright.pipeline.linker import BaseLinker, Job, read_sides

_KIND, _FORMAT_VERSION = "sense alignment model", 1
_AUTO, _OWN = "auto", "custom"
# F1 is highest with a threshold of half that F1 (Lipton et al. 2014), so somewhat below 0.5.
_THRESHOLD = 0.38
_SURE = 30.0  # log-odds

_logger = logging.getLogger(__name__)


class SenseAlignmentLinker(BaseLinker):
    """Links the senses that two dictionaries give each headword, and says how they are related.

    It compares definitions, then weighs each pair's standing among the other pairs of its
    senses. `score` is the log-odds of a link. `relation` describes the target, as in SKOS.

    Known links must be all the links of their headwords, whose other pairs count as no links.
    They may have a `relation`, or be a pair file of any headwords. A pair file may be both sides.

    Args:
        matcher: By default, every pair with a probability of 0.38 or more.
        encoder: A model's name, `none`, or any object with `encode`. By default an English or a
            multilingual model, as the definitions suggest. Learning from known links in English,
            on up to 10,000 senses, adds a larger one.
        top_k: How many candidates to list for a source; by default all.
    """

    blocking: BlockingStrategy = SameHeadword()
    _fitted: SensePairModel | None = None
    _answers: pl.DataFrame | None = None
    _larger: TextEncoder | None = None

    def __init__(
        self,
        matcher: Matcher | None = None,
        *,
        encoder: str | Encoder | None = _AUTO,
        top_k: int | None = None,
    ) -> None:
        self.matcher = matcher or ThresholdMatcher(min_probability=_THRESHOLD)
        self.top_k = top_k
        self._list_at_most(top_k)
        self._undecided = encoder == _AUTO
        if isinstance(encoder, str):
            encoder = None if self._undecided else load_encoder(encoder)
        self.encoder = encoder

    def _adapt(
        self,
        source: Entities,
        target: Entities | EntitySource,
        blocking: BlockingStrategy | None,
        known: Any,
    ) -> tuple[Self, Any]:
        linker, certain = copy.copy(self), None
        if known is not None:
            linker._answers, certain = linker._learn(source, target, known, blocking)
        return linker, certain

    def fit(self, source: Any, target: Any, known: Any, validation: Any = None) -> Self:
        """Learn from known links. The fit is convex, so it has no use for `validation`."""
        learner = copy.copy(self)
        learner._fitted = None
        learner._learn(*self._read(source, target, None), known, None)
        if learner._fitted is None:
            raise LinkwrightError("there are no known links to learn from")
        self._fitted, self.encoder, self._undecided = learner._fitted, learner.encoder, False
        self._larger = learner._larger
        return self

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        relations: Ints = np.zeros(0, np.int64)
        log_odds, explainer = candidates.scores, None
        if len(candidates):
            comparison = self._compare(candidates)
            log_odds, relations = self._model().judge(comparison)
            pairs = ScoredPairs.of(candidates)
            explainer = SensePairExplainer(pairs, comparison, self._model(), -_SURE)
            if self._answers is not None:
                given = Answers.among(self._answers, candidates)
                relations = np.where(given.relations == UNSTATED, relations, given.relations)
                log_odds = np.where(given.denied, -_SURE, log_odds)
        else:
            warn("the two dictionaries have no headword in common")
        related = candidates.with_details(relation=pl.Series(SENSE_RELATIONS).gather(relations))
        return with_log_odds(related, log_odds).explained_by(explainer)

    def save(self, folder: PathLike) -> None:
        """Store the fitted weights, and the names of their encoders, in a folder."""
        if self._fitted is None:
            raise LinkwrightError("there is nothing to save: call fit() first")
        name = "none" if self.encoder is None else _OWN
        if isinstance(self.encoder, TextEncoder):
            local = Path(self.encoder.name)
            name = str(local.absolute()) if local.is_dir() else self.encoder.name
        larger = None if self._larger is None else self._larger.name
        content = {"encoder": name, "larger_encoder": larger, "weights": self._fitted.weights}
        write_manifest(folder, _KIND, _FORMAT_VERSION, content)

    @classmethod
    def load(cls, folder: PathLike, **options: Any) -> Self:
        """Open what `save` stored. `options` are the constructor's."""
        manifest = read_manifest(folder, _KIND, _FORMAT_VERSION)
        try:
            name, fitted = str(manifest["encoder"]), SensePairModel.from_json(manifest["weights"])
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(folder, f"the stored model is damaged ({error!r})") from error
        if name == _OWN and "encoder" not in options:
            raise InputError(folder, "it was fitted with an encoder object: give that as encoder=")
        linker = cls(**{"encoder": name, **options})
        if (linker.encoder is None) != (name == "none"):
            raise InputError(folder, f"it was fitted with the encoder {name}, and needs the same")
        linker._fitted = fitted
        if larger := manifest.get("larger_encoder"):
            linker._larger = TextEncoder(str(larger))
        return linker

    def _read(
        self, dataset1: Any, dataset2: Any, graph: Any
    ) -> tuple[Entities, Entities | EntitySource]:
        source, target = read_sides(dataset1, dataset2, graph)
        if isinstance(target, Entities):
            target = one_dictionary(target, "target")
        for side in source, target:
            if (
                isinstance(side, Entities)
                and 0 < len(side) == side.table["description"].null_count()
            ):
                cause = "there are no definitions to compare; head their column `definition`"
                raise InputError(side.origin.name, cause)
        return one_dictionary(source, "source"), target

    def _learn(
        self,
        source: Entities,
        target: Entities | EntitySource,
        known: Any,
        blocking: BlockingStrategy | None,
    ) -> tuple[pl.DataFrame, pl.DataFrame | None]:
        """Fit this linker. Return the answers, and those that are links of these two sides."""
        listed = target.ids if isinstance(target, Entities) else ()
        answers = read_sense_links(known, source.ids, listed)
        links = answers.filter(pl.col("relation").ne_missing(NONE)).select("source_id", "target_id")
        certain, elsewhere = links, 0
        if is_pair_file(known):  # it has its own definitions, and may be of other headwords
            certain = links.filter(
                pl.col("source_id").is_in(source.ids), pl.col("target_id").is_in(list(listed))
            )
            elsewhere = len(source) + len(listed)
            both = senses_in(answers, Path(known).name)
            source, target = one_dictionary(both, "source"), one_dictionary(both, "target")
        candidates, job = self.prepare(source, target, None, blocking, known=links)
        if links.height:
            paired = len(np.unique(candidates.sources)) + len(np.unique(candidates.targets))
            comparison = self._compare(candidates, learning_on=paired + elsewhere)
            given = Answers.among(answers, candidates)
            if self.rejected and not is_pair_file(known):
                # Someone who names the wrong pairs has said nothing of a headword's other pairs.
                wrong = job.rejected.mark(candidates.sources, candidates.targets, given.linked)
                given = replace(given, judged=given.linked | given.denied | wrong)
            self._fitted = self._model().taught([(comparison, given)])
            _logger.info("learnt from %d links in %d pairs", given.linked.sum(), given.judged.sum())
        return answers, certain if certain.height else None

    def _compare(self, candidates: Candidates, learning_on: int | None = None) -> Comparison:
        """Compare the pairs, first choosing the encoders if the user did not.

        Args:
            learning_on: How many senses the whole job has, if it has known links.
        """
        if self._undecided:
            self._undecided = False
            definitions = [
                side.table["description"] for side in (candidates.source, candidates.target)
            ]
            usual = usual_encoder(pl.concat(definitions))
            self.encoder = TextEncoder(usual)
            _logger.info("comparing meanings with %s", usual)
            if learning_on and (larger := larger_encoder(usual, learning_on)):
                self._larger = TextEncoder(larger)
                _logger.info("and whole definitions with %s", larger)
                try:
                    return self._compare(candidates)
                except MissingExtraError as error:
                    warn(f"the larger encoder is left out, since for {larger} {error}")
                    self._larger = None
            try:
                return self._compare(candidates)
            except MissingExtraError as error:
                warn(f"only the wording is compared, since for {usual} {error}")
                self.encoder = None
        return Comparison.of(
            candidates,
            None if self.encoder is None else self.encoder.encode,
            None if self._larger is None else self._larger.encode,
        )

    def _model(self) -> SensePairModel:
        return self._fitted or SensePairModel.shipped(with_encoder=self.encoder is not None)
