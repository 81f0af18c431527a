"""brat standoff (Stenetorp et al. 2012): `NAME.ann` marks characters of `NAME.txt`."""

import os
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote, unquote

from linkwright.core.annotations import Annotations
from linkwright.core.errors import InputError, warn
from linkwright.core.links import Links
from linkwright.core.system.files import PathLike
from linkwright.formats.annotated import prose
from linkwright.formats.annotated.collector import Argument, Collector
from linkwright.formats.annotated.offsets import as_annotated, letters
from linkwright.formats.annotated.passages import Passage, linked_passages
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import decode, numbered_lines, read_bytes, write_bytes

# brat's ids are `DATABASE:ID`. One of another shape is written, escaped, under this name.
_OWN = "KB:"
_PREFIXED = re.compile(r"[^\s:]+:\S+")
_SPAN = re.compile(r"(\S+) (\d+ \d+(?:; ?\d+ \d+)*)")
_REFERENCE = re.compile(r"\S+ (?:Annotation:)?(\S+) (?:Referent:)?(\S.*)")
_RELATION = re.compile(r"(\S+) \S+:(\S+) \S+:(\S+)")
_LAYOUT = Layout(r"T\d+ *\t\S+ \d+ [^\t]+\t", literals=True)


def is_brat(path: PathLike) -> bool:
    """Tell an `.ann` file, and a folder that holds one."""
    return bool(_files(Path(path)))


def read(_: str, name: str) -> Annotations:
    """Read spans, their normalisations and their relations, from a file or a folder.

    A span in pieces runs from its first to its last.
    """
    root, found = Path(name), Collector(name, "characters")
    for file in _files(root):
        key = (file.relative_to(root) if root.is_dir() else Path(file.name)).with_suffix("")
        found.name = os.fspath(file)
        if not file.with_suffix(".txt").is_file():
            raise InputError(file, f"its text, {file.with_suffix('.txt').name}, is not beside it")
        text, marks = prose.text_of(file.with_suffix(".txt")), decode(read_bytes(file), str(file))
        _add_document(found, key.as_posix(), text, marks)
    found.name = name
    return found.finish()


def write(links: Links, name: str) -> None:
    """Write `NAME.ann` with its text beside it; or, for `.brat` or several texts, a new folder."""
    passages, path = linked_passages(links, name), Path(name)
    if path.suffix.lower() == ".ann" and len(passages) == 1:
        marks, text = _marks(passages[0], links), passages[0].text
        beside = path.with_suffix(".txt")
        if not beside.exists():
            write_bytes(beside, text.encode())
        elif prose.text_of(beside) != text:
            raise InputError(name, f"{beside.name} holds another text; choose another name")
        write_bytes(path, marks)
        return
    if path.exists():
        raise InputError(name, "brat needs a new folder for these texts; choose another name")
    stems = [_stem(passage.key) for passage in passages]
    if len({stem.casefold() for stem in stems}) < len(stems):
        raise InputError(name, "two documents would have the same file name")
    try:
        with tempfile.TemporaryDirectory(dir=path.absolute().parent) as scratch:
            (folder := Path(scratch, "new")).mkdir()
            for stem, passage in zip(stems, passages, strict=True):
                (folder / stem).parent.mkdir(parents=True, exist_ok=True)
                (folder / f"{stem}.txt").write_bytes(passage.text.encode())
                (folder / f"{stem}.ann").write_bytes(_marks(passage, links))
            folder.rename(path)
    except OSError as error:
        raise InputError(name, f"cannot write: {error.strerror}") from error


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.suffix.lower() == ".ann" and path.is_file() else []
    files = (file for file in sorted(path.rglob("*.ann")) if file.is_file())
    return [f for f in files if not any(p.startswith(".") for p in f.relative_to(path).parts)]


def _add_document(found: Collector, key: str, text: str, marks: str) -> None:
    spans: dict[str, tuple[int, str, list[int], str]] = {}
    ids, relations = defaultdict(list), []
    for found.line, line in numbered_lines(_LAYOUT.restored(marks)):
        id_, body, quoted, *_ = [*map(str.strip, line.split("\t")), "", ""]
        if id_[:1] == "T" and (span := _SPAN.fullmatch(" ".join(body.split()))):
            offsets = [found.index(number) for number in re.findall(r"\d+", span[2])]
            if id_ in spans:
                raise found.error(f"the id {id_!r:.80} occurs twice")
            spans[id_] = found.line, span[1], offsets, quoted
        elif id_[:1] == "N" and (reference := _REFERENCE.fullmatch(body.strip())):
            own = reference[2].startswith(_OWN)
            ids[reference[1]].append(unquote(reference[2][len(_OWN) :]) if own else reference[2])
        elif id_[:1] == "R" and (relation := _RELATION.fullmatch(body.strip())):
            relations.append(relation.groups())
        elif line.strip() and not (id_[:1] in "EAM#*" and body):
            raise found.error("expected an id such as T1, a tab, and then as in `Disease 0 5`")

    def misquoted(text: str) -> list[int]:
        return [
            line
            for line, _, at, said in spans.values()
            for pieces in [map(text.__getitem__, map(slice, at[::2], at[1::2]))]
            if said and letters("".join(pieces)) != letters(said)
        ]

    text = as_annotated(text, misquoted)
    if lines := misquoted(text):
        warn(f"{found.name}, line {lines[0]}: the mention is not the text at its offsets")
    found.add_document(key, text=text)
    added: dict[str, Argument] = {}
    for id_, (found.line, label, offsets, _) in spans.items():
        start, end = min(offsets), max(offsets)
        added[id_] = found.add_span(start, end, label, ids=ids.get(id_, [] if ids else None))
    for label, head, tail in relations:
        if head in added and tail in added:  # the others join events
            found.add_relation(added[head], added[tail], label)


def _marks(passage: Passage, links: Links) -> bytes:
    lines, references, denials = [], 0, 0
    for number, mention in enumerate(passage.mentions, 1):
        # No piece of a span may hold a line break.
        pieces = list(re.compile(r"[^\t\r\n]+").finditer(passage.text, mention.start, mention.end))
        offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        kind = re.sub(r"[^\w-]", "_", mention.type or "Entity")
        if not pieces:
            continue
        lines.append(f"T{number}\t{kind} {offsets}\t{' '.join(piece[0] for piece in pieces)}")
        for references, id_ in enumerate(mention.ids, references + 1):  # noqa: B020
            label = " ".join((links.target.names[links.target.positions[id_]] or "").split())
            fits = _PREFIXED.fullmatch(id_) and not id_.startswith(_OWN)
            written = id_ if fits else _OWN + quote(id_, safe="")
            lines.append(f"N{references}\tReference T{number} {written}\t{label}")
        if mention.negated:
            lines.append(f"A{(denials := denials + 1)}\tNegation T{number}")
    return "".join(f"{line}\n" for line in lines).encode()


def _stem(key: str) -> str:
    """Return a document's id as a path that stays inside the folder."""
    stem = key.rpartition(".")[0] if key.lower().endswith(prose.SUFFIXES) else key
    parts = (re.sub(r'^\.|[\\:*?"<>|\x00-\x1f]', "_", part) for part in stem.split("/") if part)
    return "/".join(parts) or "_"
