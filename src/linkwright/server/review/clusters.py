"""The routes with which the page decides on clusters."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from linkwright.review.clusters.session import ClusterReview
from linkwright.server.review.screen import Shown


class _Rows(Shown):
    rows: list[str]


class _Two(Shown):
    other_id: str


def cluster_routes(review: ClusterReview) -> APIRouter:
    """Return the routes."""
    routes = APIRouter()

    @routes.get("/search")
    def search(query: Annotated[str, Query(max_length=500)], id: str) -> list[Any]:
        return review.search(query, id=id)

    @routes.get("/why")
    def why(id: str, other_id: str | None = None) -> dict[str, Any]:
        return review.why(id, other_id)

    @routes.post("/confirm")
    def confirm(cluster: Shown) -> None:
        review.confirm(cluster.current_id(review))

    @routes.post("/split")
    def split(chosen: _Rows) -> None:
        chosen.current_id(review)
        review.split(chosen.rows)

    @routes.post("/merge")
    def merge(two: _Two) -> None:
        review.merge(two.current_id(review), two.other_id)

    @routes.post("/keep-apart")
    def keep_apart(two: _Two) -> None:
        review.keep_apart(two.current_id(review), two.other_id)

    return routes
