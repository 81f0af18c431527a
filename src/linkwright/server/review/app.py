"""The server of the review page: its files, and the routes that every kind of review has."""

import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException, Query, Request
from fastapi.responses import FileResponse, Response

import linkwright
from linkwright.review import Review
from linkwright.server.guards import Access, protect
from linkwright.server.review.clusters import cluster_routes
from linkwright.server.review.links import link_routes
from linkwright.server.review.screen import AnyReview, View, screen

_PAGE = Path(__file__).parent / "page"
# Stated here, because Windows takes them from its registry, where scripts are often plain text.
_TYPES = {".js": "text/javascript", ".css": "text/css"}
_FILES = {
    path.name: path
    for path in (*_PAGE.iterdir(), Path(linkwright.__file__).parent / "report/static/base.css")
    if path.suffix in _TYPES
}
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "cache-control": "no-store",
}


def create_app(review: AnyReview, export: Callable[[], str]) -> FastAPI:
    """Return the page's server, which needs the review's token.

    Args:
        export: Writes the result, and says what it wrote where.
    """
    app, run = FastAPI(openapi_url=None), secrets.token_hex(8)

    @app.middleware("http")
    async def confine(request: Request, go: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await go(request)
        response.headers.update(_HEADERS)
        return response

    @app.get("/")
    def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", media_type="text/html")

    @app.get("/page/{name}")
    def part(name: str) -> FileResponse:
        if name not in _FILES:
            raise HTTPException(404, "the page has no such file")
        return FileResponse(_FILES[name], media_type=_TYPES[_FILES[name].suffix])

    @app.get("/api/run")
    async def alive() -> dict[str, Any]:
        return {"run": run, "revision": review.revision, "kind": review.kind}

    @app.get("/api/screen")
    def show(view: Annotated[View, Query()]) -> dict[str, Any]:
        return screen(review, view) | {"run": run}

    def same_run(linkwright_run: Annotated[str, Header()]) -> None:
        # Rows may have been added in between, and then a row's number means another row.
        if linkwright_run != run:
            raise HTTPException(409, "the server was restarted after this page was filled")

    own = link_routes(review) if isinstance(review, Review) else cluster_routes(review)
    for routes in _changes(review, export), own:
        app.include_router(routes, prefix="/api", dependencies=[Depends(same_run)])
    protect(app, Access(token=review.token), assets="/page/")
    return app


def _changes(review: AnyReview, export: Callable[[], str]) -> APIRouter:
    routes = APIRouter()

    @routes.post("/undo")
    def undo() -> dict[str, str | None]:
        return {"id": review.undo()}

    @routes.post("/relink")
    def relink() -> dict[str, int]:
        return review.relink()

    @routes.post("/export")
    def write() -> dict[str, str]:
        return {"wrote": export()}

    return routes
