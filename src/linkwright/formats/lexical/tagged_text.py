"""Sentences of tokens, some of them to be disambiguated, gathered into mentions."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from linkwright.core.entities import Entities, Origin
from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike

_JOINT = re.compile(r"(?<=[^\s_])_(?=[^\s_])")
_COLUMNS = {
    **dict.fromkeys(("id", "lemma", "pos", "document"), pl.String),
    **dict.fromkeys(("text", "start", "end"), pl.Int64),
}


class Instance(NamedTuple):
    """A token to be disambiguated, by its place in the sentence, with any gold keys."""

    token: int
    id: str
    lemma: str
    pos: str | None
    keys: Sequence[str] = ()
    line: int | None = None


class TaggedText:
    """A corpus as it is read: its mentions in file order, and their pairs with gold keys."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.gold: list[tuple[str, str]] = []
        self._sentences: list[str] = []
        self._rows: dict[str, tuple[Any, ...]] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, document: str, tokens: Sequence[str], instances: Sequence[Instance]) -> None:
        """Take a sentence. Its text is its tokens between spaces, `took_place` as two words."""
        if not instances:
            return
        starts = [0]
        for token in tokens:
            starts.append(starts[-1] + len(token) + 1)
        for index, id_, lemma, pos, keys, line in instances:
            if id_ in self._rows:
                raise InputError(self.path, f"the id {id_!r} occurs more than once", line)
            span = starts[index], starts[index + 1] - 1
            self._rows[id_] = (id_, lemma, pos, document, len(self._sentences), *span)
            self.gold += [(id_, key) for key in keys]
        self._sentences.append(_JOINT.sub(" ", " ".join(tokens)))

    def mentions(self) -> Entities:
        """Return the instances, each labelled by its lemma, with its sentence as context."""
        rows = pl.DataFrame(list(self._rows.values()), schema=_COLUMNS, orient="row")
        return Entities(
            rows.with_columns(labels=pl.concat_list("lemma")),
            rows.select("pos", "document"),
            texts=self._sentences,
            origin=Origin(Path(self.path).name, kind="mentions"),
        )
