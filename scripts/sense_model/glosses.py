"""The Princeton WordNet Gloss Corpus: WordNet's own definitions and examples, with words tagged."""

import polars as pl
from lxml import etree

from linkwright.core.entities import Entities
from linkwright.formats.io.streams import open_bytes
from linkwright.formats.lexical.tagged_text import Instance, TaggedText
from linkwright.formats.lexical.wordnet_tables import KEY_POS

GLOSS = "gloss "


def with_glosses(mentions, wordnet, gold, paths):
    """Add the tagged words of these files to a corpus. Each gloss is a document."""
    text = TaggedText("glosses")
    for path in paths:
        with open_bytes(path) as file:
            for _, synset in etree.iterparse(file, tag="synset"):
                _add(text, synset, wordnet)
                synset.clear()
    more = text.mentions()
    table = pl.concat(
        [mentions.table, more.table.with_columns(pl.col("text") + len(mentions.texts))]
    )
    properties = pl.concat([mentions.properties, more.properties])
    both = Entities(table, properties, texts=[*mentions.texts, *more.texts], origin=mentions.origin)
    return both, wordnet, [*gold, *text.gold]


def _add(text, synset, wordnet):
    for part in synset.iter("def", "ex"):
        # A definition alone is a fragment; after its word it reads as the senses' own texts do.
        tokens = [synset.findtext("terms/term"), ":"] if part.tag == "def" else []
        instances = []
        for word in part.iter("wf", "cf"):
            tags = word.findall("id") if word.tag == "wf" else []
            keys = [key for tag in tags if (key := wordnet.resolve(tag.get("sk", "")))]
            if keys:
                lemma, _, sense = keys[0].partition("%")
                instances.append(
                    Instance(len(tokens), word.get("id"), lemma, KEY_POS[sense[0]], keys)
                )
            tokens.append("".join(word.itertext()).strip())
        text.add(
            GLOSS + synset.get("id"), tokens[:-1] if tokens[-1:] == [";"] else tokens, instances
        )
