"""What a wordnet says of a sense before any sentence is read."""

import math
from collections.abc import Sequence

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.entity import Entity
from linkwright.formats.lexical.parts_of_speech import coarse_pos

# Enough to outweigh the commonest sense of another part of speech.
_OTHER_PART_OF_SPEECH = -8.0


def sense_priors(pairs: Sequence[tuple[Entity, Entity]]) -> Floats:
    """Return the log of how often each sense was tagged, smoothed by its place in the entry.

    It is 0 for a sense without `sense_number`, and far less for another part of speech.
    """
    return np.array([_prior(word, sense) for word, sense in pairs], np.float32)


def _prior(word: Entity, sense: Entity) -> float:
    number, count = _whole(sense, "sense_number"), _whole(sense, "count")
    prior = math.log(count + 1 / number) if number else 0.0
    ours, theirs = (coarse_pos(str(each.properties.get("pos"))) for each in (word, sense))
    return prior + (_OTHER_PART_OF_SPEECH if ours and theirs and ours != theirs else 0.0)


def _whole(sense: Entity, name: str) -> int:
    written = str(sense.properties.get(name))  # a table's cells are text
    return int(written) if written.isdecimal() else 0
