"""TREC's files: a run (`query Q0 document rank score tag`) and qrels (`query 0 document grade`)."""

import re
from dataclasses import replace

import polars as pl

from linkwright.core.errors import InputError
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import decode, numbered_lines
from linkwright.formats.links.link_numbers import numbers
from linkwright.formats.links.relations import EXACT, NEGATED
from linkwright.formats.tables.records import from_rows

_SKIPPED = r"\A(?:\s|#[^\r\n]*+)*+"
_END = r"[ \t]*(?:[\r\n]|\Z)"
_PAIR = r"\S+[ \t]+[Qq]?0(?:\.0)?[ \t]+\S+[ \t]+-?\d+(?:\.0)?"
_RUN = re.compile(rf"{_SKIPPED}{_PAIR}[ \t]+[-+.,\deE]+[ \t]+\S+{_END}")
_QRELS = re.compile(rf"\s*{_PAIR}\s*")
_LAYOUT = Layout(rf"\s*{_PAIR}", only_rows=True)
_SAMPLE_LINES = 100


def is_run(head: str) -> bool:
    """Say whether text that starts so is a system's rankings."""
    return bool(_RUN.match(_LAYOUT.start(head)))


def looks_like(head: str) -> bool:
    """Recognise either kind of file."""
    head = _LAYOUT.start(head)
    lines = [line for line in head.splitlines()[:_SAMPLE_LINES] if line.strip() and line[0] != "#"]
    whole = [line[:999] for line in lines if len(line.split()) >= 4]  # the reader names the others
    return is_run(head) or (2 * len(whole) > len(lines) and all(map(_QRELS.fullmatch, whole)))


def read(data: bytes, name: str) -> pl.DataFrame:
    """Return the pairs. As in trec_eval, scores order a run, and a grade below 1 is a no."""
    lines = numbered_lines(_LAYOUT.restored(decode(data, name)))
    rows = {at: line.split() for at, line in lines if line.strip() and line[0] != "#"}
    if not rows:
        raise InputError(name, "the file is empty")
    width = 6 if len(next(iter(rows.values()))) > 4 else 4
    for at, row in rows.items():
        if len(row) != width:
            raise InputError(name, f"expected TREC's {width} fields, found {len(row)}", at)
    table = replace(from_rows(list(rows.values()), name, list(rows)), widths=None)
    values = numbers(table, "score", "4" if width == 6 else "3", pl.Series([True]))
    pairs = table.frame.select(source_id="0", target_id="2")
    if width == 6:
        return pairs.with_columns(score=values, relation=pl.lit(EXACT))
    relation = pl.when(values > 0).then(pl.lit(EXACT)).otherwise(pl.lit(NEGATED))
    return pairs.with_columns(relation=relation, relevance=table.frame["3"])
