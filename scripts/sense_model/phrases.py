"""Learn from SemCor when words that spell an entry of WordNet are meant as that entry."""

import argparse
import json
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from linkwright.datasets.senses import SemCorDataset
from linkwright.linkers.senses.phrase_choice import RECORDS
from linkwright.linkers.senses.words import WordFinder
from linkwright.pipeline.judge import Judge
from linkwright.text.tokens import tokenise

sys.path.append(str(Path(__file__).parents[1]))
from judge_fitting import write_judges

HELD_OUT_EVERY = 6


def uses_in(mentions, wordnet):
    """Yield each use of a phrase that SemCor's tags speak for or against, with its document."""
    spans, documents = defaultdict(list), {}
    rows = mentions.table.select("text", "start", "end").with_columns(
        mentions.properties["document"]
    )
    for text, start, end, document in rows.iter_rows():
        spans[text].append((start, end))
        documents[text] = document
    finder = WordFinder(wordnet, "en")
    for number, tagged in spans.items():
        text = mentions.texts[number]
        tokens = tokenise(text)
        for place, token in enumerate(tokens):
            for _, end, _, use in finder.phrases_at(text, tokens, place):
                touched = [(a, b) for a, b in tagged if a < end and b > token.start]
                meant = (token.start, end) in touched
                # A part of a longer entry or of a name says nothing, nor do untagged words.
                within = any(a <= token.start and end <= b for a, b in touched)
                if use and touched and (meant or not within):
                    yield documents[number], use, meant


def table_of(uses, taught_by):
    """Return the features of each use, as if SemCor and WordNet had never seen its document."""
    everywhere = Counter((use.entry, meant) for _, use, meant in taught_by)
    taught_here = Counter((document, use.entry, meant) for document, use, meant in taught_by)
    here = Counter((document, use.entry) for document, use, meant in uses if meant)
    rows = []
    for document, use, _ in uses:
        record = (
            everywhere[use.entry, m] - taught_here[document, use.entry, m] for m in (True, False)
        )
        unseen = replace(use, count=max(use.count - here[document, use.entry], 0))
        rows.append(unseen.features(*record))
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def fit(uses):
    # A phrase that recurs in a document is hardly a new example.
    times = Counter((document, use.entry) for document, use, _ in uses)
    counts = [times[document, use.entry] ** -0.5 for document, use, _ in uses]
    judge = Judge({}).refitted(
        table_of(uses, uses), [u[2] for u in uses], counts=counts, penalty=1.0
    )
    return Judge({n: round(w, 4) for n, w in judge.weights.items()}, round(judge.intercept, 4))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--semcor", help="its folder or archive; found if not given")
    parser.add_argument("--wordnet", help="WordNet 3.0; found if not given")
    options = parser.parse_args()
    mentions, wordnet, _ = SemCorDataset(options.semcor, wordnet=options.wordnet).load()
    tags = mentions.properties
    whole = tags["document"].is_in(tags.filter(tags["pos"] != "v")["document"].implode())
    uses = list(uses_in(mentions.take(whole.arg_true().to_numpy()), wordnet))

    held = set(sorted({use[0] for use in uses})[HELD_OUT_EVERY // 2 :: HELD_OUT_EVERY])
    training, tested = ([u for u in uses if (u[0] in held) == side] for side in (False, True))
    meant = np.array([use[2] for use in tested])
    chosen = fit(training).probabilities(table_of(tested, training)) >= 0.5
    right = (chosen == meant).mean()
    print(f"{len(tested):,} held-out uses: {meant.mean():.1%} are meant, {right:.1%} judged right")

    write_judges(RECORDS.with_name("weights.json"), {"phrase": fit(uses)})
    counts = Counter((use.entry, meant) for _, use, meant in uses)
    records = {entry: [counts[entry, True], counts[entry, False]] for entry, _ in sorted(counts)}
    RECORDS.write_text(json.dumps(records, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
