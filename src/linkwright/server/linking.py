"""`POST /link`: records, mentions or plain text in, links out."""

import json
from typing import Literal, Self

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.mentions import documents_of
from linkwright.formats import read_entities
from linkwright.server.guards import Limits
from linkwright.server.service import Service

_Cell = str | bool | int | float | None


class Mention(BaseModel):
    """A span of a text, in code points, end exclusive. Those of one text inform each other."""

    model_config = ConfigDict(extra="forbid")

    text: str
    start: int = Field(ge=0, lt=2**31)
    end: int = Field(ge=0, lt=2**31)
    id: str | None = None
    document: str | None = None
    type: str | None = None
    lemma: str | None = None
    pos: str | None = None


class LinkRequest(BaseModel):
    """Give one of `records`, `mentions` and `text`."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [{"records": [{"id": "1", "name": "Paris", "country": "France"}]}]
        },
    )

    records: list[dict[str, _Cell | list[_Cell]]] | None = Field(
        None, description="Rows of a table. Fields named as the target's columns are compared."
    )
    mentions: list[Mention] | None = None
    text: str | dict[str, str] | None = Field(
        None, description="A text to find mentions in, or several by their names."
    )
    source_id: str | None = Field(None, description="The records' id field, if not the one found.")
    source_label: list[str] | None = Field(None, description="The records' name fields.")
    together: bool = Field(
        False, description="Link the records as one table, which reads the whole target again."
    )
    match: Literal["auto", "best", "one-to-one", "many", "ranked"] = "auto"
    min_probability: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=1, le=100, description="How many candidates `ranked` lists.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(given is not None for given in (self.records, self.mentions, self.text)) != 1:
            raise ValueError("give exactly one of records, mentions and text")
        if self.records is None and (self.source_id or self.source_label or self.together):
            raise ValueError("source_id, source_label and together are for records")
        if self.top_k is not None and self.match != "ranked":
            raise ValueError('top_k needs "match": "ranked"')
        return self

    @property
    def texts(self) -> dict[str, str]:
        """The plain texts, by name."""
        return {"text": self.text} if isinstance(self.text, str) else self.text or {}

    def source(self, limits: Limits) -> Entities:
        """Read what was sent as the command reads a file of the same."""
        limits.check_texts(self.model_dump())
        if self.text is not None:
            limits.check_batch(len(self.texts))
            return documents_of(self.texts)
        rows = self.records or [each.model_dump(exclude_none=True) for each in self.mentions or ()]
        limits.check_batch(len(rows))
        name = "mentions" if self.records is None else "records"
        if not all(rows):
            raise LinkwrightError(f"{name}: item {rows.index({}) + 1} is empty")
        return read_entities(
            rows, id_column=self.source_id, label_columns=self.source_label, name=name
        )


class Link(BaseModel):
    """A row of the command's output. Mentions add `document`, `start`, `end` and `mention`."""

    model_config = ConfigDict(extra="allow")

    source_id: str
    target_id: str
    rank: int
    score: float
    probability: float | None
    source_label: str | None
    target_label: str | None


class LinkReply(BaseModel):
    """The links, and why each other source has none."""

    links: list[Link]
    unmatched: dict[str, str]


def link_routes(service: Service, limits: Limits) -> APIRouter:
    """Return the route that links."""
    router = APIRouter(tags=["Linking"])

    @router.post("/link", response_model=LinkReply)
    def link(request: LinkRequest) -> Response:
        """Link records, mentions or plain text to the target."""
        options = request.model_dump(include={"together", "match", "min_probability", "top_k"})
        passages = {*request.texts.values(), *(each.text for each in request.mentions or ())}
        size = sum(map(len, passages))
        with service.turn(size):
            source = request.source(limits)
        links = service.link(source, **options)
        with service.turn(size):
            # Python would hold up every other request while it wrote many links.
            rows, unmatched = links.to_frame(labels=True).write_json(), json.dumps(links.unmatched)
        return Response(
            f'{{"links":{rows},"unmatched":{unmatched}}}', media_type="application/json"
        )

    return router
