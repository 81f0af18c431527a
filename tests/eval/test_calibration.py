import json

import numpy as np
import polars as pl
import pytest

from linkwright.eval import Evaluator, compare, evaluate_senses, intervals
from linkwright.eval.annotated.linked_mentions import score_mentions

GOLD = [("a", "x"), ("b", "y"), ("c", "z"), ("d", "w")]
# The top bin has two links at a mean of 0.95, and one is right; the other has one right at 0.6.
LINKS = pl.DataFrame(
    {"source_id": list("abc"), "target_id": list("xqz"), "probability": [1.0, 0.9, 0.6]}
)
ERROR = (2 * 0.45 + 0.4) / 3


@pytest.mark.parametrize(
    "score", [Evaluator.evaluate_pairs, Evaluator.evaluate, evaluate_senses, score_mentions]
)
def test_every_scorer_of_links_gives_it(score):
    assert score(LINKS, GOLD).metrics["calibration_error"] == pytest.approx(ERROR)
    assert "calibration_error" not in score(LINKS.drop("probability"), GOLD).metrics


def test_it_needs_a_probability_for_every_link():
    links = LINKS.with_columns(probability=pl.Series([1.0, 0.9, None]))
    assert "calibration_error" not in Evaluator.evaluate_pairs(links, GOLD).metrics


def test_true_probabilities_have_little_and_bold_ones_much():
    random = np.random.default_rng(0)
    chances, ids = random.random(4000), [str(number) for number in range(4000)]
    gold = [(id_, id_) for id_, p in zip(ids, chances, strict=True) if random.random() < p]
    reports = {
        name: Evaluator.evaluate_pairs(
            pl.DataFrame({"source_id": ids, "target_id": ids, "probability": said}), gold
        )
        for name, said in [("true", chances), ("bold", np.sqrt(chances))]
    }
    assert reports["true"].metrics["calibration_error"] < 0.03
    low, high = intervals(reports["bold"])["calibration_error"]
    assert low < 2 / 3 - 1 / 2 < high
    assert not compare(reports).regressions()
    assert compare(reports, metrics=["calibration_error"]).regressions()


def test_the_command_gives_it(cli, tmp_path):
    LINKS.write_csv(tmp_path / "links.csv")
    pl.DataFrame(GOLD, ["source_id", "target_id"], orient="row").write_csv(tmp_path / "gold.csv")
    printed = json.loads(cli("eval", tmp_path / "links.csv", tmp_path / "gold.csv", "--json").out)
    assert printed["metrics"]["calibration_error"] == pytest.approx(ERROR)
