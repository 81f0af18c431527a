"""The routes under `/reconcile`, and the manifest that lists them."""

from typing import Annotated, Literal, TypeVar
from urllib.parse import quote

from fastapi import APIRouter, Form, Request
from fastapi import Query as Parameter
from fastapi.responses import HTMLResponse
from pydantic import TypeAdapter, ValidationError

from linkwright import __version__
from linkwright.core.errors import LinkwrightError
from linkwright.server.guards import Limits, token_path
from linkwright.server.reconcile import ANY_TYPE, Extension, Json, Query, Reconciler

PATH = "/reconcile"

_QUERIES, _EXTENSION = TypeAdapter(dict[str, Query]), TypeAdapter(Extension)
_NO_SCRIPTS = {"content-security-policy": "default-src 'none'; style-src 'unsafe-inline'"}
_T = TypeVar("_T")


def reconcile_routes(reconciler: Reconciler, name: str, limits: Limits) -> APIRouter:
    """Return the routes of the Reconciliation API."""
    router = APIRouter(prefix=PATH, tags=["Reconciliation API 0.2"])

    @router.get("")
    def ask(request: Request, queries: str | None = None, extend: str | None = None) -> Json:
        """Answer a batch of `queries`, or `extend` entities; with neither, give the manifest."""
        if queries is not None and extend is not None:
            raise LinkwrightError("give queries or extend, not both")
        if queries is not None:
            batch = _parsed(_QUERIES, "queries", queries)
            limits.check_batch(len(batch))
            limits.check_texts([query.model_dump() for query in batch.values()])
            return reconciler.reconcile(batch)
        if extend is not None:
            extension = _parsed(_EXTENSION, "extend", extend)
            limits.check_batch(max(len(extension.ids), len(extension.properties)))
            return reconciler.extend(extension)
        return _manifest(request, reconciler, name, limits)

    @router.post("")
    def send(
        request: Request,
        queries: Annotated[str | None, Form()] = None,
        extend: Annotated[str | None, Form()] = None,
    ) -> Json:
        """Answer a form with the field `queries` or `extend`, each of which holds JSON."""
        if queries is None and extend is None:
            raise LinkwrightError("send a form with the field queries or extend")
        return ask(request, queries, extend)

    @router.get("/suggest/{kind}")
    def suggest(
        kind: Literal["entity", "type", "property"],
        prefix: str = "",
        cursor: Annotated[int, Parameter(ge=0)] = 0,
    ) -> Json:
        """Complete a name. `cursor` is how many suggestions to skip."""
        limits.check_text(len(prefix))
        return reconciler.suggest(kind, prefix, cursor)

    @router.get("/properties")
    def propose(
        type: str = ANY_TYPE["id"], limit: Annotated[int | None, Parameter(ge=0)] = None
    ) -> Json:
        """List the properties that `extend` can fetch."""
        return reconciler.propose(type, limit)

    @router.get("/preview", response_class=HTMLResponse)
    def preview(id: str) -> HTMLResponse:
        """Show an entity."""
        return HTMLResponse(reconciler.preview(id), headers=_NO_SCRIPTS)

    return router


def _parsed(shape: TypeAdapter[_T], field: str, text: str) -> _T:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, (field, *first["loc"])))
        raise LinkwrightError(f"{place}: {first['msg']}") from error


def _manifest(request: Request, reconciler: Reconciler, name: str, limits: Limits) -> Json:
    base = str(request.base_url).rstrip("/") + PATH
    # A client that has the token in its address knows no other way to send it. OpenRefine adds
    # `?type=` to these paths, whatever query they have.
    key = token_path(request.state.token) if request.state.token else ""
    page = f"{base}{key}/preview?id={{{{id}}}}"
    space = f"urn:linkwright:{quote(name)}"
    return {
        "versions": ["0.2"],
        "name": f"{name} (Linkwright; a match is over {100 * reconciler.match_probability:g}%)",
        "identifierSpace": f"{space}:entity",
        "schemaSpace": f"{space}:schema",
        "serviceVersion": __version__,
        "defaultTypes": reconciler.default_types,
        "batchSize": limits.batch,
        "view": {"url": page},
        "preview": {"url": page, "width": 420, "height": 180},
        "suggest": {
            kind: {"service_url": base, "service_path": f"{key}/suggest/{kind}"}
            for kind in ("entity", "type", "property")
        },
        "extend": {
            "propose_properties": {"service_url": base, "service_path": f"{key}/properties"},
            "property_settings": [],
        },
    }
