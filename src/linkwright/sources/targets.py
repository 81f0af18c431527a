"""The door through which anything becomes a target."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.formats import read_entities
from linkwright.sources.clusters.store import is_store, store_as_target
from linkwright.sources.wikidata import WikidataEntitySource, wikidata_languages
from linkwright.sources.wordnet import WnEntitySource
from linkwright.sources.wordnet.finding import is_wordnet


def open_target(
    data: Any, *, id_column: str | None = None, label_columns: Sequence[str] | None = None
) -> Entities | EntitySource:
    """Open an index or a wordnet to query, and read anything else as `read_entities` does."""
    if isinstance(data, str | Path) and (languages := wikidata_languages(data)):
        data = WikidataEntitySource(languages)
    if isinstance(data, str | os.PathLike):
        if _is_index(data):
            from linkwright.sources.index import AliasIndex

            data = AliasIndex.open(data)
        elif is_store(data):
            if id_column is not None or label_columns:
                raise LinkwrightError("a store has its own ids and names: leave those options out")
            data = store_as_target(data)
        elif is_wordnet(data):
            data = WnEntitySource(data)
    if not isinstance(data, EntitySource):
        read = read_entities(data, id_column=id_column, label_columns=label_columns, name="target")
        if read.origin.kind == "text":
            raise InputError(read.origin.name, "plain text can be the source, but not the target")
        return read
    if id_column is not None or label_columns:
        raise LinkwrightError("an EntitySource has no columns for target_id or target_label")
    return data


def _is_index(path: PathLike) -> bool:
    if not Path(path).is_dir():  # spares a job on files the index's imports
        return False
    from linkwright.sources.index.storage import is_index

    return is_index(path)
