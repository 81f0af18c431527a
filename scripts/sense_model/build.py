"""Rebuild the sense linker's weights from SemCor and WordNet. Needs the `torch` extra.

The frozen encoders' vectors are kept in the cache, so a second run only trains.
"""

import argparse
from dataclasses import replace

import numpy as np
from corpus import read_corpus, subset, without_own_document
from mixing import fit_weights
from quick_encoder import QuickEncoder
from towers import Recipe, fit_bases, train_head

from linkwright.datasets.senses import SemCorDataset
from linkwright.encoders import TextEncoder
from linkwright.linkers.senses.model.reading import Reader
from linkwright.linkers.senses.model.scorer import SenseModel
from linkwright.linkers.senses.model.stored import SHIPPED, save_models

SMALL_LAYERS = (3, 4, 5, 6)
LARGE_ENCODER, LARGE_LAYERS = "FacebookAI/roberta-base", (6, 8, 10)
HELD_OUT_EVERY = 6


def held_out(corpus) -> np.ndarray:
    return corpus.documents % HELD_OUT_EVERY == HELD_OUT_EVERY // 2


def train_twice(corpus, large, recipe):
    """Return a head that has not seen the held-out documents, and one trained on all."""
    bases, held = fit_bases(corpus, large.width if large else None), held_out(corpus)
    return [train_head(corpus, bases, wanted, recipe) for wanted in (~held, held | True)]


def weighted(corpus, small, large, heads) -> SenseModel:
    """Fit the terms' weights on the held-out documents, and print the accuracy there."""
    model = SenseModel(small, large, heads, {}, {})
    pairs, words, right = subset(corpus, held_out(corpus))
    evidence = model.evidence(pairs, words, model.sense_vectors(corpus.senses))
    model = fit_weights(model, evidence, right)
    order = np.lexsort((-sum(model.weigh(evidence).values()), pairs.words))
    best = order[np.unique(pairs.words, return_index=True)[1]]
    print(f"{right[best].mean():.2%} of {len(best):,} held-out ambiguous words", flush=True)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--semcor", help="its folder or archive; found if not given")
    parser.add_argument("--wordnet", help="WordNet 3.0; found if not given")
    parser.add_argument("--documents", type=int, help="use only the first, for a trial")
    parser.add_argument("--fast-only", action="store_true", help="leave the slower preset out")
    parser.add_argument("--output", default=SHIPPED, help="by default, the package's own folder")
    options = parser.parse_args()

    small = Reader(TextEncoder(), SMALL_LAYERS)
    data = SemCorDataset(options.semcor, documents=options.documents, wordnet=options.wordnet)
    corpus = without_own_document(read_corpus(*data.load(), small))
    trial, final = train_twice(corpus, None, Recipe())
    presets = {"fast": replace(weighted(corpus, small, None, {"": trial}), heads={"": final})}
    if not options.fast_only:
        large = Reader(QuickEncoder(LARGE_ENCODER, max(LARGE_LAYERS)), LARGE_LAYERS)
        corpus = corpus.with_large(large)
        large_trial, large_final = train_twice(corpus, large, Recipe(seed=1))
        model = weighted(corpus, small, large, {"": trial, "large ": large_trial})
        presets["accurate"] = replace(model, heads={"": final, "large ": large_final})
    save_models(options.output, presets)


if __name__ == "__main__":
    main()
