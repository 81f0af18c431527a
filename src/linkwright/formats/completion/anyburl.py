"""AnyBURL's rule files: predictions, right predictions, confidence and rule, separated by tabs.

What the format has no room for goes in a side-car, `<file>.json`.
"""

import hashlib
import json
import re
from array import array
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linkwright.core.errors import InputError, warn
from linkwright.core.rule_table import COLUMNS, COUNTS, ITSELF, MAX_HOPS, RuleOrigin, RuleTable
from linkwright.core.system.files import PathLike
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import decode, numbered_lines, read_bytes, write_bytes

_VERSION = 1
_VARIABLES = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
# One argument is always a variable, so the other may hold commas and brackets.
_ATOM = re.compile(r"([^(]+)\((?:([A-Z]), ?(.+)|(.+), ?([A-Z]))\)")
_BETWEEN_ATOMS = re.compile(r"(?<=\)), +")
_LAYOUT = Layout(r"[\d.]+\t[\d.]+\t[^\t]+\t.* <=", only_rows=True)
_COUNT = re.compile(r"(\d{1,9})(\.0*)?")
_UNSAFE_RELATION = re.compile(r"[\s(]|^$")
_UNSAFE_ENTITY = re.compile(rf"\s|^[A-Z](,|$)|,[A-Z]$|^{ITSELF}$|^$")

_Atom = tuple[str, str, str]


class _SideCar(NamedTuple):
    origin: RuleOrigin
    names: dict[str, str]
    counts: list[int] | None = None


def rule_text(
    row: Sequence[int], relation: Callable[[int], str], entity: Callable[[int], str]
) -> str:
    """Spell a row of a `RuleTable`, given how to name relations and entities."""

    def atom(step: int, start: str, end: str) -> str:
        arguments = f"{end},{start}" if step & 1 else f"{start},{end}"
        return f"{relation(step >> 1)}({arguments})"

    head, *body, constant, anchor = row[: COUNTS.start]
    body = [step for step in body if step >= 0]
    start = "XY"[head & 1]
    if constant < 0:
        end = "YX"[head & 1]
        stops = [start, *"AB"[: len(body) - 1], end]
    else:
        end, stops = entity(constant), [start, entity(anchor) if anchor >= 0 else "A"]
    return f"{atom(head, start, end)} <= {', '.join(map(atom, body, stops, stops[1:]))}"


def write_rules(path: PathLike, table: RuleTable, origin: RuleOrigin) -> None:
    """Write rules and their side-car. A name that the syntax cannot hold gets a stand-in."""
    stand_ins: dict[str, str] = {}

    def safe(name: str, unsafe: re.Pattern[str]) -> str:
        if not unsafe.search(name):
            return name
        stand_in = re.sub(r"\W", "_", name) + "_" + _digest(name.encode())[:8]
        stand_ins[stand_in] = name
        return stand_in

    relations = [safe(name, _UNSAFE_RELATION) for name in table.relations]
    entities = [*(safe(name, _UNSAFE_ENTITY) for name in table.entities), ITSELF]
    data = bytearray()
    for row, counts in zip(table.rows, table.weaker_counts(), strict=True):
        predicted, correct = counts.tolist()
        text = rule_text(row.tolist(), relations.__getitem__, entities.__getitem__)
        data += f"{predicted}\t{correct}\t{correct / max(predicted, 1):.6f}\t{text}\n".encode()
    side_car = {
        "version": _VERSION,
        "digest": _digest(data),
        "origin": origin._asdict(),
        "names": stand_ins,
        "counts": table.rows[:, COUNTS].ravel().tolist(),
    }
    write_bytes(path, bytes(data))
    if Path(path).is_file():
        write_bytes(f"{path}.json", json.dumps(side_car, separators=(",", ":")).encode())


