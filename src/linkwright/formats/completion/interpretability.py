"""WD15K's `interpretability.txt` (Lv et al. 2021), read by its published description."""

import math
from collections.abc import Collection

from linkwright.core.errors import InputError
from linkwright.core.paths import PathRule
from linkwright.core.system.files import PathLike
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import decode, numbered_lines, read_bytes

_INVERSE_SUFFIXES = ("_inv", "_inverse", "_reverse", "^-1")
_LAYOUT = Layout(r"[\d.]+\t[^\t]+\t", only_rows=True)
_RULE_LINE = "a rule: its score, head relation and body relations, with tabs between"
_PATH_LINE = "a path: its score, triple and hops (a blank line must come before a rule)"


def read_interpretability(path: PathLike, relations: Collection[str] = ()) -> dict[PathRule, float]:
    """Return each rule's score. The lines of its annotated paths are checked, and not used.

    Args:
        relations: The graph's, so that one whose own name ends in `_inv` is not taken as inverse.
    """
    scores: dict[PathRule, float] = {}
    turned: dict[PathRule, float] = {}
    rule: PathRule | None = None
    for number, line in numbered_lines(_LAYOUT.restored(decode(read_bytes(path), str(path)))):
        fields = [field.strip() for field in line.strip().split("\t")]
        if not any(fields):
            rule = None
            continue
        if len(fields) < 3 or not all(fields):
            raise InputError(path, f"expected {_PATH_LINE if rule else _RULE_LINE}", number)
        score = _score(fields[0], path, number)
        if rule is not None:
            if len(fields) < 4 + len(rule[1]) or _step(fields[2], relations)[0] != rule[0]:
                raise InputError(path, f"expected {_PATH_LINE}", number)
            continue
        head, inverse = _step(fields[1], relations)
        body = tuple(_step(name, relations) for name in fields[2:])
        rule = head, body
        if inverse:  # it speaks of head queries, so the forward rule's own score comes first
            turned[head, tuple((name, not back) for name, back in reversed(body))] = score
        elif scores.setdefault(rule, score) != score:
            raise InputError(path, f"this rule was already scored {scores[rule]:g}", number)
    if not scores and not turned:
        raise InputError(path, "there are no rules")
    return turned | scores


def _step(name: str, relations: Collection[str]) -> tuple[str, bool]:
    if name not in relations:
        for suffix in _INVERSE_SUFFIXES:
            if name.endswith(suffix):
                return name.removesuffix(suffix), True
    return name, False


def _score(text: str, path: PathLike, line: int) -> float:
    try:
        score = float(text)
    except ValueError:
        score = math.nan
    if not 0 <= score <= 1:
        raise InputError(path, f"expected a score from 0 to 1, not {text!r:.40}", line)
    return score
