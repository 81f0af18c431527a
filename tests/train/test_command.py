import subprocess
import sys

import pytest

from linkwright import Entity, Evaluator, link
from linkwright.train import train
from linkwright.train.methods import _hold_out

WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
from linkwright.train import train
source, target, known, folder = sys.argv[1:]
print(len(train(source, target, known, folder).link(source, target)))
try:
    train(source, target, known, folder, "bi-encoder")
except ImportError as error:
    print(error)
"""


@pytest.fixture
def tables(root):
    return [root / "examples" / "data" / f"{name}.csv" for name in ("shop", "supplier", "gold")]


def test_tables_train_without_torch_and_link_uses_the_model(cli, tables, tmp_path):
    command = [sys.executable, "-c", WITHOUT_TORCH, *tables, tmp_path / "model"]
    count, refusal = subprocess.check_output(command, encoding="utf-8").splitlines()
    assert "install the 'torch' extra" in refusal
    links = tmp_path / "links.csv"
    assert cli("link", *tables[:2], "--model", tmp_path / "model", "-o", links).code == 0
    report = Evaluator.evaluate_pairs(links, tables[2])
    assert report.metrics["f1"] > 0.9
    assert len(links.read_text().splitlines()) == int(count) + 1


def test_graphs_are_told_where_their_structure_counts(cli, tmp_path):
    names = ["alder creek", "alder hollow", "cedar creek", "cedar hollow"]
    for side in "ab":
        terms = (f"\n[Term]\nid: {side}:{n}\nname: {name}\n" for n, name in enumerate(names))
        (tmp_path / f"{side}.obo").write_text("format-version: 1.2\n" + "".join(terms))
    (tmp_path / "known.csv").write_text("".join(f"a:{n},b:{n}\n" for n in range(4)))
    files = [tmp_path / name for name in ("a.obo", "b.obo", "known.csv", "model")]
    done = cli("train", *files[:2], "--known", files[2], "-o", files[3])
    assert done.code == 0
    assert "`linkwright link --known` does" in done.err


def test_a_bi_encoder_trains_on_tables(cli, tables, tiny_bert, tmp_path):
    model = tmp_path / "model"
    options = ["--method", "bi-encoder", "--encoder", tiny_bert, "--epochs", 1, "--negatives", 1]
    done = cli("train", *tables[:2], "--known", tables[2], "-o", model, *options)
    assert (done.code, done.out) == (0, ""), done.err
    assert (model / "model.onnx").is_file()
    linked = cli("link", *tables[:2], "--model", model, "--match", "ranked")
    assert linked.code == 0
    assert "S01\t7005\t" in linked.out


def test_words_train_glossbert_and_the_export_scores_as_validation_did(
    task, tiny_bert, tmp_path, caplog
):
    mentions, held = [m for m, _ in task.train + task.held], [m for m, _ in task.held]
    options = {"validation": task.held, "encoder": tiny_bert, "learning_rate": 1e-2}
    with caplog.at_level("INFO", "linkwright"):
        train(mentions, task.senses, task.train, tmp_path, task="wsd", **options)
    assert "method glossbert" in caplog.text
    best = max(r.args[0] for r in caplog.records if r.msg.startswith("validation"))
    (tmp_path / "model.safetensors").unlink()
    links = link(held, task.senses, model=tmp_path)
    assert Evaluator.evaluate(links, task.held).metrics["recall"] == best


def test_dictionaries_train_the_sense_aligner(cli, tmp_path):
    glosses = ["a place that lends money", "the sloping side of a river", "a row of switches"]
    for name, more in ("left", ""), ("right", " or the like"):
        rows = [
            f"{name}{i}{j},word{i},noun,{g}{more}" for i in range(8) for j, g in enumerate(glosses)
        ]
        (tmp_path / f"{name}.csv").write_text("\n".join(["id,lemma,pos,definition", *rows]))
    gold = [(f"left{i}{j}", f"right{i}{j}") for i in range(8) for j in range(3)]
    (tmp_path / "gold.csv").write_text("".join(f"{a},{b}\n" for a, b in gold[:18]))
    sides, model = [tmp_path / "left.csv", tmp_path / "right.csv"], tmp_path / "model"
    done = cli("train", *sides, "--known", tmp_path / "gold.csv", "-o", model, "--encoder", "none")
    assert done.code == 0, done.err
    assert "method sense-alignment" in done.err
    assert link(*sides, model=model).pairs() == gold


def test_bad_requests_get_one_line(cli, tables, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    new = tmp_path / "model"
    for cause, options in {
        "cannot train 'lesk'": ["-o", new, "--method", "lesk"],
        "takes no num_epochs": ["-o", new, "--epochs", 2],
        "holds other files": ["-o", tmp_path],
        "cannot keep a model here": ["-o", tmp_path / "notes.txt"],
    }.items():
        done = cli("train", *tables[:2], "--known", tables[2], *options)
        assert done.code == 1
        assert cause in done.err
        assert done.err.count("\n") == 1
    assert not new.exists()


@pytest.mark.parametrize("documents", [1, 20])
def test_a_tenth_is_held_out_in_whole_documents(documents):
    sources = [Entity(f"m{i}", ["a"], properties={"document": i % documents}) for i in range(200)]
    pairs = [(source, Entity(key, ["a"])) for source in sources for key in "xy"]
    kept, held = _hold_out(pairs, 0)
    assert (len(kept), len(held)) == (360, 40)
    unit = (lambda s: s.id) if documents == 1 else (lambda s: s.properties["document"])
    assert not {unit(s) for s, _ in kept} & {unit(s) for s, _ in held}
    assert _hold_out(pairs[:100], 0) == (pairs[:100], [])
