"""Tables whose rows are mentions: a passage in `text`, and a span of it in `start` and `end`."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from linkwright.core.entities import Entities, Origin
from linkwright.core.errors import InputError, warn
from linkwright.formats.annotated.offsets import composed_if_counted_so
from linkwright.formats.annotated.passages import passage_keys
from linkwright.formats.tables import columns
from linkwright.formats.tables.header_words import header_key
from linkwright.formats.tables.table import Table, blanks_as_null, first_true, trimmed

# The headers of each role, the surest first.
_HEADERS = {
    "start": ("start", "begin", "startchar", "startoffset"),
    "end": ("end", "endchar", "endoffset"),
    "id": ("id", "mentionid", "sourceid"),
    "document": ("document", "documentid", "doc", "docid", "pmid"),
    "lemma": ("lemma",),
    "label": ("label",),
    "mention": ("mention", "surface"),
    "pos": ("pos",),
    "type": ("type",),
    "gold": (
        *("targetid", "goldid", "gold", "entityid", "conceptid", "kbid", "senseid", "sensekey"),
        *("target", "entity", "concept", "sense", "cui", "qid"),
    ),
}
_PASSAGES = ("text", "context", "passage", "sentence")
# tmVar spells a gene's variant with bars, and HGVS with plus signs. Neither divides ids there.
VARIANT = r"^(tmVar:|HGVS:|[cgmnpr]?\|[A-Za-z]+\||[cgmnpr]\.[\d(*A-Z-])"


def span_roles(table: Table) -> dict[str, str]:
    """Return the column of each role that has one, or nothing if the rows are not spans."""
    frame = table.frame
    headers = {header_key(column.name): column.name for column in reversed(frame.get_columns())}
    if not all(headers.keys() & _HEADERS[role] for role in ("start", "end")):
        return {}
    roles = {}
    for role, keys in _HEADERS.items():
        fits = (headers[key] for key in keys if key in headers)
        if found := next((h for h in fits if role == "gold" or frame[h].dtype == pl.String), None):
            roles[role] = found
    if not roles.keys() >= {"start", "end"}:
        return {}
    starts = frame[roles["start"]].drop_nulls()
    if 2 * _whole(starts).count() < max(len(starts), frame.height > 0):
        return {}  # dates or places
    texts = [frame[headers[key]] for key in _PASSAGES if key in headers]
    # Beside a column of contexts, `text` is the mention.
    if texts := [column for column in texts if column.dtype == pl.String]:
        roles["text"] = max(texts, key=lambda column: column.str.len_bytes().sum()).name
    return roles


def read_mentions(
    table: Table, roles: dict[str, str], name: str, id_column: str | None, named: Sequence[str]
) -> Entities:
    """Return a mention for each distinct span. No other column is evidence: one may be the gold."""
    if id_column is not None:
        roles = roles | {"id": columns.named_column(table, id_column)}
    rows, texts = _placed(table, roles)
    names = [columns.named_column(table, wanted) for wanted in named] or _names(table, roles, rows)
    labels = pl.concat_list(blanks_as_null(rows["mention"])).list.drop_nulls()
    if given := [pl.lit(trimmed(table.frame[header])) for header in names]:
        listed = pl.concat_list(given).list.drop_nulls()
        labels = pl.when(listed.list.len() > 0).then(listed).otherwise(labels)
    rows = rows.with_columns(
        *(trimmed(table.frame[roles[r]]).alias(r) for r in ("pos", "type") if r in roles),
        labels=labels,
    )
    first = rows["id"].is_first_distinct()  # a row for each gold id is one mention
    rows = rows.filter(first)
    return Entities(
        rows,
        rows.select(role for role in ("document", "pos", "type") if role in rows),
        texts=texts,
        origin=Origin(
            name, table.frame.filter(first), roles.get("id"), tuple(names), kind="mentions"
        ),
    )


def states_links(roles: dict[str, str]) -> bool:
    """Tell a table of annotated mentions from a table of links, which names its sources."""
    if "id" in roles and header_key(roles["id"]) == "sourceid":
        return False
    return "text" in roles or roles.keys() >= {"document", "gold"}


def read_gold(table: Table, roles: dict[str, str]) -> pl.DataFrame:
    """Return the links that a table of mentions states. A blank or `NIL` is "none of these"."""
    if "gold" not in roles:
        raise InputError(table.name, "its mentions have no answers: add a column target_id")
    ids = trimmed(table.frame[roles["gold"]])
    if ids.dtype == pl.String:
        cells = pl.lit(columns.without_float_tails(ids, table.name))
        divider = pl.when(cells.str.contains(VARIANT)).then(pl.lit(";")).otherwise(pl.lit("|"))
        ids = trimmed(pl.select(cells.str.split(divider)).to_series())
    rows = _placed(table, roles)[0].with_columns(target_id=ids)
    known = pl.col("target_id").list.filter(~pl.element().is_in(["NIL", "-1"]))
    return rows.select(
        pl.col("id").alias("source_id"),
        pl.when(known.list.len() > 0).then(known).otherwise([None]),
        *("document", "start", "end", "mention"),
    ).explode("target_id")


def _placed(table: Table, roles: dict[str, str]) -> tuple[pl.DataFrame, list[str]]:
    """Return each row's `id`, `document`, `text`, `start`, `end` and `mention`, and the texts."""
    cells = {
        role: table.frame[roles[role]] if role in roles else [None] * table.frame.height
        for role in ("id", "document", "text", "start", "end")
    }
    given = pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String))
    passages = given["text"].fill_null("")
    texts = passages.unique(maintain_order=True)
    places = passages.replace_strict(texts, pl.Series(np.arange(len(texts)))).cast(pl.Int64)
    documents = columns.without_float_tails(trimmed(given["document"]), table.name)
    rows = given.with_columns(
        columns.without_float_tails(trimmed(given["id"]), table.name),
        *(_offsets(given[role], passages) for role in ("start", "end")),
        text=places,
        document=pl.coalesce(documents, (places + 1).cast(pl.String)),
    )
    if rows["id"].has_nulls():
        distinct = rows.select("document", "text").unique(maintain_order=True)
        keys = distinct.with_columns(key=pl.Series(passage_keys(distinct.rows()), dtype=pl.String))
        rows = rows.join(keys, on=("document", "text"), how="left", maintain_order="left")
        rows = rows.with_columns(id=pl.coalesce("id", pl.format("{}:{}-{}", "key", "start", "end")))
    _check(table, given, rows, passages.str.len_chars() if "text" in roles else None)
    listed = texts.to_list()
    if len(loose := (texts != texts.str.normalize("NFC")).arg_true()):
        marked = rows.filter(pl.col("text").is_in(loose.cast(pl.Int64).implode())).group_by("text")
        for text, starts, ends in marked.agg("start", "end").iter_rows():
            own = list(zip(starts, ends, strict=True))
            listed[text] = composed_if_counted_so(listed[text], own)
    spans = rows.select("text", "start", "end").iter_rows()
    surfaces = [listed[text][start:end] if "text" in roles else None for text, start, end in spans]
    return rows.with_columns(mention=pl.Series(surfaces, dtype=pl.String)), listed


