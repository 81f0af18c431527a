from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

from linkwright import Entity, Evaluator, ExactMatch, LinkwrightError, LinkwrightWarning, link
from linkwright.linkers.neural.linkers import GlossBertLinker, linker_for
from linkwright.neural import BiEncoder, CrossEncoder, GlossBertEncoder
from linkwright.train import CrossEncoderTrainer, Trainer, TrainingArguments


@pytest.fixture
def make(tiny_bert, task, tmp_path):
    def make(kind=GlossBertEncoder, folder="model", train=task.train, held=task.held, **options):
        options = {"learning_rate": 1e-2, "num_epochs": 3, "batch_size": 16} | options
        args = TrainingArguments(tmp_path / folder, **options)
        trainer = Trainer if kind is BiEncoder else CrossEncoderTrainer
        return trainer(kind(tiny_bert), args, train, held, task.senses, ExactMatch())

    return make


def weights(model):
    return {name: weight.detach().clone() for name, weight in model.state_dict().items()}


def hits(trainer):
    return [report.metrics["Hits@1"] for report in trainer.eval_history]


def shown_to(model):
    """Collect the batches that a cross-encoder trains on."""
    batches = []
    model.register_forward_pre_hook(lambda _, inputs: batches.append(inputs[0]))
    return batches


def against_its_liking(trainer, task):
    """Give each word the sense that the model now likes least: an easy lesson, but a new one."""
    links = linker_for(trainer.model).link(
        [m for m, _ in task.held], task.senses, None, ExactMatch()
    )
    worst = {id_[-4:]: ranked[-1] for id_, ranked in links.rankings()}
    sense = {sense.id: sense for sense in task.senses}
    return [[(m, sense[worst[m.labels[0]]]) for m, _ in part] for part in (task.train, task.held)]


def recall_of_saved(trainer, task, gold):
    mentions = list(dict.fromkeys(mention for mention, _ in gold))
    links = link(mentions, task.senses, model=trainer.args.output_dir, blocking=ExactMatch())
    return Evaluator.evaluate(links, gold).metrics["recall"]


@pytest.mark.filterwarnings("ignore:.*scoring layer is untrained")
@pytest.mark.parametrize(
    ("kind", "loss"), [(GlossBertEncoder, None), (BiEncoder, None), (BiEncoder, "margin")]
)
def test_it_learns_and_the_kept_epoch_scores_as_an_independent_link(make, task, kind, loss):
    train, held = against_its_liking(make(kind), task)
    trainer = make(kind, train=train, held=held, loss=loss)
    untrained = trainer.evaluate().metrics["Hits@1"]
    trainer.train()
    assert [set(report.metrics) for report in trainer.eval_history] == [{"Hits@1", "MRR"}] * 3
    assert trainer.best_epoch == 1 + hits(trainer).index(max(hits(trainer)))
    assert untrained <= 0.4
    assert recall_of_saved(trainer, task, held) == max(hits(trainer)) >= 0.9
    assert (trainer.args.output_dir / "model.safetensors").is_file()
    assert not (trainer.args.output_dir / "checkpoint").exists()


def test_the_best_epoch_is_kept_when_later_ones_are_worse(make, task):
    train, taught = against_its_liking(make(BiEncoder), task)
    held = [(m, s) for m, right in taught for s in task.senses if s != right]
    # A rate that rises all the way: the first epoch teaches little, and the last the wrong thing.
    options = {"num_epochs": 6, "warmup_ratio": 1, "learning_rate": 5e-3, "batch_size": 32}
    trainer = make(BiEncoder, train=train, held=held, **options)
    trainer.train()
    kept = hits(trainer)[trainer.best_epoch - 1]
    assert recall_of_saved(trainer, task, held) == kept == max(hits(trainer)) > hits(trainer)[-1]


