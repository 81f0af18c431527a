"""Fits the judge of a pair, and then the judge of its standing among rivals."""

from collections import Counter
from dataclasses import replace

import numpy as np
from judge_fitting import fit_judge, left_out
from sets import GENERATED

from linkwright.kernels.groups import best_per_group
from linkwright.linkers.tables.comparison import favourites
from linkwright.linkers.tables.fitting import adapted
from linkwright.linkers.tables.model import Opinion, opinion_of
from linkwright.linkers.tables.standing import standing
from linkwright.matching.competition import Competition, Pairs
from linkwright.pipeline.deciding import LikelyPairs

# More of a feature whose name has one of these never helps a pair. More of another never hurts.
AGAINST = (
    *("clash", "lone", "respelt", "differ", "conflict", "another", "missing", "unrelated"),
    *(
        "one side",
        "nothing else",
        "negation",
        "opposites",
        "generation",
        "order",
        "symbols",
        "rivals",
        "usual",
        "objections",
    ),
)
# Each group of sets counts as this many links, whatever its size.
GROUP_LINKS = 1_000
GROUP_WEIGHTS = {"autofj": 3, "autojoin": 2, "patstat-lookup": 0.5, "patstat-lookup-110": 0.5}
GROUP_WEIGHTS |= {"generated people": 2, "generated firms": 2, "abt_buy": 1.5}
GENERATED_WEIGHT = 1
SHAPE_WEIGHTS = {"whole": 1, "thinned": 1, "sparse": 0.3, "tiny": 0.1}
HEAVIEST_PAIR = 4
# Tables are mostly given with the messier one first, but not always.
SWAPPED = 0.3
RESHAPES = 3
RIVALS_GENERATED = 0.5
RIVALS_GROUP_WEIGHTS = {"generated namesakes": 12, "autofj": 2, "abt_buy": 2}
LOOK_ALIKES, RIVALS_LOOK_ALIKES = 10, 3
EASY_KEPT = 0.08
PAIR = {"trees": 170, "leaves": 16, "learning_rate": 0.16}
RIVALS = {"trees": 50, "leaves": 8, "learning_rate": 0.08}
BOTH = {"lambda_l2": 8, "min_sum_hessian_in_leaf": 3, "feature_fraction": 0.5}
# The trees correct these sums, which keep pairs apart where trees would tie, and which carry on
# past the rarest contradictions that the sets have.
PAIR_START = {"unusual kind of name": -0.7, "unusual numbers": -0.4, "unusual contrast": -0.5}
PAIR_START |= {"unusual codes": -0.2, "strongest conflict": -0.2}
RIVALS_START = {"own": 0.1, "competed": 0.8, "objections": -0.4, "excess objections": -0.45}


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


def standing_features(examples, own):
    competition = Competition(examples.comparison.candidates, np.zeros(len(examples.right), bool))
    return standing(own, competition, LikelyPairs()).features


def fit_pair(sets, features, weights):
    parts = []
    for each, its, weight in zip(sets, features, weights, strict=True):
        pairs = each.comparison.candidates
        likeness = np.fmax(its["name trigrams"], 0) + its["row trigrams"]
        hard = likeness > 1.1
        hard[best_per_group(pairs.sources, likeness, pairs.targets, 2)] = True
        parts.append(sampled(each, its, weight * emphasis(each, likeness, LOOK_ALIKES), hard))
    return fit_each(parts, PAIR_START, PAIR)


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
        weight *= RIVALS_GROUP_WEIGHTS.get(examples.group, 1)
        for place, (each, its_own) in enumerate(views):
            share = weight if len(views) == 1 else weight * (1 / (len(views) - 1) if place else 0.7)
            its = standing_features(each, its_own)
            share = share * emphasis(each, its_own.own, RIVALS_LOOK_ALIKES)
            hard = (its_own.own > -3) | (its["source's lead"] > 0)
            other = {swapped(name): values for name, values in its.items()}
            parts += [sampled(each, its, share * (1 - SWAPPED), hard)]
            parts += [sampled(each, other, share * SWAPPED, hard)]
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
    return fit_each(parts, RIVALS_START, RIVALS)


def emphasis(examples, likeness, times):
    """Count for more the made look-alikes that no better pair gives away.

    Public sets have few, and often link them. A user is most misled by these.
    """
    pairs, weights = examples.comparison.candidates, np.ones(len(likeness))
    if examples.family == GENERATED:
        best = favourites(pairs.sources, pairs.targets, likeness)
        weights[best[~examples.right[best]]] = times
    return weights


def swapped(name):
    ends = {"source": "target", "target": "source"}
    return ends.get(name[:6], name[:6]) + name[6:]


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
        usual = GENERATED_WEIGHT if each.family == GENERATED else 1
        share = GROUP_WEIGHTS.get(each.group, usual) * mass / totals[each.group]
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


def fit_each(parts, start, settings):
    """Fit a correction to the weights `start`: on all the parts, and without each family."""
    names = sorted({name for features, *_ in parts for name in features})
    features = {
        name: np.concatenate([its.get(name, np.full(len(y), np.nan)) for its, y, *_ in parts])
        for name in names
    }
    labels, counts, families = (np.concatenate([part[i] for part in parts]) for i in (1, 2, 3))
    signs = {name: -1 if any(word in name for word in AGAINST) else 1 for name in names}
    offsets = sum(weight * np.nan_to_num(features[name]) for name, weight in start.items())

    def fit_on(kept):
        chosen = {name: values[kept] for name, values in features.items()}
        more = {"counts": counts[kept], "offsets": offsets[kept]}
        return replace(
            fit_judge(chosen, labels[kept], signs, **more, **BOTH | settings), weights=start
        )

    return left_out(np.where(families == GENERATED, "", families), fit_on)
