"""What the scripts that fit shipped judges share. Needs the `fit` extra."""

import json
from pathlib import Path

import lightgbm
import numpy as np

from linkwright.kernels.trees import Trees
from linkwright.pipeline.judge import Judge


def fit_judge(
    features,
    labels,
    signs,
    *,
    counts=None,
    offsets=None,
    trees=200,
    leaves=8,
    additive=False,
    **more,
):
    """Fit boosted trees to labels from 0 to 1, and return them as a `Judge`.

    Args:
        signs: The features to use. 1 says that more never counts against a pair, -1 that it never
            counts for it, and 0 leaves that to the data.
        offsets: A part of each pair's log-odds that the judge is to be added to.
        additive: Let each tree test one feature only, which makes a curve of each.
        more: Parameters of LightGBM.
    """
    names = list(signs)
    table = np.empty((len(labels), len(names)), np.float32, order="F")
    for place, name in enumerate(names):
        table[:, place] = features[name]
    parameters = {
        "objective": "cross_entropy",
        "num_leaves": leaves,
        "learning_rate": 0.1,
        "lambda_l2": 5.0,
        "max_bin": 63,
        "monotone_constraints": list(signs.values()),
        "deterministic": True,
        "force_row_wise": True,
        "num_threads": 1,
        "verbosity": -1,
    }
    if additive:
        parameters["interaction_constraints"] = [[place] for place in range(len(names))]
    data = lightgbm.Dataset(table, np.asarray(labels, float), weight=counts, init_score=offsets)
    return as_judge(lightgbm.train(parameters | more, data, trees), names)


def as_judge(booster, names):
    """Return the judge whose log-odds are a LightGBM model's raw scores, but for rounding."""
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    means = [_mean(root)[0] for root in roots]
    nodes = [
        _node(r, names, mean) for r, mean in zip(roots, means, strict=True) if "threshold" in r
    ]
    return Judge({}, round(sum(means), 4), Trees(nodes) if nodes else None)


def left_out(families, fit):
    """Return `fit(mask)` without each family's rows, by family, and under "" with all of them.

    Rows whose family is "" are never left out.
    """
    families = np.asarray(families)
    named = np.unique(np.append(families, "")).tolist()
    return {family: fit((families != family) | (families == "")) for family in named}


def write_judges(path, judges):
    """Write judges by name, as `shipped_judges` reads them."""
    compact = json.JSONEncoder(separators=(",", ":")).encode
    lines = [f"{compact(name)}:{compact(judge.to_json())}" for name, judge in judges.items()]
    Path(path).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def read_judges(path):
    """Return what `write_judges` wrote."""
    stored = json.loads(Path(path).read_bytes())
    return {name: Judge.from_json(judge) for name, judge in stored.items()}


def _mean(node):
    """Return the mean of a node's leaves, each weighed by the doubt in it, and their weight."""
    if "leaf_value" in node:
        return node["leaf_value"], node.get("leaf_weight", 1.0)
    (low, lows), (high, highs) = _mean(node["left_child"]), _mean(node["right_child"])
    return (low * lows + high * highs) / (lows + highs), lows + highs


def _node(node, names, centre):
    value = round(_mean(node)[0] - centre, 4)
    if "leaf_value" in node:
        return [value]
    # A threshold lies between two values that were seen, and that next to 0 is tiny.
    threshold = float(f"{node['threshold']:.7g}")
    missing_low = node["default_left"] if node["missing_type"] == "NaN" else threshold >= 0
    low, high = (_node(node[child], names, centre) for child in ("left_child", "right_child"))
    return [value, names[node["split_feature"]], threshold, int(missing_low), low, high]
