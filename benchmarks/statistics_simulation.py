"""Do 95% intervals cover the truth, and how often are equal systems called different?

    python benchmarks/statistics_simulation.py [--trials N] [--speed]

A simulated linker answers nine mentions in ten, and its answers are right at a known rate. In the
clustered designs each document has its own size and its own rate for each system.
"""

import argparse
import time
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkwright.eval.links.pairs import PAIR_METRICS
from linkwright.eval.links.ranks import score_ranks
from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.comparison import compare
from linkwright.eval.stats.confidence import intervals

ANSWERED = 0.9
CONCENTRATION = 6  # of the documents' rates: a correlation of 1/7 within a document
LONGEST = 20


@dataclass(frozen=True)
class Design:
    units: int
    rate: float
    clustered: bool = False
    ranked: bool = False

    def __str__(self):
        what = "documents" if self.clustered else "items"
        return f"{'ranks' if self.ranked else 'links'}, {self.units} {what}, {self.rate:.0%} right"

    def truth(self):
        if self.ranked:
            lower = np.mean(1 / np.arange(2, LONGEST + 1))
            return {"Hits@1": self.rate, "MRR": self.rate + (1 - self.rate) * lower}
        recall = self.rate * ANSWERED
        return {"precision": self.rate, "recall": recall, "f1": 2 * recall / (1 + ANSWERED)}

    def systems(self, random, count):
        """Return the reports of equally good systems on one sample of units."""
        sizes = random.integers(5, 40, self.units) if self.clustered else np.ones(self.units, int)
        unit = np.repeat(np.arange(self.units), sizes)
        return [self._report(random, unit) for _ in range(count)]

    def _report(self, random, unit):
        rates = np.full(self.units, self.rate)
        if self.clustered:
            rates = random.beta(rates * CONCENTRATION, (1 - rates) * CONCENTRATION)
        right = random.random(len(unit)) < rates[unit]
        ids = pl.DataFrame({"source_id": np.arange(len(unit)), "unit": unit}).cast(pl.String)
        if self.ranked:
            rank = np.where(right, 1, random.integers(2, LONGEST + 1, len(unit)))
            report = score_ranks(ids.select("source_id", target_id="source_id", rank=rank), 1)
            return replace(report, outcomes=report.outcomes.with_columns(ids["unit"]))
        answered = random.random(len(unit)) < ANSWERED
        tp = (answered & right).astype(int)
        outcome = pl.Series(["wrong", "correct"]).gather(tp)
        rows = ids.with_columns(tp=tp, fp=answered - tp, fn=1 - tp, outcome=outcome)
        return EvaluationReport.from_outcomes(rows, PAIR_METRICS)


DESIGNS = [
    Design(30, 0.8),
    Design(300, 0.8),
    Design(300, 0.98),
    Design(300, 0.6, ranked=True),
    Design(5, 0.8, clustered=True),
    Design(10, 0.8, clustered=True),
    Design(50, 0.8, clustered=True),
    Design(30, 0.6, clustered=True, ranked=True),
]


def coverage(design, trials, seed=0):
    """Return the share of intervals that hold each metric's true value."""
    random, truth = np.random.default_rng(seed), design.truth()
    found = [intervals(design.systems(random, 1)[0], seed=trial) for trial in range(trials)]
    return {
        name: np.mean([ends[name][0] <= value <= ends[name][1] for ends in found])
        for name, value in truth.items()
    }


def false_alarms(design, trials, seed=0):
    """Return how often equal systems differ on any metric, and on the last before correction."""
    random, alarms = np.random.default_rng(seed), []
    for trial in range(trials):
        reports = dict(zip("ab", design.systems(random, 2), strict=True))
        tests = compare(reports, by=[], seed=trial).tests
        alarms.append((any(t.verdict != "unclear" for t in tests), tests[-1].p_value <= 0.05))
    return tuple(np.mean(alarms, axis=0))


def speed():
    for design in Design(1_000_000, 0.8), Design(45_000, 0.6, clustered=True, ranked=True):
        a, b = design.systems(np.random.default_rng(0), 2)
        started = time.perf_counter()
        intervals(a)
        middle = time.perf_counter()
        compare({"a": a, "b": b})
        print(
            f"{design} ({a.outcomes.height:,} rows): intervals {middle - started:.2f} s, "
            f"compare {time.perf_counter() - middle:.2f} s"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--speed", action="store_true", help="time a million items instead")
    arguments = parser.parse_args()
    if arguments.speed:
        speed()
        return
    print("| Design | Coverage | Called different | One metric, uncorrected |\n|---|---|---|---|")
    for design in DESIGNS:
        covered = ", ".join(f"{n} {c:.1%}" for n, c in coverage(design, arguments.trials).items())
        called, uncorrected = false_alarms(design, arguments.trials)
        print(f"| {design} | {covered} | {called:.1%} | {uncorrected:.1%} |", flush=True)


if __name__ == "__main__":
    main()
