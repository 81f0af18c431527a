"""The routes with which the page decides on links."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query

from linkwright.review import Review
from linkwright.server.review.screen import Shown


class _Pair(Shown):
    target_id: str


class _Accepted(_Pair):
    also: bool = False
    move: bool = False


class _NoMatch(Shown):
    keep_confirmed: bool = False


def link_routes(review: Review) -> APIRouter:
    """Return the routes."""
    routes = APIRouter()

    @routes.get("/search")
    def search(query: Annotated[str, Query(max_length=500)], id: str) -> list[Any]:
        return review.search(query, source_id=id)

    @routes.post("/accept")
    def accept(pair: _Accepted) -> None:
        review.accept(pair.current_id(review), pair.target_id, also=pair.also, move=pair.move)

    @routes.post("/reject")
    def reject(pair: _Pair) -> None:
        review.reject(pair.current_id(review), pair.target_id)

    @routes.post("/no-match")
    def no_match(source: _NoMatch) -> None:
        review.no_match(source.current_id(review), keep_confirmed=source.keep_confirmed)

    @routes.get("/above")
    def count_above(probability: float) -> int:
        return review.accept_above(probability, dry_run=True)

    @routes.post("/above")
    def accept_above(probability: Annotated[float, Body(embed=True)]) -> int:
        return review.accept_above(probability)

    @routes.post("/audit")
    def audit(size: Annotated[int, Body(embed=True)]) -> None:
        # The seed follows the work, so that a later audit is not the same draw again.
        review.start_audit(size, seed=review.progress()["decisions"])

    return routes