def _whole(cells: pl.Series) -> pl.Series:
    """Read whole numbers, also as spreadsheets spell them, and anything else as null."""
    if (plain := cells.cast(pl.Int32, strict=False)).null_count() == cells.null_count():
        return plain.cast(pl.Int64)
    numbers = cells.str.strip_chars().cast(pl.Float64, strict=False)
    return numbers.scatter((numbers != numbers.floor()).arg_true(), None).cast(
        pl.Int64, strict=False
    )


def _offsets(cells: pl.Series, passages: pl.Series) -> pl.Series:
    if not cells.null_count():
        return _whole(cells)
    blank = cells.is_null() & (passages.str.strip_chars() == "")
    return _whole(cells).scatter(blank.arg_true(), 0)


def _check(table: Table, given: pl.DataFrame, rows: pl.DataFrame, sizes: pl.Series | None) -> None:
    starts, ends = rows["start"], rows["end"]
    if (row := first_true(starts.is_null() | ends.is_null())) is not None:
        which = f"the mention {rows['id'][row]!r:.80}" if rows["id"][row] else "a mention"
        found = " and ".join(f"{given[role][row] or ''!r:.40}" for role in ("start", "end"))
        raise table.error(row, f"{which} needs whole numbers as start and end, not {found}")
    outside = (starts < 0) | (starts > ends) | (False if sizes is None else ends > sizes)
    if (row := first_true(outside)) is not None:
        size = "" if sizes is None else f" of {sizes[row]:,} characters"
        raise table.error(
            row,
            f"the mention {rows['id'][row]!r:.80} has the span {starts[row]}-{ends[row]}, "
            f"which is backwards or outside its text{size}",
        )
    if rows["id"].n_unique() == rows.height:
        return
    span = pl.struct("id", "document", "text", "start", "end")
    fresh = rows.select(span.is_first_distinct()).to_series()
    if (row := first_true(fresh & ~rows["id"].is_first_distinct())) is not None:
        raise table.error(row, f"duplicate id {rows['id'][row]!r:.80}, for another span")


def _names(table: Table, roles: dict[str, str], rows: pl.DataFrame) -> list[str]:
    """Return the column that names the mentions, if they are not named by their own words."""
    surfaces = rows["mention"].str.strip_chars()
    if "mention" in roles:
        quoted = trimmed(table.frame[roles["mention"]])
        if (row := first_true((quoted != surfaces).fill_null(False))) is not None:
            warn(
                f"{table.name}, {table.place(row)}: the mention {quoted[row]!r:.80} is not the "
                f"text at its offsets, {surfaces[row]!r:.80}, which is used"
            )
    if "lemma" in roles or "label" not in roles:
        return [roles["lemma"]] if "lemma" in roles else []
    labels = trimmed(table.frame[roles["label"]]).str.to_lowercase()
    lowered = pl.lit(surfaces).str.to_lowercase()
    alike = pl.select(lowered.str.contains(pl.lit(labels.str.head(2)), literal=True)).to_series()
    if 2 * alike.sum() >= alike.count():
        return [roles["label"]]
    warn(
        f"{table.name}: {roles['label']!r} looks like answers or types, so it is not used; "
        "name it as the label column if it holds the mentions' names"
    )
    return []
