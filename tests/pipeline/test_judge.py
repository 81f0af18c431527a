import json
import runpy
from pathlib import Path

import lightgbm
import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from linkwright.pipeline.judge import Judge


def test_contributions_and_the_intercept_add_up_to_the_log_odds():
    judge = Judge({"name": 4.0, "clash": -2.0, "absent": 9.0}, -1.0)
    features = {"name": np.array([1.0, 0.25]), "clash": np.array([0, 1]), "other": np.ones(2)}
    for given in features, pl.DataFrame(features):
        parts = {name: values.tolist() for name, values in judge.contributions(given).items()}
        assert parts == {"name": [4, 1], "clash": [0, -2]}
        assert judge.log_odds(given).tolist() == [3, -2]
        assert judge.probabilities(given) == pytest.approx([0.952574, 0.119203], abs=1e-6)


def test_a_refit_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    values = random.normal(size=(300, 2))
    labels = values @ [2, -1] + random.logistic(size=300) > 0.5
    features = dict(zip("ab", values.T, strict=True))
    judge = Judge({}).refitted(features, labels, penalty=[1e-9, 1, 1])
    expected = LogisticRegression(tol=1e-8).fit(values, labels).decision_function(values)
    assert judge.log_odds(features) == pytest.approx(expected, abs=0.01)
    assert Judge.from_json(judge.to_json()) == judge


@pytest.mark.parametrize("stored", [{"a": 1}, {"intercept": 0, "a": "nan"}, {"intercept": []}, 3])
def test_damaged_weights_are_refused(stored):
    with pytest.raises((KeyError, TypeError, ValueError)):
        Judge.from_json(stored)


@pytest.fixture(scope="module")
def fitting():
    return runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "judge_fitting.py"))


@pytest.fixture(scope="module")
def examples():
    random = np.random.default_rng(0)
    values = random.normal(size=(1500, 4)).round(2)
    values[:, 3] = values[:, 3] > 0
    labels = values[:, 0] * (1 + values[:, 3]) - values[:, 1] + random.logistic(size=1500) > 0
    values[random.random(1500) < 0.3 * labels, 1] = np.nan
    return dict(zip("abcd", values.T, strict=True)), labels


def test_trees_agree_with_lightgbm_and_explain_themselves(fitting, examples):
    features, labels = examples
    table = np.column_stack(list(features.values()))
    parameters = {"objective": "binary", "num_leaves": 16, "verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(parameters, lightgbm.Dataset(table, labels), 30)
    stored = json.dumps(fitting["as_judge"](booster, list(features)).to_json())
    judge = Judge.from_json(json.loads(stored))

    expected = booster.predict(table, raw_score=True, num_threads=1)
    assert judge.log_odds(features) == pytest.approx(expected, abs=2e-3)
    total = sum(judge.contributions(features).values()) + judge.intercept
    assert total == pytest.approx(judge.log_odds(features), abs=1e-5)
    table[:, :2] = np.nan
    expected = booster.predict(table, raw_score=True, num_threads=1)
    assert judge.log_odds(pl.DataFrame(features).drop("a", "b")) == pytest.approx(
        expected, abs=2e-3
    )
    assert judge.log_odds({"a": np.zeros(0)}).shape == (0,)


@pytest.mark.parametrize("additive", [False, True])
def test_a_sign_holds_far_beyond_the_examples(fitting, examples, additive):
    signs = {"a": 1, "b": -1, "c": 1, "d": 0}
    judge = fitting["fit_judge"](*examples, signs, trees=30, additive=additive)
    features, _ = examples
    for name, sign in ("a", 1), ("b", -1), ("c", 1):
        for step in 0.3, 100:
            moved = judge.log_odds(features | {name: features[name] + sign * step})
            assert (moved >= judge.log_odds(features) - 1e-3).all()
    other = judge.contributions(features | {"d": 1 - features["d"]})["a"]
    assert np.allclose(other, judge.contributions(features)["a"]) == additive


def test_each_fit_leaves_one_family_out(fitting):
    fits = fitting["left_out"](["x", "y", "x"], np.ndarray.tolist)
    assert fits == {"": [True] * 3, "x": [False, True, False], "y": [True, False, True]}
