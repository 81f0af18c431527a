"""SemCor's tag files (Miller et al. 1993), as cxtfile(5WN) describes them: SGML, but not XML."""

import re
from collections.abc import Iterator
from pathlib import Path

from linkwright.core.errors import InputError
from linkwright.formats.io.bundles import is_archive, read_bundle
from linkwright.formats.io.streams import decode, numbered_lines, read_bytes
from linkwright.formats.lexical.tagged_text import Instance
from linkwright.formats.lexical.wordnet_tables import KEY_POS, without_marker

_FILE = re.compile(r"br-[a-z]\d+")
_TOKEN = re.compile(r"<(wf|punc)\b([^>]*)>(.*)</\1>")
_LEMMA, _SENSES = (re.compile(rf'\s{name}="?([^\s"]+)') for name in ("lemma", "lexsn"))


def tag_files(path: Path) -> dict[str, tuple[str, bytes]]:
    """Return the path and content of each document in a folder, an archive or one file."""
    if not path.is_dir() and not is_archive(path):
        return {path.name: (str(path), read_bytes(path))}
    found = read_bundle(path, _FILE.fullmatch)
    if not found:
        raise InputError(path, "not SemCor: it holds no tag file such as br-a01")
    return {name.name: (str(path / name), data) for name, data in found.items()}


def read_sentences(
    document: str, path: str, data: bytes
) -> Iterator[tuple[list[str], list[Instance]]]:
    """Yield each sentence's tokens and its tagged words, whose keys may be of an older WordNet."""
    text = decode(data, path)
    if "<context" not in text[:1000] or "</context>" not in text[-1000:]:
        raise InputError(path, "not a whole SemCor tag file: expected <context> to </context>")
    tokens: list[str] = []
    instances: list[Instance] = []
    sentence = 0
    for number, line in numbered_lines(text):
        line = line.strip()
        if token := _TOKEN.fullmatch(line):
            if senses := _SENSES.search(token[2]):
                if not (lemma := _LEMMA.search(token[2])):
                    raise InputError(path, "a word has a lexsn but no lemma", number)
                keys = [without_marker(f"{lemma[1]}%{sense}") for sense in senses[1].split(";")]
                id_ = f"{document}.s{sentence:03}.t{len(tokens):03}"
                pos = KEY_POS.get(senses[1][0])
                instances.append(Instance(len(tokens), id_, lemma[1], pos, keys, number))
            tokens.append(token[3])
        elif line == "</s>":
            yield tokens, instances
            tokens, instances, sentence = [], [], sentence + 1
        elif "<wf" in line or "<punc" in line:
            raise InputError(path, "expected one whole <wf> or <punc> on the line", number)
    if tokens:
        raise InputError(path, "the last sentence has no </s>")
