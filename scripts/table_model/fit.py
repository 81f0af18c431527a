"""Fits the judge of a pair, and then the judge of its standing among rivals."""

from collections import Counter
from dataclasses import replace

import numpy as np
from judge_fitting import fit_judge, left_out
from sets import GENERATED, MESSY

from linkwright.kernels.groups import best_per_group
from linkwright.kernels.logistic import fit_logistic
from linkwright.linkers.tables.comparison import favourites
from linkwright.linkers.tables.fitting import adapted
from linkwright.linkers.tables.model import Opinion, opinion_of
from linkwright.linkers.tables.standing import standing
from linkwright.matching.competition import Competition, Pairs
from linkwright.pipeline.deciding import LikelyPairs
from linkwright.pipeline.judge import Judge

# More of a feature whose name has one of these never helps a pair. More of another never hurts.
AGAINST = (
    *("clash", "lone", "respelt", "differ", "conflict", "another", "missing", "unrelated"),
    *("one side", "negation", "opposites", "generation", "order", "symbols", "unusual", "namesake"),
)
# Each group of sets counts as this many links, whatever its size.
GROUP_LINKS = 1_000
GROUP_WEIGHTS = {"autofj": 3, "autojoin": 2, "patstat-lookup": 0.5, "patstat-lookup-110": 0.5}
GROUP_WEIGHTS |= {"abt_buy": 1.5, MESSY: 8, f"{GENERATED} people": 5, f"{GENERATED} places": 2.5}
GROUP_WEIGHTS |= {f"{GENERATED} {family}": 2 for family in ("firms", "media", "products")}
SHAPE_WEIGHTS = {"whole": 1, "thinned": 1, "sparse": 0.3, "tiny": 0.1}
HEAVIEST_PAIR = 4
RESHAPES, RESHAPED_WEIGHT = 3, 0.35
RIVALS_GENERATED = 0.5
LOOK_ALIKES, RIVALS_LOOK_ALIKES = 6, 3
EASY_KEPT = 0.08
TREES = {"trees": 170, "leaves": 16, "learning_rate": 0.2}
# Thresholds that are drawn at random carry over better to other kinds of table.
TREES |= {
    "extra_trees": True,
    "lambda_l2": 8,
    "min_sum_hessian_in_leaf": 3,
    "feature_fraction": 0.5,
}
# The trees correct this sum, which keeps pairs apart where trees would tie, and which carries on
# past the rarest contradictions that the sets have.
PAIR_START = {"unusual kind of name": -0.7, "unusual numbers": -0.4, "unusual contrast": -0.5}
PAIR_START |= {"unusual codes": -0.2, "unusual short number": -0.6, "strongest conflict": -0.2}
PAIR_START |= {"nothing but a namesake": -5}
# A free weight on the competition shrinks to suit the sets that are judged worst, and spoils the
# others. Public sets link many look-alikes, so a fit would let those keep half of their gain.
RIVALS_FIXED = {"competed": 1.0, "gain despite objections": -1.0}
RIVALS_PENALTY = 20


def fit(sets):
    """Return the judges by the family that they have not seen, and under "" those to ship."""
    features, weights = [pair_features(each) for each in sets], set_weights(sets)
    pair = fit_pair(sets, features, weights)
    # The second judge learns from scores like those of tables that the first has not seen.
    own = [opinion_of(unseen(pair, each), its) for each, its in zip(sets, features, strict=True)]
    rivals = fit_rivals(rival_examples(sets, own, weights))
    return {family: {"pair": pair[family], "rivals": rivals[family]} for family in pair}


def unseen(judges, examples):
    return judges.get(examples.family, judges[""])


def pair_features(examples):
    nothing = np.zeros(len(examples.right), bool)
    return adapted(examples.comparison, nothing, nothing).features(examples.comparison.measured)


def standing_of(examples, own):
    competition = Competition(examples.comparison.candidates, np.zeros(len(examples.right), bool))
    return standing(own, competition, LikelyPairs())


def fit_pair(sets, features, weights):
    parts = []
    for each, its, weight in zip(sets, features, weights, strict=True):
        pairs = each.comparison.candidates
        likeness = np.fmax(its["name trigrams"], 0) + its["row trigrams"]
        hard = likeness > 1.1
        hard[best_per_group(pairs.sources, likeness, pairs.targets, 2)] = True
        parts.append(sampled(each, its, weight * emphasis(each, likeness, LOOK_ALIKES), hard))
    features, labels, counts, families = joined(parts)
    signs = {name: -1 if any(word in name for word in AGAINST) else 1 for name in features}
    offsets = sum(weight * np.nan_to_num(features[name]) for name, weight in PAIR_START.items())

    def fit_on(kept):
        chosen = {name: values[kept] for name, values in features.items()}
        more = {"counts": counts[kept], "offsets": offsets[kept]}
        return replace(fit_judge(chosen, labels[kept], signs, **more, **TREES), weights=PAIR_START)

    return left_out(families, fit_on)


