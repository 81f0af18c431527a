"""Rebuild the sense linker's weights from SemCor and WordNet. Needs the `torch` extra.

The frozen encoders' vectors are kept in the cache, so a second run only trains.
"""

import argparse
from dataclasses import replace

import numpy as np
from corpus import read_corpus, subset, without_own_document
from glosses import with_glosses
from mixing import fit_weights
from quick_encoder import QuickEncoder
from towers import Recipe, Training, fit_bases

from linkwright.datasets.senses import SemCorDataset
from linkwright.encoders import TextEncoder
from linkwright.linkers.senses.model.reading import Reader
from linkwright.linkers.senses.model.scorer import SenseModel
from linkwright.linkers.senses.model.stored import SHIPPED, save_models

SMALL_LAYERS = (3, 4, 5, 6)
LARGE_ENCODER, LARGE_LAYERS = "FacebookAI/roberta-base", (6, 8, 10)
HELD_OUT_EVERY = 6


def held_out(corpus) -> np.ndarray:
    return corpus.all_tagged & (corpus.documents % HELD_OUT_EVERY == HELD_OUT_EVERY // 2)


def train_twice(corpus, bases, read, recipe, teachers=(None, None)):
    """Yield a head that has not seen the held-out documents, then that head taught them too."""
    training = Training(corpus, bases, recipe)
    yield training.train(read & ~held_out(corpus), recipe.epochs, recipe.rate, teachers[0])
    yield training.train(read, recipe.more_epochs, recipe.rate / 2, teachers[1])


def weighted(corpus, small, large, heads) -> SenseModel:
    """Fit the terms' weights on the held-out documents, and print the accuracy there."""
    model = SenseModel(small, large, heads, {}, {}, {})
    pairs, words, right = subset(corpus, held_out(corpus))
    glimpsed = model.glimpse(pairs, words, corpus.outlines)
    evidence = model.evidence(glimpsed, words, model.sense_vectors(corpus.senses))
    model = fit_weights(model, glimpsed, evidence, right)
    firsts = np.unique(pairs.words, return_index=True)[1]

    def report(shortlist):
        scores = sum(model.weigh(evidence, shortlist).values())
        accuracy = right[np.lexsort((-scores, pairs.words))[firsts]].mean()
        read = shortlist.read.mean() if shortlist else 1
        print(f"{accuracy:.2%} of {len(firsts):,} held-out words, reading {read:.0%} of pairs")

    report(None)
    if shortlist := model.shortlist(glimpsed):
        report(shortlist)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--semcor", help="its folder or archive; found if not given")
    parser.add_argument("--wordnet", help="WordNet 3.0; found if not given")
    parser.add_argument("--glosses", nargs="*", default=[], help="the gloss corpus's XML files")
    parser.add_argument("--documents", type=int, help="use only the first, for a trial")
    parser.add_argument("--fast-only", action="store_true", help="leave the slower preset out")
    parser.add_argument("--output", default=SHIPPED, help="by default, the package's own folder")
    options = parser.parse_args()

    small = Reader(TextEncoder(), SMALL_LAYERS)
    data = SemCorDataset(options.semcor, documents=options.documents, wordnet=options.wordnet)
    corpus = without_own_document(read_corpus(*with_glosses(*data.load(), options.glosses), small))
    large, teachers = None, (None, None)
    if not options.fast_only:
        large = Reader(QuickEncoder(LARGE_ENCODER, max(LARGE_LAYERS)), LARGE_LAYERS)
        corpus = corpus.with_large(large)
    bases = fit_bases(corpus, large.width if large else None)
    if large:
        teachers = tuple(train_twice(corpus, bases, corpus.all_tagged, Recipe(seed=1)))
    bases = {name: array for name, array in bases.items() if not name.startswith("large")}
    every = np.ones(len(corpus.spans), bool)
    trial, final = (each.head for each in train_twice(corpus, bases, every, Recipe(), teachers))
    presets = {"fast": replace(weighted(corpus, small, None, {"": trial}), heads={"": final})}
    if large:
        model = weighted(corpus, small, large, {"": trial, "large ": teachers[0].head})
        presets["accurate"] = replace(model, heads={"": final, "large ": teachers[1].head})
    save_models(options.output, presets)


if __name__ == "__main__":
    main()
