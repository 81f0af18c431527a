import json

import pytest

from linkwright import Entity, link, read_entities
from linkwright.datasets.mentions import load_chatel, load_gsc, load_ncbi
from linkwright.eval.annotated.linked_mentions import score_mentions
from linkwright.formats.io.streams import read_bytes
from linkwright.sources.resolving import resolver

GOLD = (
    "7|t|Flu and gout\n7|a|Cold or pox.\n7\t0\t3\tFlu\tDisease\tOMIM:100\n"
    "7\t8\t12\tgout\tDisease\tD2|D3\n7\t13\t17\tCold\tDisease\t-1\n7\t21\t24\tpox\tDisease\tD9\n"
)
CONCEPTS = [
    {"id": "D1", "labels": ["flu"], "alt_ids": ["100"]},
    {"id": "D2", "labels": ["gout"], "alt_ids": []},
    {"id": "D3", "labels": ["podagra"], "alt_ids": ["100"]},
]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.txt").write_text(GOLD)
    (tmp_path / "kb.jsonl").write_text("\n".join(map(json.dumps, CONCEPTS)))
    rows = ["a,D1,7.txt,0,3", "b,D2,7.txt,8,12", "c,D2,7.txt,4,7"]
    (tmp_path / "links.csv").write_text(
        "\n".join(["source_id,target_id,document,start,end", *rows])
    )


@pytest.mark.parametrize(
    ("given", "wanted", "right", "complete"),
    [
        (["D1"], ["OMIM:100"], 1, 1),
        (["D3"], ["100"], 1, 1),  # an id that two concepts list fits either
        (["D2"], ["100"], 0, 0),
        (["D2"], ["D2", "D3"], 1, 0),
        (["D2", "D3"], ["D2", "D3"], 1, 1),
        (["D1", "D2"], ["D2", "D3"], 0, 0),
        ([None], [None], 1, 1),
        ([None], ["D1"], 0, 0),
        (["D1"], [None], 0, 0),
    ],
)
def test_biosyns_rule(given, wanted, right, complete):
    sides = ([("m", id_) for id_ in ids] for ids in (given, wanted))
    metrics = score_mentions(*sides, read_entities(CONCEPTS)).metrics
    assert (metrics["accuracy"], metrics["complete"]) == (right, complete)


def test_an_own_id_wins_and_prefixes_must_not_clash():
    concepts = [Entity("A:1", ["a"], properties={"alt_ids": ["B:2", "C:3"]}), Entity("B:2", ["b"])]
    resolve = resolver(read_entities(concepts))
    assert [resolve(id_) for id_ in ("B:2", "2", "C:3", "D:3")] == ["B:2", "B:2", "A:1", None]


@pytest.mark.parametrize(
    ("flags", "accuracy", "precision"),
    [
        ([], 2 / 4, 1 / 3),
        (["--kb", "kb.jsonl"], 3 / 4, 2 / 3),
        (["--kb", "kb.jsonl", "--nil", "--partial-gold"], 1, 1),
    ],
)
def test_eval_lines_links_up_with_annotated_text(files, cli, flags, accuracy, precision):
    metrics = json.loads(cli("eval", "links.csv", "gold.txt", "--json", *flags).out)["metrics"]
    assert (metrics["accuracy"], metrics["precision"]) == pytest.approx((accuracy, precision))


def test_eval_lists_errors_and_tells_seen_from_unseen(files, cli, tmp_path):
    (tmp_path / "train.txt").write_text("1|t|flu\n1\t0\t3\tflu\tDisease\tD1\n")
    flags = "--errors", "--slices", "--train", "train.txt", "--html", "report.html"
    shown = cli("eval", "links.csv", "gold.txt", *flags).out
    assert all(word in shown for word in ("spurious", "unseen", "pox"))


def test_annotated_text_is_known_links_under_any_id(files):
    with pytest.warns(UserWarning, match="'D9' is not an id"):
        links = link("gold.txt", "kb.jsonl", known="gold.txt", method="exact")
    assert {("7:0-3", "D1"), ("7:8-12", "D3")} <= set(links.pairs())


def test_corpora_have_their_published_sizes(shared):
    mentions, gold = load_ncbi(shared / "el/ncbi-disease", "test")
    assert (len(mentions), gold["source_id"].n_unique()) == (960, 960)
    assert mentions.properties.columns == ["document"]
    documents, gold = load_gsc(shared / "el/gsc-plus", "test")
    assert (documents.origin.kind, len(documents), gold.height) == ("text", 206, 1949)


def test_chatels_own_answers_get_its_published_score(shared):
    path = shared / "el/chatel-candidates/oke_2016.json.xz"
    answers = [
        (f"{key}:{start}-{end}", title or None)
        for key, document in json.loads(read_bytes(path)).items()
        for start, end, title in zip(
            *map(document["entities"].get, ("starts", "ends", "predict_entity_names")), strict=True
        )
    ]
    report = score_mentions(answers, load_chatel(path).gold, partial_gold=True)
    assert (report.counts["correct"], round(report.metrics["f1"], 3)) == (220, 0.819)
