"""Texts with their links, as one web page that needs no script and no network."""

from collections import defaultdict
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from typing import Any

from linkwright.core.errors import InputError
from linkwright.core.links import Links
from linkwright.core.mentions import has_spans

_Span = tuple[int, int]
_Row = dict[str, Any]

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --link: #3b74e8; --none: #c98a12; --line: #8884; }
body { max-width: 56rem; margin: 0 auto; padding: 2rem 1rem; overflow-wrap: anywhere;
  font: 16px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.6rem; }
h2 { margin: 0; font-size: 1.1rem; }
section { margin-top: 1.5rem; padding: 1rem 1.2rem; border: 1px solid var(--line);
  border-radius: 10px; }
.text { white-space: pre-wrap; line-height: 2; }
mark { color: inherit; background: color-mix(in srgb, var(--link) 16%, transparent);
  border-bottom: 2px solid var(--link); }
mark.nested { background: color-mix(in srgb, var(--link) 34%, transparent); }
.none { --link: var(--none); }
mark.none { border-bottom-style: dotted; }
mark[data-links]::after { content: attr(data-links); margin: 0 .25em; font-size: .68em;
  font-weight: 600; opacity: .75; unicode-bidi: isolate; }
summary { cursor: pointer; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; }
th, td { padding: .3rem .5rem; text-align: left; border-bottom: 1px solid var(--line);
  overflow-wrap: break-word; unicode-bidi: isolate; }
</style>
"""
_COLUMNS = ("Span", "Mention", "Id", "Name", "Probability")


def html_bytes(links: Links, name: str) -> bytes:
    """Return each text with its mentions marked, and under it a table of their links."""
    return "".join(_page(links, name)).encode("utf-8", "backslashreplace")


def _page(links: Links, name: str) -> Iterator[str]:
    source = links.source
    if not has_spans(source) and source.origin.kind != "mentions":
        raise InputError(name, "a web page shows mentions in their text, and these links have none")
    texts: dict[tuple[str | None, int], dict[_Span, list[_Row]]] = defaultdict(dict)
    for row in links.to_frame(labels=True, keep_unmatched=True).iter_rows(named=True):
        if row["start"] is None:
            raise InputError(name, f"{row['source_id']!r} has no span to show on a web page")
        text = source.table["text"][source.positions[row["source_id"]]]
        texts[row["document"], text].setdefault((row["start"], row["end"]), []).append(row)
    for text in set(range(len(source.texts))) - {text for _, text in texts}:
        texts[None, text] = {}
    title, unlinked = escape(source.origin.name), len(links.unmatched)
    yield f"{_HEAD}<title>{title}</title>\n<h1>{title}</h1>\n"
    yield f"<p>Mentions: {len(source):,}. Without a link: {unlinked:,}.</p>\n"
    for (document, text), spans in sorted(texts.items(), key=lambda item: item[0][1]):
        yield f"<section><h2>{escape(document or f'Text {text + 1}')}</h2>\n"
        yield '<p class="text" dir="auto">'
        yield from _marked(source.texts[text], spans)
        yield "</p>\n"
        yield from _table(spans)
        yield "</section>\n"
    yield "</html>\n"


def _marked(text: str, spans: dict[_Span, list[_Row]]) -> Iterator[str]:
    """Cut the text at every span's edge, since spans may cross and elements may not."""
    opening = defaultdict(list)
    for span in sorted(spans):
        opening[span[0]].append(span)
    inside: list[_Span] = []
    for start, end in pairwise(sorted({0, len(text), *(edge for span in spans for edge in span)})):
        inside = [span for span in inside + opening[start] if span[1] > start]
        piece = escape(text[start:end])
        if not inside:
            yield piece
            continue
        rows = [row for span in inside for row in spans[span]]
        linked = any(row["target_id"] for row in rows)
        kind = "none" if not linked else "nested" if len(inside) > 1 else "linked"
        tip = "\n".join(f"{row['mention']}: {' '.join(_link(row)).strip()}" for row in rows)
        closing = " ".join(row["target_id"] or "NIL" for row in rows if row["end"] == end)
        ids = f' data-links="{escape(closing)}"' if closing else ""
        yield f'<mark class="{kind}" title="{escape(tip)}"{ids}>{piece}</mark>'


def _table(spans: dict[_Span, list[_Row]]) -> Iterator[str]:
    if not spans:
        return
    header = "".join(f"<th>{column}</th>" for column in _COLUMNS)
    yield f"<details><summary>Links</summary><table>\n<tr>{header}</tr>\n"
    for (start, end), rows in sorted(spans.items()):
        for row in rows:
            cells = f"{start}–{end}", row["mention"], *_link(row)
            yield f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>\n"
    yield "</table></details>\n"


def _link(row: _Row) -> tuple[str, str, str]:
    if row["target_id"] is None:
        return "NIL", row["unmatched"], ""
    chance = "" if row["probability"] is None else f"{row['probability']:.2f}"
    return row["target_id"], row["target_label"] or "", chance
