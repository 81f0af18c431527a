"""The protocol for all-words sense disambiguation, on the six sets of Raganato et al."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from linkwright.bench.entries import Benchmark, Case, Method, Problem, through_link
from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.core.mentions import documents_of
from linkwright.datasets.catalogue import RAGANATO
from linkwright.datasets.pairs import Pairs
from linkwright.datasets.senses import Corpus, RaganatoDataset
from linkwright.eval.links.senses import evaluate_senses
from linkwright.eval.report import EvaluationReport
from linkwright.sources.wordnet.finding import IN_DATA

WORDS = "words"

_PROTOCOL = (
    "All words; lemma and part of speech are given; the candidates are the lemma's senses in "
    "WordNet. Ids are replaced, and the words stay in the order of the text."
)
_TEXT_PROTOCOL = (
    "Plain text, with no spans, lemmas or parts of speech given. An answer needs the gold's very "
    "span; those for words that the gold leaves untagged are ignored."
)


def _load(folder: Path) -> Corpus:
    # The folder of datasets that holds this set may hold the wordnet too.
    beside = next(filter(Path.is_file, (parent / IN_DATA for parent in folder.parents)), None)
    return RaganatoDataset(folder, wordnet=beside).load()


def _cases(folder: Path, seed: int) -> list[Case]:
    mentions, senses, gold = _load(folder)
    codes = [f"s{number}" for number in np.random.default_rng(seed).permutation(len(mentions))]
    table = mentions.table.with_columns(mentions.table["id"].replace_strict(mentions.ids, codes))
    renamed = Entities(table, mentions.properties, texts=mentions.texts, origin=mentions.origin)
    published = dict(zip(codes, mentions.ids, strict=True))
    return [Case(Problem(renamed, senses), partial(_score, published, gold))]


def _score(published: dict[str, str], gold: Pairs, links: Links) -> EvaluationReport:
    answers = links.to_frame().select(
        pl.col("source_id").replace(published), "target_id", "probability"
    )
    return evaluate_senses(answers, gold)


def _text_cases(folder: Path, seed: int) -> list[Case]:
    mentions, senses, gold = _load(folder)
    texts: dict[str, str] = {}
    starts: dict[int, int] = {}
    published = {}
    spans = mentions.table.select("id", "text", "start", "end", mentions.properties["document"])
    for id_, sentence, start, end, document in spans.iter_rows():
        if sentence not in starts:
            starts[sentence] = len(texts.get(document, ""))
            texts[document] = f"{texts.get(document, '')}{mentions.texts[sentence]}\n\n"
        published[f"{document}:{starts[sentence] + start}-{starts[sentence] + end}"] = id_
    return [Case(Problem(documents_of(texts), senses), partial(_score, published, gold))]


SENSE_BENCHMARKS = {
    dataset.name: Benchmark("wsd", WORDS, dataset, _cases, _PROTOCOL)
    for dataset in RAGANATO.values()
} | {
    f"{dataset.name}-text": Benchmark("wsd", WORDS, dataset, _text_cases, _TEXT_PROTOCOL)
    for dataset in (RAGANATO["all"], RAGANATO["semeval2007"])
}
SENSE_METHODS = {
    "first-sense": Method(
        "string",
        [WORDS],
        through_link(method="first-sense"),
        "WordNet's first sense, whatever the context.",
    ),
    "lesk": Method(
        "classical",
        [WORDS],
        through_link(method="lesk"),
        "The words that a sense's gloss shares with the sentence.",
    ),
    "sense": Method(
        "deep",
        [WORDS],
        through_link(method="sense"),
        "The word's vector in its sentence against each sense's; trained on SemCor.",
        on_request=True,
    ),
    "sense-accurate": Method(
        "deep",
        [WORDS],
        through_link(method="sense", preset="accurate"),
        "As `sense`, on a larger encoder.",
        on_request=True,
    ),
}
