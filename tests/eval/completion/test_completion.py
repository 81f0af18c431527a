import numpy as np
import pytest
from scipy.stats import rankdata

from linkwright.core.errors import InputError, LinkwrightError, LinkwrightWarning
from linkwright.eval.completion.ranks import evaluate_completion
from linkwright.formats.completion.facts import read_facts

ENTITIES = [f"{n:02}" for n in range(12)]


class Cube:
    entities = ENTITIES

    def __init__(self, scores):
        self.scores = scores

    def score_tails(self, heads, relations):
        return [self.scores[int(h), int(r), :] for h, r in zip(heads, relations, strict=True)]

    def score_heads(self, relations, tails):
        return [self.scores[:, int(r), int(t)] for r, t in zip(relations, tails, strict=True)]


def splits(seed):
    every = [(h, r, t) for h in ENTITIES for r in "01" for t in ENTITIES]
    drawn = [every[n] for n in np.random.default_rng(seed).permutation(len(every))]
    return drawn[:90], drawn[90:105], drawn[105:130]


@pytest.mark.parametrize(
    ("ties", "method"), [("realistic", "average"), ("optimistic", "min"), ("pessimistic", "max")]
)
def test_ranks_equal_a_plain_filtered_ranking(ties, method):
    train, valid, test = splits(0)
    scores = np.random.default_rng(1).integers(0, 4, (12, 2, 12)).astype(float)
    known, ranks = {*train, *valid, *test}, {"head": [], "tail": []}
    for h, r, t in test:
        rivals = {"head": [(e, r, t) for e in ENTITIES], "tail": [(h, r, e) for e in ENTITIES]}
        for side, triples in rivals.items():
            pool = [(h, r, t), *(triple for triple in triples if triple not in known)]
            ranks[side].append(rankdata([-scores[tuple(map(int, x))] for x in pool], method)[0])
    found = evaluate_completion(Cube(scores), test, train=train, valid=valid, ties=ties).metrics
    for prefix, expected in (
        ("head ", ranks["head"]),
        ("tail ", ranks["tail"]),
        ("", ranks["head"] + ranks["tail"]),
    ):
        assert found[f"{prefix}MRR"] == pytest.approx(np.mean(1 / np.array(expected)))
        assert found[f"{prefix}Hits@3"] == pytest.approx(np.mean(np.array(expected) <= 3))


def test_an_unseen_entity_is_a_miss_even_if_the_model_ranks_it_first():
    scores = np.zeros((12, 2, 12))
    scores[0, 0, 2] = scores[0, 0, 11] = 1
    test = [("00", "0", "02"), ("00", "0", "11"), ("00", "0", "new"), ("00", "other", "01")]
    report = evaluate_completion(Cube(scores), test, train=[("00", "0", "01"), ("01", "0", "02")])
    assert report.metrics["MRR"] == 0.25
    assert (report.counts["unseen_triples"], report.counts["missed"]) == (3, 6)


def test_leaks_and_bad_scores_are_named():
    train, _, test = splits(0)
    with pytest.warns(LinkwrightWarning, match="also training triples.*: 2"):
        evaluate_completion(Cube(np.zeros((12, 2, 12))), train[:2], train=train)
    with pytest.raises(LinkwrightError, match="NaN"):
        evaluate_completion(Cube(np.full((12, 2, 12), np.nan)), test, train=train)
    with pytest.raises(LinkwrightError, match="all strings"):
        evaluate_completion(Cube(None), [(0, 0, 1)], train=train)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("inverse", [False, True])
def test_a_pykeen_model_scores_as_in_its_own_evaluator(inverse, tmp_path, monkeypatch, unavailable):
    monkeypatch.setenv("PYSTOW_HOME", str(tmp_path))
    try:
        from pykeen.evaluation import RankBasedEvaluator
        from pykeen.models import TransE
        from pykeen.triples import TriplesFactory
    except ImportError:
        unavailable("needs the kge extra")
    train, valid, test = splits(2)
    factory = TriplesFactory.from_labeled_triples(np.array(train), create_inverse_triples=inverse)
    model = TransE(triples_factory=factory, embedding_dim=4, random_seed=0)
    coded = [factory.map_triples(np.array(part)) for part in (train, valid, test)]
    theirs = RankBasedEvaluator().evaluate(
        model, coded[2], additional_filter_triples=coded[:2], batch_size=32, use_tqdm=False
    )
    ours = evaluate_completion((model, factory), test, train=train, valid=valid).metrics
    for side, prefix in ("both", ""), ("head", "head "), ("tail", "tail "):
        for name, own in ("inverse_harmonic_mean_rank", "MRR"), ("hits_at_3", "Hits@3"):
            assert ours[prefix + own] == pytest.approx(
                theirs.get_metric(f"{side}.realistic.{name}")
            )


def test_names_are_labels_but_a_title_that_is_an_entity_is_an_edge(tmp_path):
    file = tmp_path / "train.txt"
    file.write_text('01\tlabel\tAnn\n02\tname\t"Bob"@en\n01\t/job/title\t02\n01\t/job/title\t02\n')
    facts = read_facts(file)
    assert facts.triples.rows() == [("01", "/job/title", "02")]
    assert facts.labels == {"01": "Ann", "02": "Bob"}


def test_openke_files_are_head_tail_relation(tmp_path):
    (tmp_path / "entity2id.txt").write_text("2\na\t0\nb\t1\n")
    (tmp_path / "relation2id.txt").write_text("1\nr\t0\n")
    (file := tmp_path / "train2id.txt").write_text("1\n0 1 0\n")
    assert read_facts(file).triples.rows() == [("a", "r", "b")]
    for text, cause in ("1\n0 7 0\n", "line 2: the tail 7"), ("2\n0 1 0\n", "line 1: .* count"):
        file.write_text(text)
        with pytest.raises(InputError, match=cause):
            read_facts(file)