def test_negatives_are_capped_come_from_the_inventory_and_are_never_right(make, task):
    mention, lender = task.train[0]
    slope, row = task.senses[1:3]
    other = task.train[1][0]
    train = [(mention, lender), (mention, slope), (other, lender)]
    trainer = make(train=train, held=None, negative_samples_ratio=1, num_epochs=8)
    batches = shown_to(trainer.model)
    trainer.train()
    assert trainer.eval_history == []
    assert trainer.best_epoch == len(batches) == 8
    for batch in batches:
        assert Counter(t for s, t in batch if s == mention) == {lender: 1, slope: 1, row: 1}
        assert len([t for s, t in batch if s == other]) == 2
    assert {t for batch in batches for s, t in batch if s == other} == {lender, slope, row}


@pytest.mark.parametrize("loss", ["bce", "infonce", "margin"])
def test_losses_equal_their_formulas(make, task, loss):
    (mention, lender), (slope, row) = task.train[0], task.senses[1:3]
    kind = CrossEncoder if loss == "bce" else BiEncoder
    train = [(mention, lender), (mention, slope)]
    trainer = make(kind, train=train, held=None, loss=loss, num_epochs=1, margin=1.5)
    model = trainer.model
    model.train = lambda mode=True: model  # no dropout
    with torch.no_grad():
        if loss == "bce":
            scores = model([(mention, sense) for sense in (lender, slope, row)])
            expected = -(scores * torch.tensor([1, 1, -1])).sigmoid().log().mean()
        else:
            cosines = model.embed_targets([lender, slope, row]) @ model.embed_sources([mention])[0]
            gaps = cosines[2] - cosines[:2]
            expected = (
                (1.5 + gaps).relu() if loss == "margin" else (gaps / 0.05).exp().log1p()
            ).mean()
    trainer.train()
    assert trainer.loss_history == [pytest.approx(expected.item(), rel=1e-3, abs=1e-5)]


