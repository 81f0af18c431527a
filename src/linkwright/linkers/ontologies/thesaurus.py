"""English synonyms, and the nouns of adjectives, from WordNet (Fellbaum 1998).

`scripts/ontology_thesaurus.py` writes the file. Its words are as `names.content_words` gives them.
"""

import lzma
from functools import cache
from importlib import resources

SYNONYMS, PERTAINYMS = "=", "~"


@cache
def thesaurus(kind: str) -> dict[str, list[str]]:
    """Return the words and phrases that stand beside each one.

    >>> "film" in thesaurus(SYNONYMS)["movie"], "renal" in thesaurus(PERTAINYMS)["kidney"]
    (True, True)
    """
    packed = resources.files(__package__).joinpath("thesaurus.tsv.xz").read_bytes()
    found: dict[str, list[str]] = {}
    for line in lzma.decompress(packed).decode().splitlines():
        if line.startswith(kind):
            group = line.split("\t")[1:]
            for member in group:
                found[member] = found[member] + group if member in found else group
    return found
