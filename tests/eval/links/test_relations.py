import polars as pl
import pytest

from linkwright.eval import Evaluator, intervals


def links(*rows):
    return pl.DataFrame(
        [row.split() for row in rows], ["source_id", "target_id", "relation"], orient="row"
    )


def test_a_link_is_right_only_with_the_relation_of_the_gold():
    gold = links("a x exact", "b x broader", "c y broader", "d z narrower", "e w exact")
    found = links("a x exact", "b x broader", "c y exact", "d z broader")
    report = Evaluator.evaluate_pairs(found, gold)
    assert report.metrics == pytest.approx(
        {
            **dict.fromkeys(["precision", "recall", "f1", "f1_broader", "precision_all"], 0.5),
            "f1_narrower": 0,
            "recall_all": 0.4,
            "f1_all": 4 / 9,
        }
    )
    assert report.errors().height == 5
    assert intervals(report).keys() == report.metrics.keys()
