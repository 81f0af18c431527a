"""Sets of rules, by name."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from linkwright.core.errors import warn
from linkwright.core.graph import Graph
from linkwright.core.internal import internal
from linkwright.core.paths import PathRule
from linkwright.core.rule_table import ANCHOR, BODY, CONSTANT, HEAD, ITSELF, RuleOrigin, RuleTable
from linkwright.core.system.files import PathLike
from linkwright.formats.completion.anyburl import read_rules, rule_text, write_rules
from linkwright.reasoning.index import Codes
from linkwright.reasoning.mining import confidence


class Rule(NamedTuple):
    """A rule in AnyBURL's syntax, and how many of its counted predictions were right."""

    text: str
    confidence: float
    correct: int
    predicted: int


class RuleSet:
    """Rules, mined or read. Iterating gives each `Rule`, with its weaker direction's counts.

    Args:
        origin: Equal for two sets that were mined alike on the same triples, or read from one file.
    """

    def __init__(self, table: RuleTable, origin: RuleOrigin) -> None:
        self._table = table
        self.origin = origin

    @classmethod
    def read(cls, path: PathLike) -> "RuleSet":
        """Read an AnyBURL rule file."""
        return cls(*read_rules(path))

    def write(self, path: PathLike) -> None:
        """Write an AnyBURL rule file, and beside it `<path>.json` with what that cannot hold."""
        write_rules(path, self._table, self.origin)

    def path_confidences(self) -> dict[PathRule, float]:
        """Return the confidence of each rule whose body joins head to tail."""
        names, rows = self._table.relations, self._table.rows
        paths = self._table._replace(rows=rows[rows[:, CONSTANT] < 0])
        values = confidence(paths.weaker_counts()).tolist()
        return {
            (
                names[row[HEAD] >> 1],
                tuple((names[step >> 1], bool(step & 1)) for step in row[BODY] if step >= 0),
            ): value
            for row, value in zip(paths.rows.tolist(), values, strict=True)
        }

    @internal
    def coded_for(self, graph: Graph) -> Codes:
        """Return the rows in a graph's codes, without the rules that name what it lacks."""
        table = self._table
        if table.entities == graph.nodes and table.relations == graph.relations:
            return table.rows
        nodes = {name: code for code, name in enumerate(graph.nodes)}
        kinds = {name: code for code, name in enumerate(graph.relations)}
        lacking = -2
        entities = np.array(
            [*(nodes.get(name, lacking) for name in table.entities), len(nodes), -1]
        )
        steps = [
            2 * kinds[name] + side if name in kinds else lacking
            for name in table.relations
            for side in (0, 1)
        ]
        rows = table.rows.copy()
        rows[:, : BODY.stop] = np.array([*steps, -1])[rows[:, : BODY.stop]]
        rows[:, [CONSTANT, ANCHOR]] = entities[rows[:, [CONSTANT, ANCHOR]]]
        usable: Codes = rows[(rows != lacking).all(axis=1)]
        if unusable := len(rows) - len(usable):
            warn(f"{unusable:,} of {len(rows):,} rules name an entity or relation not in the graph")
        return usable

    def __len__(self) -> int:
        return len(self._table.rows)

    def __iter__(self) -> Iterator[Rule]:
        table, counts = self._table, self._table.weaker_counts()
        entities = [*table.entities, ITSELF]
        for row, (predicted, correct), value in zip(
            table.rows, counts, confidence(counts), strict=True
        ):
            text = rule_text(row.tolist(), table.relations.__getitem__, entities.__getitem__)
            yield Rule(text, float(value), int(correct), int(predicted))

    def __repr__(self) -> str:
        return f"RuleSet({len(self):,} rules)"