@pytest.mark.parametrize("use_peft", [False, True])
def test_an_interrupted_run_resumes_and_ends_as_an_unbroken_one(make, task, use_peft):
    whole = make(folder="whole", use_peft=use_peft)
    steps = shown_to(whole.model)
    whole.train()

    broken = make(use_peft=use_peft)
    taken = shown_to(broken.model)

    def interrupt(*_):
        if len(taken) == len(steps) // 2:
            raise KeyboardInterrupt

    broken.model.register_forward_hook(interrupt)
    with pytest.raises(KeyboardInterrupt):
        broken.train()
    with pytest.raises(LinkwrightError, match="another run"):
        make(use_peft=use_peft, train=task.train[1:]).train()

    resumed = make(use_peft=use_peft)
    rest = shown_to(resumed.model)
    resumed.train()
    assert rest == steps[len(steps) // 3 :]
    assert (hits(resumed), resumed.loss_history) == (hits(whole), whole.loss_history)
    torch.testing.assert_close(weights(resumed.model), weights(whole.model), rtol=0, atol=0)


@pytest.mark.parametrize("as_object", [False, True])
def test_an_adapter_changes_only_its_targets_and_the_head_and_is_merged(make, as_object):
    from peft import LoraConfig

    config = {"r": 2, "target_modules": ["value"], "task_type": "SEQ_CLS"}
    trainer = make(use_peft=True, peft_config=LoraConfig(**config) if as_object else config)
    before = weights(trainer.model)
    trainer.train()
    after = weights(GlossBertEncoder.load(trainer.args.output_dir))
    changes = {n: after[n] - before[n] for n in before if not after[n].equal(before[n])}
    value = "network.bert.encoder.layer.0.attention.self.value.weight"
    assert set(changes) == {value, "network.classifier.weight", "network.classifier.bias"}
    assert torch.linalg.matrix_rank(changes[value], atol=1e-5) == 2
    assert all(weight.requires_grad for weight in trainer.model.parameters())
    assert trainer.evaluate().metrics["Hits@1"] == max(hits(trainer))


def test_misuse_is_refused_in_one_line(make, tiny_bert, task, tmp_path):
    model, args = CrossEncoder(tiny_bert), TrainingArguments(tmp_path / "model")
    twin = replace(task.train[1][0], id=task.train[0][0].id), task.senses[0]
    for cause, attempt in {
        "needs eval_dataset2": lambda: CrossEncoderTrainer(model, args, task.train, task.held),
        "trains a BiEncoder": lambda: Trainer(model, args, task.train),
        "loss is bce": lambda: make(loss="margin"),
        "train_data is empty": lambda: make(train=[]),
        "expected .source Entity": lambda: make(train=[("a", "b")]),
        "two different sources": lambda: make(train=[task.train[0], twin]),
        "cannot use the device": lambda: make(device="nowhere").train(),
        "peft_config": lambda: make(use_peft=True, peft_config={"target_modules": ["x"]}).train(),
    }.items():
        with pytest.raises(LinkwrightError, match=cause):
            attempt()


@pytest.mark.parametrize(
    "bad",
    [
        {"learning_rate": 0},
        {"num_epochs": 0},
        {"batch_size": 1.5},
        {"negative_samples_ratio": -1},
        {"warmup_ratio": 2},
        {"temperature": 0},
        {"loss": "hinge"},
        {"peft_config": {}},
    ],
)
def test_arguments_are_checked(bad):
    with pytest.raises(LinkwrightError, match=next(iter(bad))):
        TrainingArguments("folder", **bad)


def test_doubtful_data_is_warned_of(make, task):
    with pytest.warns(LinkwrightWarning, match="in train_data too"):
        make(held=task.train[:2], num_epochs=1).train()
    with pytest.warns(LinkwrightWarning, match="no wrong target"):
        make(train=[(Entity("m", ["other"]), task.senses[0])], num_epochs=1).train()


def test_softmax_sets_each_answer_against_its_own_negatives(make, task):
    trainer = make(loss="softmax", freeze_embeddings=True, negative_samples_ratio=1)
    batch = trainer._batches(trainer._examples(), np.random.default_rng(0))[0]
    answers, rivals = trainer.model.predict([pair for pair, _ in batch]).reshape(-1, 2).T
    assert [label for _, label in batch] == [1, 0] * len(answers)
    assert trainer._loss(batch).item() == pytest.approx(
        np.logaddexp(0, rivals - answers).mean(), abs=1e-4
    )
    table = trainer.model.network.get_input_embeddings().weight
    before = table.detach().clone()
    trainer.train()
    assert trainer.loss_history[-1] < trainer.loss_history[0]
    assert torch.equal(table, before)
    assert table.requires_grad


def test_the_sense_prior_is_added_in_training_and_kept_in_the_export(tiny_bert, task, tmp_path):
    word = replace(task.train[0][0], properties={"pos": "NOUN"})
    facts = [
        {"sense_number": 1, "count": 9, "pos": "n"},
        {"sense_number": "4"},
        {"sense_number": 1, "count": 99, "pos": "v"},
    ]
    senses = [Entity(f"s{n}", ["bank"], "a slope", properties=own) for n, own in enumerate(facts)]
    pairs = [(word, sense) for sense in senses]
    model = GlossBertEncoder(tiny_bert, sense_prior=True)
    expected = model.predict(pairs)
    priors = expected - GlossBertEncoder(tiny_bert).predict(pairs)
    assert priors[:2] == pytest.approx(np.log([10, 1 / 4]), abs=1e-4)
    assert priors[2] < priors[1]
    assert model(pairs).detach().numpy() == pytest.approx(expected, abs=1e-4)
    model.save(tmp_path)
    model.export_onnx(tmp_path)
    for stored in GlossBertEncoder.load(tmp_path), GlossBertLinker.load(tmp_path).model:
        assert stored.predict(pairs) == pytest.approx(expected, abs=1e-3)
