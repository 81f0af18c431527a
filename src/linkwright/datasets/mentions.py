"""Corpora of mentions that are linked to a knowledge base: NCBI Disease, GSC+ and ChatEL's sets.

Gold is a frame of links, which `known=` and `eval.linked_mentions.score_mentions` both take.
"""

import json
from typing import NamedTuple

import numpy as np
import polars as pl

from linkwright.core.annotations import Annotations
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.core.system.files import PathLike
from linkwright.datasets.storage import data_file
from linkwright.formats.annotated.collector import Collector
from linkwright.formats.annotated.files import read_annotations
from linkwright.formats.annotated.mentions import links_of, mentions_of
from linkwright.formats.io.streams import read_bytes

MEDIC, HPO = "medic_06Jul2012.txt", "hp.obo"

_NCBI = {
    "train": "NCBItrainset_corpus.txt",
    "dev": "NCBIdevelopset_corpus.txt",
    "test": "NCBItestset_corpus.txt",
}
_GSC = {"dev": "GSCplus_dev_gold.tsv", "test": "GSCplus_test_gold.tsv"}


class Choices(NamedTuple):
    """Mentions that come with their candidates.

    Args:
        entities: Every candidate of any mention, with its title as id and name.
        candidates: The ids offered for each mention, shuffled.
    """

    mentions: Entities
    entities: Entities
    candidates: dict[str, list[str]]
    gold: pl.DataFrame


def load_ncbi(folder: PathLike, split: str) -> tuple[Entities, pl.DataFrame]:
    """Return the mentions and gold of `train`, `dev`, `test`, or several, as in `train+dev`.

    The mentions have no types, since the annotators' `CompositeMention` is part of the answer.
    """
    corpus = _corpus(folder, _NCBI, split)
    return mentions_of(corpus, typed=False), links_of(corpus)


def load_gsc(folder: PathLike, split: str) -> tuple[Entities, pl.DataFrame]:
    """Return the plain documents of `dev` or `test`, and the gold links of their spans."""
    corpus = _corpus(folder, _GSC, split)
    return mentions_of(Annotations(corpus.documents, name=corpus.name)), links_of(corpus)


def load_chatel(path: PathLike, seed: int = 0) -> Choices:
    """Return the mentions that have a gold title, which are those that ChatEL scores."""
    rng = np.random.default_rng(seed)
    found = Collector(str(path), "characters", span_columns={"mention_id": pl.String()})
    descriptions: dict[str, str] = {}
    candidates: dict[str, list[str]] = {}
    for key, document in json.loads(read_bytes(path)).items():
        found.add_document(key, text=document["sentence"])
        fields = ("starts", "ends", "processed_entity_names", "entity_candidates")
        lists = (document["entities"][f] for f in (*fields, "entity_candidates_descriptions"))
        for start, end, title, offered, texts in zip(*lists, strict=True):
            if not title:
                continue
            id_ = f"{key}:{start}-{end}"
            while id_ in candidates:  # a span that is listed twice counts twice
                id_ += "'"
            found.add_span(start, end, None, ids=[title], mention_id=id_)
            for name, text in zip(offered, texts, strict=True):
                descriptions[name] = descriptions.get(name) or text.removeprefix(name).strip()
            distinct = sorted(set(offered))
            candidates[id_] = [distinct[i] for i in rng.permutation(len(distinct))]
    names = sorted(descriptions)
    entities = Entities.of(
        (
            Entity(names[i], [names[i]], descriptions[names[i]] or None)
            for i in rng.permutation(len(names))
        ),
        "candidates",
    )
    corpus = found.finish()
    return Choices(mentions_of(corpus), entities, candidates, links_of(corpus))


def _corpus(folder: PathLike, files: dict[str, str], split: str) -> Annotations:
    if not set(names := split.split("+")) <= files.keys():
        raise LinkwrightError(f"unknown split {split!r}: use {', '.join(files)}, or join them by +")
    parts = [read_annotations(data_file(folder, files[name])) for name in names]
    documents = pl.concat(part.documents for part in parts).unique("document", maintain_order=True)
    return Annotations(documents, pl.concat(part.spans for part in parts), name=split)
