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
