"""Running a model on a suite."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from linkwright.core.errors import LinkwrightError
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.eval.suites.cases import Model, TestSuite
from linkwright.eval.suites.codec import Codec
from linkwright.eval.suites.evaluation import AnyEvaluator, check_evaluator, evaluate
from linkwright.eval.suites.evaluators import (
    EvaluatorConfiguration,
    SuiteEvaluator,
    no_op_evaluator,
)
from linkwright.eval.suites.folder import InferenceLog, default_folder
from linkwright.eval.suites.results import SuiteRun, store

_log = logging.getLogger(__name__)


def test(
    model: Model,
    test_suite: TestSuite,
    evaluator: AnyEvaluator | None = None,
    configurations: Iterable[EvaluatorConfiguration] | None = None,
    reset: bool = False,
    *,
    folder: PathLike | None = None,
) -> SuiteRun:
    """Infer each distinct sample once, evaluate each case under each configuration, and store it.

    Called again, it infers only the samples that are new or changed, and evaluates afresh.

    Args:
        evaluator: A `SuiteEvaluator`, or a function of `(test_samples, ground_truths, inferences,
            test_cases[, configuration])` that returns `EvaluationResults`. `None` only stores.
        reset: Discard the stored inferences.
        folder: Where this run is kept. By default, its own folder under `./linkwright-runs`.
    """
    if not isinstance(model, Model) or not isinstance(test_suite, TestSuite):
        raise LinkwrightError("test takes a Model(name, infer), then a TestSuite(name, test_cases)")
    evaluator = no_op_evaluator if evaluator is None else evaluator
    codec = Codec()
    key = _Keys(codec)
    samples = {}
    for case in test_suite.test_cases:
        for sample, truth in case.test_samples:
            key(truth)  # what cannot be stored fails now, and not after the last inference
            samples[key(sample)] = sample
    named = check_evaluator(evaluator, configurations, test_suite, key)
    if reset and model.infer is None:
        raise LinkwrightError(f"reset would leave {model.name!r}, which has no infer, with nothing")
    path = default_folder(model, test_suite) if folder is None else Path(folder)
    inferences = _infer(model, samples, InferenceLog(path, model, codec, reset=reset), path)
    results = {
        name: evaluate(evaluator, configuration, test_suite, inferences, key)
        for name, configuration in named.items()
    }
    by_case = {
        case.name: [inferences[key(sample)] for sample in members]
        for case, members in test_suite.load_test_samples()
    }
    run = SuiteRun(path, model, test_suite, _display_name(evaluator), by_case, results)
    store(run, codec, key)
    return run


test.__test__ = False  # type: ignore[attr-defined]


class _Keys:
    """Each object's digest, as it was when first seen."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._seen: dict[int, tuple[str, Any]] = {}

    def __call__(self, value: Any) -> str:
        if id(value) not in self._seen:
            # Holding the value keeps its id from being given to another.
            self._seen[id(value)] = self._codec.digest(value), value
        return self._seen[id(value)][0]


def _infer(model: Model, samples: dict[str, Any], log: InferenceLog, path: Path) -> dict[str, Any]:
    inferences = log.read(samples)
    missing = [key for key in samples if key not in inferences]
    _log.info("%s: %d inferences are stored, %d to make", path, len(inferences), len(missing))
    for key in track(missing, f"Running {model.name}"):
        if model.infer is None:
            raise LinkwrightError(
                f"model {model.name!r} has no infer, and {len(missing):,} samples need one"
            )
        try:
            inferences[key] = log.add(key, model.infer(samples[key]))
        except Exception as error:
            error.add_note(f"On the sample {samples[key]!r:.200}. Calling test again resumes here.")
            raise
    return inferences


def _display_name(evaluator: AnyEvaluator) -> str:
    if isinstance(evaluator, SuiteEvaluator):
        return evaluator.display_name()
    return str(getattr(evaluator, "__name__", type(evaluator).__name__))
