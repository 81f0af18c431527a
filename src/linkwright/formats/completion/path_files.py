"""Any model's paths as JSON Lines: a query and its paths on each line."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from linkwright.core.errors import InputError
from linkwright.core.paths import Hop, Path
from linkwright.core.rule_table import RuleOrigin
from linkwright.core.system.files import PathLike
from linkwright.formats.io.streams import decode, read_bytes, write_bytes
from linkwright.formats.tables.json_rows import read_values

FORMAT_VERSION = 1

_QUERY = 'expected {"head": ID, "relation": ID, "paths": [...]}'
_PATH = 'expected each path as {"hops": [...], "score": NUMBER}'
_HOP = "expected each hop as [start, relation, end], with true after them if it is inverse"


@dataclass(frozen=True)
class StoredPaths:
    """The paths of each `(head, relation)`, and the origin of the rules behind them, if any."""

    paths: Mapping[tuple[str, str], Sequence[Path]]
    origin: RuleOrigin | None = None

    def generate_paths(self, head: str, relation: str) -> Sequence[Path]:
        """Return the query's paths; none if it has no line."""
        return self.paths.get((head, relation), ())


def read_paths(file: PathLike) -> StoredPaths:
    """Read paths. A first line may give the `format_version`, and the `origin` of the rules."""
    records = read_values(decode(read_bytes(file), str(file)), str(file))
    if not records:
        raise InputError(file, "the file is empty")
    origin = None
    paths: dict[tuple[str, str], list[Path]] = {}
    for place, (record, line) in enumerate(records):
        try:
            if not isinstance(record, dict):
                raise ValueError(_QUERY)
            if (version := record.get("format_version", "1")) != str(FORMAT_VERSION):
                raise ValueError(
                    f"format_version {version} is not known: expected {FORMAT_VERSION}"
                )
            if place == 0 and record and record.keys() <= {"format_version", "origin"}:
                origin = _origin(record.get("origin"))
                continue
            query, found = _query(record)
            if paths.setdefault(query, found) != found:
                raise ValueError("an earlier line has other paths for this head and relation")
        except ValueError as error:
            raise InputError(file, str(error), line) from None
    return StoredPaths(paths, origin)


def write_paths(stored: StoredPaths, file: PathLike) -> None:
    """Write what `read_paths` reads."""
    origin = stored.origin._asdict() if stored.origin else None
    records: list[dict[str, Any]] = [{"format_version": FORMAT_VERSION, "origin": origin}]
    records += [
        {"head": head, "relation": relation, "paths": [_path_record(path) for path in paths]}
        for (head, relation), paths in stored.paths.items()
    ]
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    write_bytes(file, "".join(lines).encode())


def hop_record(hop: Hop) -> list[str | bool]:
    """Return a hop ready for JSON."""
    return list(hop if hop.inverse else hop[:3])


def _path_record(path: Path) -> dict[str, Any]:
    return {"hops": list(map(hop_record, path.hops)), "score": float(path.score)}


def _origin(given: Any) -> RuleOrigin | None:
    match given:
        case None:
            return None
        case {"triples": str() | None as triples, "miner": str() as miner}:
            return RuleOrigin(triples, miner)
    raise ValueError('expected the origin as {"triples": FINGERPRINT, "miner": TEXT}')


def _query(record: dict[str, Any]) -> tuple[tuple[str, str], list[Path]]:
    head, relation, paths = (record.get(key) for key in ("head", "relation", "paths"))
    if not (isinstance(head, str) and isinstance(relation, str) and isinstance(paths, list)):
        raise ValueError(_QUERY)
    if not all(isinstance(path, dict) and isinstance(path.get("hops"), list) for path in paths):
        raise ValueError(_PATH)
    if len({path.get("score") is None for path in paths}) > 1:
        raise ValueError("give a score for all of a query's paths, or for none")
    found = [Path(tuple(map(_hop, path["hops"])), _score(path.get("score"))) for path in paths]
    return (head, relation), found


def _hop(given: Any) -> Hop:
    if isinstance(given, dict) and given.keys() <= set(Hop._fields):
        given = [*map(given.get, Hop._fields[:3]), given.get("inverse", False)]
    match given:
        case [str(), str(), str()] | [str(), str(), str(), bool()]:
            return Hop(*given)
    raise ValueError(_HOP)


def _score(given: Any) -> float:
    try:
        score = math.nan if isinstance(given, bool) else float(0 if given is None else given)
    except (TypeError, ValueError):
        score = math.nan
    if math.isnan(score):
        raise ValueError(f"expected a number as a path's score, not {given!r:.40}")
    return score
