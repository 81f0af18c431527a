"""UFSAC, the XML of Vial, Lecouteux and Schwab's sense-annotated corpora (LREC 2018)."""

import re
from collections import Counter
from collections.abc import Callable

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.formats.io.xml_stream import Element, stream_elements
from linkwright.formats.lexical.parts_of_speech import coarse_pos
from linkwright.formats.lexical.tagged_text import Instance, TaggedText
from linkwright.formats.lexical.wordnet_tables import standard_key

KEY = "wn30_key"


def looks_like(head: str) -> bool:
    """Say whether text that starts so is UFSAC."""
    return head.lstrip().startswith("<") and bool(
        re.search(r"<word\s[^>]*\bsurface_form\s*=", head)
    )


def read_mentions(path: PathLike) -> Entities:
    """Read the tagged words. With none, read those with ids or else all the content words."""
    corpus = read_ufsac(path)
    if not corpus:
        corpus = _read(path, lambda word: word.get("id"))
    if not corpus:
        corpus = _read(path, lambda word: coarse_pos(word.get("pos")) or not word.get("pos"))
    if not corpus:
        raise InputError(path, "no <word> to disambiguate in any <sentence>")
    return corpus.mentions()


def read_ufsac(path: PathLike) -> TaggedText:
    """Read the words that have a WordNet 3.0 key, with all their keys."""
    unmapped: list[int | None] = []

    def is_tagged(word: Element) -> bool:
        if word.get(KEY, "").strip("; "):
            return True
        if any(str(name).endswith("_key") and value for name, value in word.items()):
            unmapped.append(word.sourceline)
        return False

    corpus = _read(path, is_tagged)
    if unmapped and corpus:
        cause = f"a sense of another WordNet but no {KEY}, so left out"
        warn(f"{path}, line {unmapped[0]}: {cause} (such words: {len(unmapped):,})")
    return corpus


def _read(path: PathLike, is_instance: Callable[[Element], object]) -> TaggedText:
    corpus = TaggedText(path)
    documents = 0
    # By id, so that two documents of one name still give their words different ids.
    sentences: Counter[str] = Counter()
    for sentence in stream_elements(path, "sentence", "document"):
        if sentence.tag == "document":
            documents += 1
            continue
        parent = next(sentence.iterancestors("document"), None)
        document = (None if parent is None else parent.get("id")) or str(documents)
        prefix = f"ufsac:{document}:{sentence.get('id') or sentences[document]}"
        sentences[document] += 1
        words = list(sentence.iter("word"))
        instances = [
            _instance(word, index, prefix, path)
            for index, word in enumerate(words)
            if is_instance(word)
        ]
        corpus.add(document, [word.get("surface_form", "") for word in words], instances)
    return corpus


def _instance(word: Element, index: int, prefix: str, path: PathLike) -> Instance:
    if not (lemma := word.get("lemma") or word.get("surface_form")):
        raise InputError(path, "<word> has no surface_form", word.sourceline)
    keys = [standard_key(key) for key in word.get(KEY, "").replace(";", " ").split()]
    id_ = word.get("id") or f"{prefix}:{index}"
    return Instance(index, id_, lemma, coarse_pos(word.get("pos")), keys, word.sourceline)
