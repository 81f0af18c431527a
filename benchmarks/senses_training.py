"""`linkwright train --method glossbert` on a sample of SemCor, beside the first sense.

    python benchmarks/senses_training.py [--train 6000] [--output FOLDER]

It is scored on SemEval-2007, and on SemCor documents that it did not see. With `--output`, the
model is kept, and a killed run goes on.
"""

import argparse
import random
import tempfile
import time
import warnings

import numpy as np
from harness import print_table

from linkwright import Evaluator, FirstSenseLinker, GlossBertLinker, LinkwrightWarning
from linkwright.datasets.senses import RaganatoDataset, SemCorDataset
from linkwright.eval import compare
from linkwright.linkers.senses.candidates import SenseCandidates
from linkwright.neural import GlossBertEncoder
from linkwright.neural.priors import sense_priors
from linkwright.train import train

# Of several genres, with all parts of speech tagged.
HELD_OUT = ["br-b13", "br-f03", "br-g11", "br-l11"]
TRAINING = [
    *(f"br-{genre}01" for genre in "acdeghjkmp"),
    *(f"br-{genre}10" for genre in "fjklnp"),
    *(f"br-{genre}15" for genre in "afghjkln"),
]


def scored(model, mentions, senses, gold):
    """Return a report for the first sense, and for the model's two parts, apart and together."""
    links = GlossBertLinker(model, by_pos=True).link(mentions, senses)
    found = links.candidates
    priors = sense_priors(found.entity_pairs())
    systems = {"first sense": FirstSenseLinker().link(mentions, senses)}
    for name, scores in {"prior alone": priors, "network alone": found.scores - priors}.items():
        systems[name] = links.matcher.match(found.with_scores(scores))
    return {
        name: Evaluator.evaluate(each, gold)
        for name, each in (systems | {"trained": links}).items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, default=6000, help="ambiguous words to train on")
    parser.add_argument("--held-out", type=int, default=500, help="words of SemCor to score")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--output", help="the folder for the model")
    options = parser.parse_args()
    warnings.simplefilter("ignore", LinkwrightWarning)

    mentions, senses, gold = SemCorDataset(documents=TRAINING + HELD_OUT).load()
    ambiguous = np.diff(SenseCandidates().candidates(mentions, senses).offsets) > 1
    held = mentions.properties["document"].is_in(HELD_OUT).to_numpy()

    def sample(pool, most):
        places = random.Random(0).sample(np.flatnonzero(pool).tolist(), min(most, pool.sum()))
        some = mentions.take(np.sort(places))
        return some, senses, [pair for pair in gold if pair[0] in some.positions]

    with tempfile.TemporaryDirectory() as scratch:
        folder, start = options.output or scratch, time.process_time()
        # One epoch, so that validation chooses nothing, and one word is enough for it.
        words, _, known = sample(ambiguous & ~held, options.train)
        arguments = {"encoder": options.encoder, "num_epochs": 1, "validation": known[:1]}
        train(words, senses, known[1:], folder, "glossbert", **arguments)
        print(f"training took {time.process_time() - start:.0f} s of CPU\n", flush=True)
        model = GlossBertEncoder.load(folder)

    sets = {
        "SemEval-2007": RaganatoDataset("semeval2007", wordnet=senses).load(),
        "SemCor, held out": sample(held, options.held_out),
    }
    reports = {name: scored(model, *data) for name, data in sets.items()}
    print_table(
        [
            {"F1": system}
            | {name: f"{100 * reports[name][system].metrics['f1']:.1f}" for name in sets}
            for system in reports["SemEval-2007"]
        ]
    )
    print()
    for name, each in reports.items():
        tests = compare({system: each[system] for system in ("first sense", "trained")}).tests
        low, high = next(test.interval for test in tests if test.metric == "f1")
        print(f"{name}: the gain's paired 95% interval is {100 * low:.1f} to {100 * high:.1f}.")


if __name__ == "__main__":
    main()
