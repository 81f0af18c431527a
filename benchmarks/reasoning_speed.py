"""Do rules beat PyKEEN's RotatE in the same wall time? Needs the `kge` extra.

    python benchmarks/reasoning_speed.py [--only NAME ...] [--sample 1000]

The reasoner's time is its whole process: loading, mining, and ranking every test triple. RotatE
gets all of that time for training alone, on the same cores; its start-up and ranking are free.
Its ranking is slow, so the two are compared on one sample of the test triples.
"""

import argparse
import contextlib
import json
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from harness import data_folder, measure, print_table

from linkwright.datasets.catalogue import dataset_named
from linkwright.datasets.completion import load_splits
from linkwright.datasets.storage import locate
from linkwright.eval.completion.ranks import evaluate_completion
from linkwright.reasoning import RuleReasoner


def load(name):
    return load_splits(locate(dataset_named(name), data_folder("kg")))


def sampled_mrr(model, data, size):
    sample = data.test.sample(min(size, data.test.height), seed=0)
    known = pl.concat([data.valid, data.test])
    return evaluate_completion(model, sample, train=data.train, valid=known).metrics["MRR"]


def run_rules(name, size, result):
    data = load(name)
    reasoner = RuleReasoner().fit(data.train)
    whole = evaluate_completion(reasoner, data.test, train=data.train, valid=data.valid)
    Path(result).write_text(json.dumps([whole.metrics["MRR"], sampled_mrr(reasoner, data, size)]))


def train_rotate(data, seconds):
    """Return the model, its factory and the epochs done. The settings favour a short run."""
    import torch
    from pykeen.losses import NSSALoss
    from pykeen.models import RotatE
    from pykeen.training import SLCWATrainingLoop, TrainingCallback
    from pykeen.triples import TriplesFactory

    class Clock(TrainingCallback):
        started, batches = None, 0

        def post_batch(self, epoch, batch, **kwargs):
            self.started = self.started or time.perf_counter()
            self.batches += 1
            if time.perf_counter() - self.started > seconds:
                raise TimeoutError

    factory = TriplesFactory.from_labeled_triples(data.train.to_numpy().astype(str))
    loss = NSSALoss(margin=6.0, adversarial_temperature=1.0)
    model = RotatE(triples_factory=factory, embedding_dim=64, loss=loss, random_seed=0)
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=factory,
        optimizer=torch.optim.Adam(model.get_grad_params(), lr=0.01),
        negative_sampler_kwargs={"num_negs_per_pos": 8},
        automatic_memory_optimization=False,
    )
    clock, batch_size = Clock(), 2048
    with contextlib.suppress(TimeoutError):
        loop.train(factory, 10**6, batch_size=batch_size, callbacks=clock, use_tqdm=False)
    return model, factory, clock.batches * batch_size / factory.num_triples


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", default=["wn18rr", "fb15k-237"])
    parser.add_argument("--sample", type=int, default=1000)
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return run_rules(options.only[0], options.sample, options.child)
    RuleReasoner().fit([("a", "r", "b")]).tails("a", "r")  # compiles the loops, once for all runs
    rows = []
    for name in options.only:
        with tempfile.TemporaryDirectory() as folder:
            result = Path(folder, "result.json")
            flags = ["--only", name, "--sample", options.sample, "--child", result]
            cost = measure([sys.executable, __file__, *flags])
            whole, ours = json.loads(result.read_text())
        data = load(name)
        model, factory, epochs = train_rotate(data, cost.seconds)
        theirs = sampled_mrr((model, factory), data, options.sample)
        rows.append(
            {
                "Graph": name,
                "Seconds": f"{cost.seconds:.0f}",
                "Peak MiB": f"{cost.peak_mib:,.0f}",
                "Rules, all": f"{whole:.3f}",
                "Rules, sample": f"{ours:.3f}",
                "RotatE, sample": f"{theirs:.3f}",
                "RotatE epochs": f"{epochs:.1f}",
            }
        )
    print_table(rows)
    return None


if __name__ == "__main__":
    main()
