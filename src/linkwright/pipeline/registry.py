"""Every method, by name. Adding one is one module under `linkers` and one row here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.ontology import CLASS
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import stored_kind
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.options import Options


@dataclass(frozen=True)
class Request:
    """What the choice and the making of a linker may depend on."""

    source: Entities
    target: Entities | EntitySource
    task: str
    options: Options

    def both(self, test: Callable[[Entities], bool]) -> bool:
        """Tell whether both sides are listed, and pass a test."""
        return isinstance(self.target, Entities) and test(self.source) and test(self.target)


@dataclass(frozen=True)
class Method:
    """A linker by name. Its module is imported only when it is asked for.

    Args:
        linker: Its class, as `module:Class` under `linkers`.
        tasks: What it is for.
        takes: The options that its constructor takes, besides `top_k`.
        default_for: Whether it suits a request of its task, when the caller names no method.
        factory: What makes it from a `Request`, where the constructor alone does not.
        stored_kind: The `kind` in the manifest of a model that it saves and loads.
        trainer: The function of `train.methods` that makes such a model.
        trained_for: The task for which `train` chooses it.
        cannot: The clauses of the linkers' contract that it does not meet, and why.
    """

    linker: str
    tasks: tuple[str, ...] = ("ea",)
    takes: tuple[str, ...] = ()
    default_for: Callable[[Request], bool] | None = None
    factory: str | None = None
    stored_kind: str | None = None
    trainer: str | None = None
    trained_for: str | None = None
    cannot: Mapping[str, str] = field(default_factory=dict)

    @property
    def linker_class(self) -> Any:
        """The class itself."""
        return resolve_name(f"linkwright.linkers.{self.linker}")


def _always(request: Request) -> bool:
    return True


def _has_schema(side: Entities) -> bool:
    if side.origin.kind == "graph" and side.properties.schema.get("type") == pl.String:
        return CLASS in side.properties["type"]
    return side.origin.kind == "ontology"


def _neural(linker: str, kind: str, *tasks: str, **more: Any) -> Method:
    usual: dict[str, Any] = {"factory": "neural.linkers:from_request", "trainer": "fine_tune"}
    return Method(f"neural:{linker}", tasks, stored_kind=kind, **usual | more)


# These say which spans of a text to find, so they go with a saved model too.
_FINDING = ("min_length", "skip_words", "longest_only")
_NEEDS_SEEDS = {
    "empty side": "it learns from known links, and an empty side has none",
    "order and ids": "its vectors start at random, node by node",
}

# The first method that is the default for a request is used.
METHODS = {
    "sense": Method("senses.default:SenseLinker", ("wsd",), ("preset", "encoder"), _always),
    "mention": Method(
        "mentions:MentionLinker",
        ("el",),
        ("encoder", "recogniser", *_FINDING),
        _always,
        stored_kind="mention model",
        trainer="fit",
        trained_for="el",
    ),
    "sense-alignment": Method(
        "sense_alignment.linker:SenseAlignmentLinker",
        ("wsa",),
        ("encoder",),
        _always,
        stored_kind="sense alignment model",
        trainer="fit",
        trained_for="wsa",
    ),
    "ontology": Method(
        "ontologies.linker:OntologyLinker",
        takes=("evidence", "encoder", "relations"),
        default_for=lambda request: request.both(_has_schema),
    ),
    "graph": Method(
        "graphs.linker:GraphLinker",
        takes=("evidence", "encoder"),
        default_for=lambda request: request.both(lambda side: side.graph is not None),
    ),
    "table": Method("tables.linker:TableLinker", takes=("encoder", "compare"), default_for=_always),
    "lookup": Method(
        "tables.lookup.linker:LookupLinker",
        takes=("encoder", "preset"),
        factory="tables.lookup.linker:from_request",
    ),
    "classifier": Method(
        "tables.classifier:FeatureClassifierLinker",
        takes=("compare",),
        factory="tables.classifier:from_request",
        stored_kind="table model",
        trainer="fit",
        trained_for="ea",
    ),
    "first-sense": Method("senses:FirstSenseLinker", ("wsd",)),
    "lesk": Method("senses:LeskLinker", ("wsd",)),
    "glossbert": _neural(
        "GlossBertLinker", "glossbert", "wsd", trainer="fine_tune_glossbert", trained_for="wsd"
    ),
    "cross-encoder": _neural("CrossEncoderLinker", "cross-encoder", "ea", "el", "wsd", "wsa"),
    "bi-encoder": _neural("BiEncoderLinker", "bi-encoder", "ea", "el", "wsd", "wsa"),
    "refined": _neural("ReFinEDLinker", "refined", "el"),
    "blink": _neural(
        "BlinkLinker", "blink", "el", factory="neural.blink:from_request", trainer="fine_tune_blink"
    ),
    "string": Method("strings:StringSimilarityLinker", factory="strings:by_similarity"),
    "exact": Method("composed:Linker", factory="strings:by_equality"),
    "kge": Method("embedding:KGELinker", cannot=_NEEDS_SEEDS),
    "gcn": Method("embedding:GcnAlignLinker", cannot=_NEEDS_SEEDS),
    "rdgcn": Method(
        "embedding:RDGCNLinker",
        takes=("encoder",),
        cannot=_NEEDS_SEEDS | {"order and ids": "its wrong answers are drawn at random, by place"},
    ),
}
METHOD_OPTIONS = sorted({"model", *(name for each in METHODS.values() for name in each.takes)})


def make_linker(name: str | None, request: Request) -> tuple[str, BaseLinker]:
    """Return the name and the linker of this method, or else of the one that suits the request."""
    model = request.options.model
    if name is None:
        name = _default_method(request) if model is None else _stored_method(model)
    if name not in METHODS:
        raise LinkwrightError(f"unknown method {name!r}: use one of {', '.join(sorted(METHODS))}")
    method = METHODS[name]
    # A saved model brings its own settings.
    finding = [option for option in method.takes if option in _FINDING]
    takes = ("model", *finding) if method.stored_kind and model is not None else method.takes
    if request.options.encoder == "none" and "encoder" not in takes:
        request = replace(request, options=replace(request.options, encoder=None))
    if unused := request.options.given(*METHOD_OPTIONS).keys() - set(takes):
        raise LinkwrightError(_refusal(name, min(unused)))
    if request.options.trust_remote_code and request.options.recogniser is not None:
        load = resolve_name("linkwright.linkers.mentions.finding.recognisers:open_recogniser")
        trusted = load(request.options.recogniser, trust_remote_code=True)
        request = replace(request, options=replace(request.options, recogniser=trusted))
    if method.factory:
        return name, resolve_name(f"linkwright.linkers.{method.factory}")(method, request)
    if model is not None:
        return name, method.linker_class.load(model, **request.options.given("top_k", *finding))
    return name, method.linker_class(**request.options.given("top_k", *takes))


def load_linker(folder: PathLike, **options: object) -> BaseLinker:
    """Open the folder that `linkwright train` or a `save` method wrote."""
    linker: BaseLinker = METHODS[_stored_method(folder)].linker_class.load(folder, **options)
    return linker


def _default_method(request: Request) -> str:
    return next(
        name
        for name, method in METHODS.items()
        if request.task in method.tasks and method.default_for and method.default_for(request)
    )


def _stored_method(folder: PathLike) -> str:
    kind = stored_kind(folder)
    for name, method in METHODS.items():
        if kind and method.stored_kind == kind:
            return name
    raise InputError(folder, f"expected a stored model, found {kind or 'something else'}")


def _refusal(name: str, option: str) -> str:
    if option in METHODS[name].takes:
        return f"a saved model takes no {option}: it keeps the one that it was trained with"
    takers = sorted(
        other
        for other, method in METHODS.items()
        if option in method.takes or (option == "model" and method.stored_kind)
    )
    return f"the {name} method takes no {option}; these do: {', '.join(takers)}"
