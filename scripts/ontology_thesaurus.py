"""Write the thesaurus that ships with the ontology aligner, from WordNet 3.0.

    python scripts/ontology_thesaurus.py WORDNET

A line holds the lemmas that have one meaning as a main sense (`=`), or an adjective and the noun
that it pertains to (`~`). No ontology or reference alignment has a part in it.
"""

import lzma
import sys
from pathlib import Path

import polars as pl

from linkwright.linkers import ontologies
from linkwright.linkers.ontologies.names import content_words, plain
from linkwright.sources.wordnet.loading import load_tables

MAIN_SENSES = 2


def main():
    _, tables = load_tables(Path(sys.argv[1]), None)
    # Single letters, numbers and capitalised words are mostly symbols, codes and proper names.
    common = pl.col("lemma").str.contains(r"^[a-z][a-z-]{2,}$|^[^\d]*[ _][a-zA-Z]*[a-z]{2}$")
    senses = tables.senses.filter(common, pl.col("number") <= MAIN_SENSES, pl.col("pos") != "r")
    instances = tables.relations.filter(pl.col("name").str.contains("instance.hypernym"))
    senses = senses.join(instances, on="synset", how="anti")
    spelled = plain(senses["lemma"])
    senses = senses.with_columns(key=pl.Series([" ".join(content_words(t)) for t in spelled]))
    lemmas = dict(senses.group_by("synset").agg(pl.col("key").unique().sort()).iter_rows())
    lines = {"=\t" + "\t".join(group) for group in lemmas.values() if len(group) > 1}
    for adjective, noun in tables.relations.filter(name="pertainym")["synset", "to"].iter_rows():
        pairs = ((a, n) for a in lemmas.get(adjective, ()) for n in lemmas.get(noun, ()))
        lines |= {f"~\t{a}\t{n}" for a, n in pairs if a != n and " " not in a + n}
    path = Path(ontologies.__file__).with_name("thesaurus.tsv.xz")
    path.write_bytes(lzma.compress("\n".join(sorted(lines)).encode()))


if __name__ == "__main__":
    main()
