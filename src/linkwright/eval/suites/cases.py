"""What is tested, and on what: samples, cases, suites and models."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field
from typing import Any, TypeAlias

from linkwright.core.errors import LinkwrightError

Inferences: TypeAlias = list[tuple[Any, Any, Any]]


@dataclass(frozen=True)
class DataObject:
    """An optional base for a frozen dataclass that a sample, an answer or a metric holds."""

    def toDict(self) -> dict[str, Any]:
        """Return the fields by name, nested ones too. pandas calls this to write JSON."""
        return asdict(self)


@dataclass(frozen=True)
class TestSample(DataObject):
    """An optional base for a model's input. Samples with the same content are one sample."""

    __test__ = False


@dataclass(frozen=True)
class GroundTruth(DataObject):
    """An optional base for the right answer to a sample."""


@dataclass(frozen=True)
class Inference(DataObject):
    """An optional base for a model's answer to a sample."""


@dataclass(frozen=True, eq=False)
class TestCase:
    """A named slice of samples. Cases may overlap.

    Args:
        test_samples: `(sample, ground_truth)` pairs.
    """

    __test__ = False

    name: str
    test_samples: Sequence[tuple[Any, Any]] = field(default=(), repr=False)
    _: KW_ONLY
    description: str = ""

    def __post_init__(self) -> None:
        _require_name("test case", self.name)
        pairs = list(self.test_samples)
        for pair in pairs:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise LinkwrightError(
                    f"test case {self.name!r}: expected (sample, ground_truth), not {pair!r:.80}"
                )
        object.__setattr__(self, "test_samples", tuple(map(tuple, pairs)))

    @classmethod
    def init_many(cls, data: Iterable[tuple[str, Sequence[tuple[Any, Any]]]]) -> list["TestCase"]:
        """Make a case from each `(name, test_samples)`."""
        return [cls(name, test_samples) for name, test_samples in data]

    def load_test_samples(self) -> list[tuple[Any, Any]]:
        """Return the `(sample, ground_truth)` pairs."""
        return list(self.test_samples)

    def iter_test_samples(self) -> Iterator[tuple[Any, Any]]:
        """Yield the `(sample, ground_truth)` pairs."""
        return iter(self.test_samples)


@dataclass(frozen=True, eq=False)
class TestSuite:
    """Test cases, each with a name of its own."""

    __test__ = False

    name: str
    test_cases: Sequence[TestCase] = ()
    _: KW_ONLY
    description: str = ""

    def __post_init__(self) -> None:
        _require_name("test suite", self.name)
        object.__setattr__(self, "test_cases", list(self.test_cases))
        for case in self.test_cases:
            if not isinstance(case, TestCase):
                raise LinkwrightError(f"suite {self.name!r}: {case!r:.80} is not a TestCase")
        require_distinct("test cases", (case.name for case in self.test_cases))

    def load_test_samples(self) -> list[tuple[TestCase, list[Any]]]:
        """Return each case with its samples."""
        return [(case, [sample for sample, _ in case.test_samples]) for case in self.test_cases]


@dataclass(frozen=True, eq=False)
class Model:
    """The system under test. Its name and metadata say whose the stored inferences are.

    Args:
        infer: Takes a sample and gives its inference. Not needed once all are stored.
        metadata: Whatever changes its answers: a version, settings, the checksum of its weights.
    """

    name: str
    infer: Callable[[Any], Any] | None = field(default=None, repr=False)
    metadata: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _require_name("model", self.name)
        if self.infer is not None and not callable(self.infer):
            raise LinkwrightError(f"model {self.name!r}: infer must be a function of one sample")
        object.__setattr__(self, "metadata", dict(self.metadata or {}))


def require_distinct(what: str, names: Iterable[str]) -> None:
    """Refuse a repeated name, since results are found by name."""
    for name, count in Counter(names).items():
        if count > 1:
            raise LinkwrightError(f"{count} {what} are named {name!r}: give each its own name")


def _require_name(what: str, name: object) -> None:
    if not isinstance(name, str) or not name.strip():
        raise LinkwrightError(f"a {what} needs a name, not {name!r:.80}")
