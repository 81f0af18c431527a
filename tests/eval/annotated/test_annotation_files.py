import json
import logging

import pytest

from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.eval.files import detect_kind, evaluate_files
from linkwright.eval.links.senses import evaluate_senses
from linkwright.eval.text import error_records, format_details, format_errors

GOLD = "Ann B-PER\nleft O\nRome B-LOC\n"


@pytest.fixture
def files(tmp_path):
    def save(*contents):
        paths = [tmp_path / name for name in ("predicted", "gold")[: len(contents)]]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        return paths

    return save


def test_spans_show_labels_and_errors_in_context(files, caplog):
    caplog.set_level(logging.INFO, "linkwright")
    report = evaluate_files(*files(GOLD.replace("LOC", "PER"), GOLD))
    assert "read as CoNLL, and scored as spans" in caplog.text
    assert report.metrics["recall"] == 0.5  # a label that is never predicted still counts
    assert [(row["label"], row["recall"]) for row in report.to_dict()["labels"]] == [
        ("LOC", 0),
        ("PER", 1),
    ]
    assert "\nLOC " in format_details(report)
    assert "leniently" in format_details(report)
    assert "Ann left [Rome]" in format_errors(report)
    assert {row["mention"] for row in error_records(report)} == {"Rome"}


def test_formats_mix(files):
    sample = {"tokenized_text": ["Ann", "left", "Rome"], "ner": [[2, 2, "LOC"]]}
    assert evaluate_files(*files([sample], GOLD)).counts["correct"] == 1


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (f"{GOLD}\n{GOLD}", "2 samples, but the gold has 1"),
        ("Ann B-PER\nleft O\n", "line 1: sample 1 has 2 tokens"),
        ("Ann PER\nleft O\nRome LOC\n", "line 1: the tag 'PER'"),
    ],
)
def test_misfits_are_errors(files, predicted, message):
    with pytest.raises(InputError, match=message):
        evaluate_files(*files(predicted, GOLD))


@pytest.mark.parametrize("content", [GOLD, "a,b\n", [{"tokenized_text": ["a"], "ner": []}]])
def test_one_side_alone_is_an_error(files, content):
    with pytest.raises(InputError, match="gold"):
        evaluate_files(*files(content))


def test_dygie_output_is_scored_on_its_predictions(files):
    document = {
        "sentences": [["Ann", "left", "Rome"]],
        "ner": [[[0, 0, "PER"], [2, 2, "LOC"]]],
        "relations": [[[0, 0, 2, 2, "from"]]],
        "predicted_ner": [[[0, 0, "PER", 9, 0.9], [2, 2, "ORG", 1, 0.6]]],
        "predicted_relations": [[[0, 0, 2, 2, "from", 3, 0.8]]],
    }
    [path] = files(document)
    assert detect_kind(path) == "relations"
    report = evaluate_files(path)
    assert report.metrics["f1"] == 1
    assert "(--as spans): precision 0.5000" in report.notes[-1]
    strict = evaluate_files(path, strict_types=True)
    assert strict.metrics["f1"] == 0
    assert "0-1 → 2-3" in format_errors(strict)


def test_one_type_taggers_are_narrowed_aloud(files):
    first = "1|t|a b\n1\t0\t1\ta\tDisease\tD1\n"
    paths = files(first, f"{first}1\t2\t3\tb\tChemical\tC1\n")
    report = evaluate_files(*paths)
    assert report.metrics["recall"] == 1
    assert any("Only Disease is predicted" in note for note in report.notes)
    assert evaluate_files(*paths, labels=["Chemical", "Disease"]).metrics["recall"] == 0.5


def test_elevant_gold_is_never_quietly_a_prediction(files):
    labels = [{"span": [0, 1], "entity_id": "Q1"}]
    article = {"id": 0, "text": "a b", "evaluation_span": [0, 1], "labels": labels}
    output = {**article, "entity_mentions": [{"span": [2, 3], "id": "Q2"}]}
    report = evaluate_files(*files(output, article))
    assert (report.counts["predicted"], report.counts["missed"]) == (0, 1)
    with pytest.warns(LinkwrightWarning, match="no entity_mentions"):
        evaluate_files(*files(article, article))


def test_senses_earn_partial_credit():
    gold = [("a", "x"), ("a", "y"), ("b", "x"), ("c", "x"), ("d", "x")]
    report = evaluate_senses([("a", "y"), ("b", "x"), ("b", "z"), ("c", "X"), ("e", "x")], gold)
    assert report.metrics == pytest.approx({"precision": 1.5 / 3, "recall": 1.5 / 4, "f1": 3 / 7})
    assert report.outcomes["outcome"].to_list() == ["correct", "partial", "wrong", "missed"]
    assert "partial  b          x z" in format_errors(report)
    assert evaluate_senses([], gold).metrics == {"precision": 0, "recall": 0, "f1": 0}


def test_a_table_of_links_is_scored_against_keys(files):
    key = "d0.s0.t0\tart%1:09:00::"
    paths = files(f"source_id\ttarget_id\n{key}\n", "d0.s0.t0 art%1:06:00:: art%1:09:00::\n")
    assert evaluate_files(*paths).metrics["f1"] == 1


def test_the_command_gives_labels_and_errors_as_json(files, cli):
    result = json.loads(
        cli("eval", *files(GOLD.replace("B-LOC", "O"), GOLD), "--json", "--errors").out
    )
    assert result["kind"] == "spans"
    assert [row["label"] for row in result["labels"]] == ["LOC", "PER"]
    assert [(row["before"], row["mention"]) for row in result["errors"]] == [("Ann left ", "Rome")]
