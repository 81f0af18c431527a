"""Mentions that name several things at once. The conjunctions are English."""

import re

_JOINT = re.compile(r",?\s+(?:and\s*/\s*or|and|or)\s+|\s*,\s+|(?<=[^\W\d]{3})/(?=[^\W\d]{3})")
_CONJUNCTION = re.compile(r"\s(?:and|or)\s|/")
_MOST_PARTS = 6


def splits(text: str) -> list[str]:
    """Return the parts of a coordination, each with the words that they share, or none.

    >>> splits("breast and ovarian cancer")
    ['breast cancer', 'ovarian cancer']
    >>> splits("cleft lip or palate")
    ['cleft lip', 'cleft palate']
    """
    if not _CONJUNCTION.search(text):
        return []
    parts = [part.split() for part in _JOINT.split(text)]
    if not (1 < len(parts) <= _MOST_PARTS and all(parts)):
        return []
    first, last = parts[0], parts[-1]
    if len(last) == 1:
        return [" ".join(first), *(" ".join(first[:-1] + part) for part in parts[1:])]
    head = last[1:]
    whole = [part if part[-1] == head[-1] else part + head for part in parts[:-1]]
    return [" ".join(part) for part in (*whole, last)]