def read_rules(path: PathLike) -> tuple[RuleTable, RuleOrigin]:
    """Read rules, with their side-car if there is one. Those of other shapes get one warning."""
    data = read_bytes(path)
    side_car = _read_side_car(path, _digest(data))
    coder, cells, skipped = _Coder(), array("i"), []
    for number, line in numbered_lines(_LAYOUT.restored(decode(data, str(path)))):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            counts, head, body = _parse(line)
        except ValueError as error:
            raise InputError(path, str(error), number) from None
        if row := coder.row(head, body):
            cells.extend([*row, *counts, *counts])
        else:
            skipped.append(number)
    if skipped:
        warn(
            f"{path}, line {skipped[0]}: left out {len(skipped):,} of the rules, which are neither "
            f"paths of up to {MAX_HOPS} hops nor rules with constants and at most one body atom"
        )
    if not cells:
        raise InputError(path, "there are no rules")
    rows = np.array(cells, np.int32).reshape(-1, COLUMNS)
    rows[rows == _Coder.ITSELF] = len(coder.entities)
    if side_car.counts is not None:
        if len(side_car.counts) != rows[:, COUNTS].size:
            raise InputError(f"{path}.json", "its counts do not fit the rules")
        rows[:, COUNTS] = np.reshape(side_car.counts, (len(rows), -1))
    entities, relations = (
        [side_car.names.get(name, name) for name in names]
        for names in (coder.entities, coder.relations)
    )
    return RuleTable(entities, relations, rows), side_car.origin


def _digest(data: bytes | bytearray) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _read_side_car(rules: PathLike, digest: str) -> _SideCar:
    if not (path := Path(f"{rules}.json")).is_file():
        return _SideCar(RuleOrigin(None, f"file {digest}"), {})
    data = read_bytes(path)
    try:
        stored = json.loads(data)
        version, fresh = stored["version"], stored["digest"] == digest
        counts = array("i", stored["counts"]).tolist()
        side_car = _SideCar(RuleOrigin(**stored["origin"]), dict(stored["names"]), counts)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise InputError(path, "not the side-car of a rule file") from None
    if version != _VERSION:
        raise InputError(path, f"this release reads version {_VERSION}, not {version}")
    if fresh:
        return side_car
    warn(f"{rules} has changed since {path.name} was written, so its own counts serve both ways")
    return side_car._replace(counts=None)


def _parse(line: str) -> tuple[list[int], _Atom, list[_Atom]]:
    cells = [cell.strip() for cell in line.strip().split("\t")]
    if len(cells) != 4:
        raise ValueError("expected predictions, right ones, confidence and rule, separated by tabs")
    counts = [int(found[1]) for cell in cells[:2] if (found := _COUNT.fullmatch(cell))]
    if len(counts) != 2 or counts[1] > counts[0]:
        raise ValueError(f"{cells[0]!r:.40} and {cells[1]!r:.40} are not a count and a part of it")
    head, arrow, body = cells[3].partition(" <=")
    if not arrow:
        raise ValueError(f"expected 'head <= body', not {cells[3]!r:.80}")
    atoms = _BETWEEN_ATOMS.split(body.strip()) if body.strip() else []
    return counts, _atom(head.strip()), [_atom(atom) for atom in atoms]


def _atom(text: str) -> _Atom:
    if not (found := _ATOM.fullmatch(text)):
        raise ValueError(f"expected an atom such as relation(X,Y), not {text!r:.80}")
    return found[1], found[2] or found[4], found[3] or found[5]


class _Coder:
    """Numbers names in the order met."""

    ITSELF = -2

    def __init__(self) -> None:
        self.entities: dict[str, int] = {}
        self.relations: dict[str, int] = {}

    def row(self, head: _Atom, body: list[_Atom]) -> list[int] | None:
        """Return a rule's head, body, constant and anchor, or `None` if it has another shape."""
        start = head[1] if head[1] in _VARIABLES else head[2]
        step, goal = self._cross(head, start)
        stops, steps = [start], []
        while onward := [
            atom for atom in body if stops[-1] in atom[1:] and stops[-1] in _VARIABLES
        ]:
            body.remove(onward[0])
            hop, end = self._cross(onward[0], stops[-1])
            steps.append(hop)
            stops.append(end)
        if body or len(steps) > MAX_HOPS or len(set(stops)) < len(stops):
            return None
        walk = [step, *steps, *[-1] * (MAX_HOPS - len(steps))]
        if goal in _VARIABLES:
            return [*walk, -1, -1] if stops[-1] == goal else None
        anchor = -1 if stops[-1] in _VARIABLES else self._entity(stops[-1])
        return [*walk, self._entity(goal), anchor] if len(steps) <= 1 else None

    def _cross(self, atom: _Atom, start: str) -> tuple[int, str]:
        """Return the step that crosses an atom from one argument, and the other argument."""
        name, left, right = atom
        step = 2 * self.relations.setdefault(name, len(self.relations))
        if left == right:
            return step, ITSELF
        return (step, right) if left == start else (step + 1, left)

    def _entity(self, name: str) -> int:
        return self.ITSELF if name == ITSELF else self.entities.setdefault(name, len(self.entities))
