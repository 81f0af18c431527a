"""English words that exclude one another. Each stands at one pole of an axis."""

import re
from functools import lru_cache

from linkwright.text.english import base_form

# An axis a line. Commas part its poles, and the words of one pole mean the same.
_AXES = """north northern, south southern, east eastern, west western, \
northeast, northwest, southeast, southwest
left, right
upper superior, lower inferior, middle
anterior ventral front, posterior dorsal back rear
inner internal interior inside indoor, outer external exterior outside outdoor
medial, lateral
proximal, distal
superficial, deep
ascending, descending
afferent, efferent
central, peripheral
major greater, minor lesser
large big, small little, medium
long tall, short
wide broad, narrow
thick, thin
high increased elevated raised increase, low decreased reduced decrease diminished
maximum max, minimum min
early, late delayed
before, after
start begin opening, end stop closing
open, closed
acute, chronic
benign, malignant
mild, moderate, severe
congenital hereditary inherited, acquired
dominant, recessive
positive, negative
present presence, absent absence
gain, loss
male man men boy masculine, female woman women girl lady feminine
maternal, paternal
hot warm, cold
wet, dry
input, output
import, export
buy purchase, sell sale
agonist activator activation, antagonist inhibitor inhibition
artery arterial, vein venous
systolic, diastolic
flexor flexion, extensor extension
summer, winter, spring, autumn
black, white, red, blue, green, yellow, pink, purple, brown, grey gray, silver, gold"""
_POLES = {
    word: (f"#{axis}", pole.split()[0])
    for axis, line in enumerate(_AXES.splitlines())
    for pole in line.split(",")
    for word in pole.split()
}
_PREFIX_AXES = (
    "hyper hypo",
    "micro macro",
    "pre post",
    "intra inter extra",
    "endo exo ecto epi",
    "brady tachy",
    "over under",
    "up down",
    "supra infra sub",
    "homo hetero",
    "mono uni bi tri poly multi",
    "ab ad",
    "en de",
)
_PREFIXES = {prefix: axis for axis in _PREFIX_AXES for prefix in axis.split()}
_PREFIXED = re.compile(f"({'|'.join(_PREFIXES)})([a-z]{{5,}})")
_ENDING = "(?:al|ic|ous|ive|ed|[ae]n(?:t|ce|cy)|ble|ar|ate|ure|ete|ect|ity|ing|ile|ia)"
_NEGATED = re.compile(
    rf"non([a-z]{{4,}})|(?:un|in|im(?=[bmp])|il(?=l)|ir(?=r)|dis|anti)([a-z]{{3,}}{_ENDING})"
    rf"|(?:an(?=[aeiou])|a(?![aeiou]))([a-z]{{4,}}{_ENDING})"
)


@lru_cache(maxsize=2**17)
def pole_of(word: str) -> tuple[str, str] | None:
    """Return a folded word's axis and its pole there, if it has opposites.

    >>> pole_of("hypertension"), pole_of("hypotension")
    (('hyper hypo tension', 'hyper'), ('hyper hypo tension', 'hypo'))
    """
    if pole := _POLES.get(word) or _POLES.get(base_form(word)):
        return pole
    if found := _PREFIXED.fullmatch(word):
        return f"{_PREFIXES[found[1]]} {base_form(found[2])[:7]}", found[1].replace(
            "mono", "uni"
        ).replace("poly", "multi")
    return None


def denied_by(word: str) -> str | None:
    """Return what a folded word would deny, if its beginning were a negative prefix.

    >>> denied_by("atypical"), denied_by("inactive"), denied_by("table")
    ('typical', 'active', None)
    """
    found = _NEGATED.fullmatch(word)
    return found[found.lastindex or 0] if found else None


# Finds the words that `pole_of` may know, so that it is not asked about the rest.
MAY_HAVE_POLE = (
    rf"\b(?:(?:{'|'.join(word.removesuffix('y') for word in _POLES)})(?:y|ies|e?s)?"
    rf"|(?:{'|'.join(_PREFIXES)})[a-z]{{5,}})\b"
)
MAY_DENY = rf"\b(?:non[a-z]{{4,}}|(?:un|i[nmlr]|dis|a)[a-z]{{3,}}{_ENDING})\b"
HYPHENATED_PREFIX = rf"\b({'|'.join([*_PREFIXES, 'un', 'anti'])})-"
