"""What known links say of each candidate pair."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from linkwright.core.arrays import Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.formats.links.relations import NONE, SENSE_RELATIONS

UNSTATED = -1


@dataclass(frozen=True, eq=False)
class Answers:
    """One entry per pair.

    Args:
        judged: Whether any pair of its headword is answered, so that silence means no link.
        denied: Whether it is stated to be no link.
        relations: A link's place in `SENSE_RELATIONS`, or `UNSTATED`.
    """

    judged: Mask
    linked: Mask
    denied: Mask
    relations: Ints

    @classmethod
    def among(cls, answers: pl.DataFrame, candidates: Candidates) -> "Answers":
        """Place rows of `read_sense_links`. Of a repeated pair, a link counts before `none`."""
        pair, denies = ["source_id", "target_id"], pl.col("relation").eq_missing(NONE)
        distinct = answers.sort(denies, "relation", nulls_last=True).unique(pair, keep="first")
        rows = pl.DataFrame(
            {
                "source_id": candidates.source.table["id"].gather(candidates.sources),
                "target_id": candidates.target.table["id"].gather(candidates.targets),
            }
        ).join(
            distinct.select(*pair, "relation", given=True),
            on=pair,
            how="left",
            maintain_order="left",
        )
        given = rows["given"].is_not_null().to_numpy()
        denied = rows.select(denies).to_series().to_numpy()
        places = {name: place for place, name in enumerate(SENSE_RELATIONS)}
        relations = np.array([places.get(name, UNSTATED) for name in rows["relation"]], np.int64)
        headwords = _headwords(candidates)
        return cls(np.isin(headwords, headwords[given]), given & ~denied, denied, relations)


def _headwords(candidates: Candidates) -> Ints:
    """Number the groups of pairs that share senses."""
    size = len(candidates.source) + len(candidates.target)
    ends = candidates.sources, candidates.targets + len(candidates.source)
    graph = coo_array((np.ones(len(candidates), bool), ends), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1][candidates.sources])
