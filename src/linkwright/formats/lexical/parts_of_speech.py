"""The four parts of speech of a wordnet, from the tag sets that corpora and dictionaries use."""

import re
from functools import lru_cache

PARTS_OF_SPEECH = ("n", "v", "a", "r")

_NAMES = {
    "n": "n noun propn propernoun commonnoun nn nns nnp nnps np nps",
    "v": "v verb aux mainverb vb vbd vbg vbn vbp vbz md",
    "a": "a s j adj adjective adjectivesatellite jj jjr jjs",
    "r": "r adv adverb rb rbr rbs wrb",
}
_COARSE = {name: pos for pos, names in _NAMES.items() for name in names.split()}


@lru_cache(maxsize=1024)
def coarse_pos(tag: str | None) -> str | None:
    """Return `n`, `v`, `a` or `r` for a Penn, Universal or WordNet tag, a name or a LexInfo IRI.

    >>> [coarse_pos(tag) for tag in ("VBD", "PROPN", "s", "Adverb", "DET")]
    ['v', 'n', 'a', 'r', None]
    """
    name = re.split("[#:]", tag or "")[-1]
    return _COARSE.get(re.sub("[^a-z]", "", name.lower()))