def rival_examples(sets, scores, weights):
    """Return the second judge's examples. Each set is also seen with other shares of partners."""
    parts = []
    for examples, own, weight in zip(sets, scores, weights, strict=True):
        views = [(examples, own)]
        if examples.family == GENERATED:
            views += [reshaped(examples, own, 0)]
        elif examples.shape == "whole" and len(examples.right) > 300:
            views += [reshaped(examples, own, seed) for seed in range(RESHAPES)]
        weight *= RIVALS_GENERATED if examples.family == GENERATED else 1
        for place, (each, its_own) in enumerate(views):
            share = weight * (RESHAPED_WEIGHT / (len(views) - 1) if place else 1)
            share = share * emphasis(each, its_own.own, RIVALS_LOOK_ALIKES)
            found = standing_of(each, its_own)
            hard = (its_own.own > -3) | (found.leads > 0).any(axis=0)
            parts.append(sampled(each, found.features, share, hard))
    return parts


def reshaped(examples, own, seed):
    """Take some rows with a partner out of each table, and some without."""
    random = np.random.default_rng([seed, len(examples.right)])
    pairs, kept, sizes = examples.comparison.candidates, np.ones(len(examples.right), bool), []
    best = favourites(pairs.sources, pairs.targets, own.own)
    look_alikes = best[~examples.right[best] & (random.random(len(best)) < 0.4)]
    for owners, size in (pairs.sources, len(pairs.source)), (pairs.targets, len(pairs.target)):
        partnered = np.bincount(owners[examples.right], minlength=size) > 0
        shares = random.choice([1, 1, 0.7, 0.4]), random.choice([1, 1, 0.5, 0.15])
        stays = random.random(size) < np.where(partnered, *shares)
        if examples.family == GENERATED:  # nearly all rows have a partner, but for look-alikes
            stays = partnered | (np.bincount(owners[look_alikes], minlength=size) > 0)
        kept &= stays[owners]
        sizes.append(stays)
    sources, targets = (
        np.cumsum(stays)[owners[kept]] - 1
        for stays, owners in zip(sizes, (pairs.sources, pairs.targets), strict=True)
    )
    if not kept.any():
        return examples, own
    fewer = Pairs(range(sizes[0].sum()), range(sizes[1].sum()), sources, targets)
    comparison = replace(examples.comparison, candidates=fewer)
    labels = {"right": examples.right[kept], "labelled": examples.labelled[kept]}
    return replace(examples, comparison=comparison, **labels), Opinion(
        *(part[kept] for part in own)
    )


def fit_rivals(parts):
    features, labels, counts, families = joined(parts)
    offsets = sum(weight * features.pop(name) for name, weight in RIVALS_FIXED.items())
    table = np.column_stack(list(features.values()))

    def fit_on(kept):
        more = {"counts": counts[kept], "offsets": offsets[kept], "penalty": RIVALS_PENALTY}
        intercept, *weights = fit_logistic(table[kept], labels[kept], **more).round(3).tolist()
        return Judge(RIVALS_FIXED | dict(zip(features, weights, strict=True)), intercept)

    return left_out(families, fit_on)


def emphasis(examples, likeness, times):
    """Count for more the made look-alikes that no better pair gives away.

    Public sets have few, and often link them. A user is most misled by these.
    """
    pairs, weights = examples.comparison.candidates, np.ones(len(likeness))
    if examples.family == GENERATED and examples.group != MESSY:
        best = favourites(pairs.sources, pairs.targets, likeness)
        weights[best[~examples.right[best]]] = times
    return weights


def set_weights(sets):
    """Return the weight of each set's pairs. Within a group, a set counts by its size's root."""
    rows = [
        min(len(s.comparison.candidates.source), len(s.comparison.candidates.target)) for s in sets
    ]
    masses = [
        SHAPE_WEIGHTS[s.shape] * (size + 3) ** 0.5 for s, size in zip(sets, rows, strict=True)
    ]
    totals, weights = Counter(), []
    for each, mass in zip(sets, masses, strict=True):
        totals[each.group] += mass
    for each, mass, size in zip(sets, masses, rows, strict=True):
        share = GROUP_WEIGHTS.get(each.group, 1) * mass / totals[each.group]
        chances = size / 2 if each.labelled.all() else each.labelled.sum() / 5
        links = max(each.right[each.labelled].sum(), chances, 4)
        weights.append(min(GROUP_LINKS * share / links, HEAVIEST_PAIR))
    return weights


def sampled(examples, features, weight, hard):
    """Keep fewer of the pairs that are light or plainly wrong, and count each for more."""
    chances = np.where(examples.right | hard, 1, EASY_KEPT) * examples.labelled
    chances = np.minimum(chances * np.maximum(1.5 * weight, 0.05), 1)
    kept = np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances)
    chosen = {name: values[kept] for name, values in features.items()}
    return (
        chosen,
        examples.right[kept],
        (weight / np.maximum(chances, 1e-9))[kept],
        np.full(len(kept), examples.family),
    )


def joined(parts):
    """Return the features, labels, counts and families of all the parts, end to end."""
    names = sorted({name for features, *_ in parts for name in features})
    features = {
        name: np.concatenate([its.get(name, np.full(len(y), np.nan)) for its, y, *_ in parts])
        for name in names
    }
    labels, counts, families = (np.concatenate([part[i] for part in parts]) for i in (1, 2, 3))
    return features, labels, counts, np.where(families == GENERATED, "", families)
