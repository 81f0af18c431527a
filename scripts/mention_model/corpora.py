"""The sets that the mention judges are fitted on. No test split of `el/` is among them."""

import random
from dataclasses import dataclass
from zlib import crc32

import polars as pl

from linkwright.bench.mentions import Offered
from linkwright.blocking import BlockingStrategy
from linkwright.core.entities import Entities
from linkwright.datasets.mentions import HPO, MEDIC, data_file, load_chatel, load_ncbi
from linkwright.formats import read_entities, read_links
from linkwright.formats.annotated.files import read_annotations
from linkwright.formats.annotated.mentions import links_of, mentions_of

WIKIPEDIA = ("oke_2015.json", "oke_2016.json", "RSS-500.json")
MOST_REWORDINGS, LONGEST_DEFINITION = 1000, 100


@dataclass(frozen=True)
class Corpus:
    """Mentions with their gold links.

    Args:
        family: What it is left out of a fit together with.
        marks: Which mentions of its texts are marked: `all`, the `longest`, or only `some`.
        blocking: What offers each mention's candidates, if the whole target is not searched.
        weight: How many usual sets it counts as, in the fit of the ranking.
    """

    name: str
    family: str
    mentions: Entities
    gold: pl.DataFrame
    target: Entities
    marks: str = "some"
    blocking: BlockingStrategy | None = None
    weight: int = 1


def corpora(data):
    """Yield every set in a folder of the public data."""
    for folder in sorted(path.parent for path in (data / "vocabularies").glob("*/target.*")):
        target, file = read_entities(next(folder.glob("target.*"))), next(folder.glob("test.*"))
        if file.suffix == ".csv":
            yield Corpus(folder.name, "esco", read_entities(file), read_links(file), target)
        else:
            yield Corpus(folder.name, "craft", *_annotated(file), target, "longest")
    ncbi, gsc = data / "el/ncbi-disease", data / "el/gsc-plus"
    medic, hpo = read_entities(data_file(ncbi, MEDIC)), read_entities(data_file(gsc, HPO))
    # It has three times the annotated mentions of any other set.
    annotated = load_ncbi(ncbi, "train+dev")
    yield Corpus("ncbi-disease", "diseases", *annotated, medic, "longest", weight=3)
    yield Corpus("gsc-plus", "diseases", *_annotated(gsc / "GSCplus_dev_gold.tsv"), hpo, "all")
    yield from _rewordings("hpo", "diseases", hpo)
    for name in WIKIPEDIA:
        mentions, target, offers, gold = load_chatel(data_file(data / "el/chatel-candidates", name))
        # The other two thirds are kept for measuring.
        texts = mentions.table["text"]
        third = mentions.take(
            [n for n, at in enumerate(texts) if crc32(mentions.texts[at].encode()) % 3 == 0]
        )
        gold = gold.filter(pl.col("source_id").is_in(third.ids))
        yield Corpus(name[:-5], "wikipedia", third, gold, target, "some", Offered(offers, target))


def _annotated(file):
    annotations = read_annotations(file)
    return mentions_of(annotations, typed=False), links_of(annotations)


def _rewordings(name, family, ontology):
    """Link an ontology's synonyms and short definitions to its bare names, as to a thin list."""
    table = ontology.table
    target = Entities(table.select("id", pl.col("labels").list.head(1)))
    kinds = {
        "synonyms": table.select("id", name=pl.col("labels").list.get(1, null_on_oob=True)),
        "definitions": table.select("id", name="description").filter(
            pl.col("name").str.len_chars() <= LONGEST_DEFINITION
        ),
    }
    for kind, terms in kinds.items():
        terms = terms.drop_nulls()
        chosen = random.Random(0).sample(range(terms.height), min(terms.height, MOST_REWORDINGS))
        terms = terms[chosen]
        gold = terms.select(source_id="id", target_id="id")
        yield Corpus(f"{name}-{kind}", family, read_entities(terms), gold, target)
