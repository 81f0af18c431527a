"""The methods that `link` knows by name, and which one suits which inputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

from linkwright.blocking import ExactMatch, LabelOverlap
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.linkers.composed import Linker
from linkwright.linkers.strings import StringSimilarityLinker
from linkwright.linkers.tables.classifier import FeatureClassifierLinker
from linkwright.matching import ThresholdMatcher
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.stored import load_linker


@dataclass(frozen=True)
class Request:
    """What the choice and the making of a linker may depend on.

    Args:
        options: The options that the caller gave and that only some methods take.
    """

    source: Entities
    target: Entities | EntitySource
    task: str
    has_known: bool
    top_k: int | None
    options: Mapping[str, Any]

    @property
    def cap(self) -> dict[str, Any]:
        """`top_k` as an option, left out where the stage's own default is to stand."""
        return {} if self.top_k is None else {"top_k": self.top_k}

    @property
    def listed(self) -> list[Entities]:
        """The sides that are not queried."""
        return [side for side in (self.source, self.target) if isinstance(side, Entities)]


@dataclass(frozen=True)
class Method:
    """A linker by name.

    Args:
        default_for: Whether it is the one to use when the caller names none.
        takes: The `Request.options` that `build` reads.
    """

    build: Callable[[Request], BaseLinker]
    default_for: Callable[[Request], bool] = lambda _: False
    takes: tuple[str, ...] = ()


def _classifier(request: Request) -> BaseLinker:
    if "model" in request.options:
        return FeatureClassifierLinker.load(request.options["model"], **request.cap)
    if not request.has_known:
        raise LinkwrightError(
            "the classifier method needs known links to learn from (--known) or a saved model "
            "(--model)"
        )
    return FeatureClassifierLinker(**request.cap)


def _made_by(linker: str) -> Callable[[Request], BaseLinker]:
    """Import `module:Class` of this package only when it is asked for."""
    return lambda asked: resolve_name(f"linkwright.linkers.{linker}")(**asked.cap, **asked.options)


def _stored(asked: Request) -> BaseLinker:
    if "model" not in asked.options:
        raise LinkwrightError("this method needs the folder of a saved model (--model)")
    return load_linker(asked.options["model"], **asked.cap)


def _glossbert(asked: Request) -> BaseLinker:
    if "model" not in asked.options:
        raise LinkwrightError("the glossbert method needs a checkpoint or a saved model (--model)")
    from linkwright.linkers.neural import GlossBertLinker

    return GlossBertLinker(model_name_or_path=asked.options["model"])


def _blink(asked: Request) -> BaseLinker:
    if "model" not in asked.options:
        raise LinkwrightError("the blink method needs a model (--model) from linkwright train")
    from linkwright.linkers.neural import BlinkLinker

    return BlinkLinker.load(asked.options["model"], **asked.cap)


def _refined(asked: Request) -> BaseLinker:
    if "model" not in asked.options:
        raise LinkwrightError("the refined method needs a saved model or an encoder (--model)")
    from linkwright.linkers.neural import ReFinEDLinker

    return ReFinEDLinker(model_name_or_path=asked.options["model"], **asked.cap)


def _lookup(asked: Request) -> BaseLinker:
    from linkwright.linkers.tables.lookup.linker import LookupLinker, by_spelling

    if by_spelling(asked.target):
        if asked.options.get("encoder", "none") != "none" or "preset" in asked.options:
            raise LinkwrightError("the lookup method compares a table's rows without a model")
        return LookupLinker(**asked.cap)
    task = getattr(asked.target, "task", None) or "el"
    return LookupLinker(choose_linker(None, replace(asked, task=task, top_k=None))[1], **asked.cap)


def _for(task: str) -> Callable[[Request], bool]:
    return lambda asked: asked.task == task


def _two_ontologies(asked: Request) -> bool:
    return [side.origin.kind for side in asked.listed] == ["ontology"] * 2


def _two_graphs(asked: Request) -> bool:
    return [side.graph is not None for side in asked.listed] == [True] * 2


# The first method that is the default for a request is used.
METHODS = {
    "stored": Method(_stored, lambda asked: "model" in asked.options, ("model",)),
    "sense": Method(_made_by("senses.default:SenseLinker"), _for("wsd"), ("preset", "encoder")),
    "mention": Method(
        _made_by("mentions.linker:MentionLinker"), _for("el"), ("encoder", "recogniser")
    ),
    "sense-alignment": Method(
        _made_by("sense_alignment.linker:SenseAlignmentLinker"), _for("wsa"), ("encoder",)
    ),
    "ontology": Method(
        _made_by("ontologies.linker:OntologyLinker"), _two_ontologies, ("evidence", "encoder")
    ),
    "graph": Method(_made_by("graphs.linker:GraphLinker"), _two_graphs, ("evidence", "encoder")),
    "table": Method(_made_by("tables.linker:TableLinker"), lambda _: True),
    "lookup": Method(_lookup, takes=("encoder", "preset")),
    "classifier": Method(_classifier, takes=("model",)),
    "first-sense": Method(_made_by("senses.baselines:FirstSenseLinker")),
    "lesk": Method(_made_by("senses.baselines:LeskLinker")),
    "glossbert": Method(_glossbert, takes=("model",)),
    "blink": Method(_blink, takes=("model",)),
    "refined": Method(_refined, takes=("model",)),
    "string": Method(lambda asked: StringSimilarityLinker(blocking=LabelOverlap(**asked.cap))),
    "exact": Method(
        lambda asked: Linker(blocking=ExactMatch(**asked.cap), matcher=ThresholdMatcher())
    ),
    "kge": Method(_made_by("embedding:KGELinker")),
    "gcn": Method(_made_by("embedding:GcnAlignLinker")),
}


def choose_linker(name: str | None, request: Request) -> tuple[str, BaseLinker]:
    """Return the name and the linker of this method, or of the default one."""
    if name is None:
        name = next(name for name, method in METHODS.items() if method.default_for(request))
    if name not in METHODS:
        raise LinkwrightError(f"unknown method {name!r}: use one of {', '.join(sorted(METHODS))}")
    method, options = METHODS[name], dict(request.options)
    if options.get("encoder") == "none" and "encoder" not in method.takes:
        del options["encoder"]
    for option in options:
        if option not in method.takes:
            takers = ", ".join(sorted(n for n, other in METHODS.items() if option in other.takes))
            raise LinkwrightError(f"the {name} method takes no {option}; these do: {takers}")
    return name, method.build(replace(request, options=options))
