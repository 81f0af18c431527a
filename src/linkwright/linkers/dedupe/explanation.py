"""Why two rows are in one cluster, or are not."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from linkwright.core.arrays import Ints
from linkwright.core.explanations import Evidence, Explanation, Status
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.dedupe.finding import Found
from linkwright.linkers.dedupe.job import Job
from linkwright.linkers.dedupe.verdicts import NOBODY
from linkwright.pipeline.explaining import listed


def explain_rows(job: Job, found: Found, cluster: Ints, row: int, other: int | None) -> Explanation:
    """Give the two rows' own evidence, and what the rest of their clusters added to it."""
    ids, names = job.stack.unique_ids, job.stack.entities.names
    other = _nearest(job, found, cluster, row) if other is None else other
    if other is None:
        return Explanation(ids[row], names[row] or "", "no candidates")
    ours, theirs = job.table.places[[row, other]].tolist()
    account = found.scorer.account(min(ours, theirs), max(ours, theirs))
    evidence = list(account.evidence)
    own = account.base + sum(piece.amount or 0 for piece in evidence)
    together = bool(cluster[row] == cluster[other])
    status: Status = "linked" if together else "not linked"

    join = _join(found, ours, theirs, together)
    score = own if join is None or np.isinf(join) else join
    if score != own:
        detail = "how the rest of the two clusters agree, and their rivals"
        evidence.append(Evidence("clusters", detail, score - own))
    if not together:
        note = _why_apart(job, found, cluster, row, other, join)
    else:
        note = f"Both are in cluster {cluster[row]}, of {(cluster == cluster[row]).sum():,} rows."
        if join == np.inf and found.reopened[row]:
            status = "known"
        elif ours == theirs:
            note += " They are copies of one row."
        elif between := _between(job, found, cluster, ours, theirs):
            note += (
                f" Closer pairs lead from one to the other through {listed(ids.gather(between))}."
            )
    explanation = Explanation(
        ids[row], names[row] or "", status, ids[other], names[other] or "", score,
        float(sigmoid(np.array(score))), base=account.base, note=note,
        evidence=tuple(sorted(evidence, key=lambda piece: -(piece.amount or 0))),
    )  # fmt: skip
    return replace(explanation, probability=1.0) if status == "known" else explanation


def _nearest(job: Job, found: Found, cluster: Ints, row: int) -> int | None:
    """Return the row's best partner: in its cluster, if it has one there."""
    table, pairs, own = job.table, found.pairs, job.table.places[row]
    near = np.flatnonzero((pairs.left == own) | (pairs.right == own))
    near = near[np.argsort(-pairs.own[near], kind="stable")]
    partners = table.firsts[pairs.left[near] + pairs.right[near] - own]
    partners = np.append(np.flatnonzero(table.places == own), partners)
    mates = partners[cluster[partners] == cluster[row]]
    ranked = np.concatenate([mates, np.flatnonzero(cluster == cluster[row]), partners])
    return next(iter(ranked[ranked != row].tolist()), None)


def _join(found: Found, ours: int, theirs: int, together: bool) -> float | None:
    """Return the log-odds of the join that put two distinct rows together, or was refused."""
    grouping = found.around(ours)
    state, rows = grouping.state, grouping.rows
    if ours == theirs or not np.isin([ours, theirs], rows).all():
        return None
    items = np.searchsorted(rows, [ours, theirs])
    low, high = np.sort(state.labels[items])
    if together:
        return float(state.joined_at[state.meeting(*items.tolist())]) if low == high else None
    refused = state.log_odds[(state.bridges.left == low) & (state.bridges.right == high)]
    return float(refused[0]) if len(refused) else None


def _between(job: Job, found: Found, cluster: Ints, ours: int, theirs: int) -> list[int]:
    """Return the rows on the likeliest chain of pairs from one distinct row to the other."""
    firsts, pairs = job.table.firsts, found.pairs
    inside = cluster[firsts] == cluster[firsts[ours]]
    pairs = pairs.take(inside[pairs.left] & inside[pairs.right])
    costs = np.logaddexp(0, -pairs.own) + 0.1  # so that a detour must be clearly better
    graph = coo_array((costs, (pairs.left, pairs.right)), (len(firsts), len(firsts))).tocsr()
    _, [before] = shortest_path(graph, "D", False, return_predecessors=True, indices=[theirs])
    chain = []
    while (ours := int(before[ours])) not in (theirs, -9999):
        chain.append(int(firsts[ours]))
    return chain


def _why_apart(
    job: Job, found: Found, cluster: Ints, row: int, other: int, join: float | None
) -> str:
    where = f"They are in clusters {cluster[row]} and {cluster[other]}"
    both = np.isin(cluster, cluster[[row, other]])
    if cause := job.obstacle(np.where(both, -1, np.arange(len(both)))):
        return f"{where}, which cannot be one: {cause}."
    alone = job.verdicts.rejected[0, job.verdicts.rejected[1] == NOBODY]
    if both[alone].any():
        return (
            f"{where}: {job.stack.unique_ids[int(alone[both[alone]][0])]!r} is rejected with all."
        )
    if join is not None:
        return f"{where}; a join needs a probability of {found.lessons.threshold:g}."
    if job.table.places[row] == job.table.places[other]:
        return f"{where}: they are equal, but say too little to be one thing."
    return f"{where}, which the search did not bring near each other."
