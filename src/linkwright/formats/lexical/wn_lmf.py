"""WN-LMF, the Global WordNet Association's XML for wordnets (versions 1.0 to 1.4)."""

import re
from collections import Counter
from collections.abc import Iterator
from html.entities import html5
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from linkwright.core.entities import Entities, Origin
from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.formats.io.xml_stream import Element, required, stream_elements
from linkwright.formats.lexical.parts_of_speech import coarse_pos
from linkwright.formats.lexical.wordnet_tables import (
    WordnetTables,
    lemma_key,
    whole_number,
    without_marker,
)

_KEY = re.compile(r"\S+%[1-5]:\d\d:\d\d:\S*")
# Open English WordNet spells `it's%1:02:00::` as `oewn-it-ap-s__1.02.00..`.
_KEY_IN_ID = re.compile(r"(.+)__([1-5])\.(\d\d)\.(\d\d)\.(.*)\.(\d\d)?")
_ESCAPES = {"ap": "'", "ex": "!", "cm": ",", "cn": ":", "pl": "+", "sl": "/", "sp": "_"}
_ESCAPED_NAMES = "apos colon excl num dollar percnt amp lpar rpar ast plus comma sol"
_ESCAPES |= {name: html5[f"{name};"] for name in _ESCAPED_NAMES.split()} | {"": "-"}
_ESCAPE = re.compile(f"-({'|'.join(_ESCAPES)})-")

_Relations = list[tuple[str, str]]


class _Sense(NamedTuple):
    id: str
    key: str
    entry_id: str
    lemma: str
    pos: str
    rank: int
    tags: int
    synset: str
    definition: str | None
    examples: list[str]
    relations: _Relations
    line: int | None


class _Synset(NamedTuple):
    members: list[str]
    definition: str | None
    examples: list[str]
    lexname: str | None
    relations: _Relations


def read_lmf(path: PathLike, lexicon: str | None = None) -> WordnetTables:
    """Read the senses of one lexicon, by its id, or of all.

    A sense goes by its sense key where the file gives one, and otherwise by its id. Relations
    that lead out of the file are not followed.
    """
    senses, synsets, forms = _parse(path, lexicon)
    members: dict[str, list[_Sense]] = {}
    for sense in senses:
        members.setdefault(sense.synset, []).append(sense)
    if outside := [sense for sense in senses if sense.synset not in synsets]:
        cause = f"the synset {outside[0].synset!r} is not in the file, so it has no definition"
        warn(f"{path}, line {outside[0].line}: {cause} (such senses: {len(outside):,})")
    absent = _Synset([], None, [], None, [])
    used = {id_: synsets.get(id_, absent) for id_ in members}
    rows = {id_: row for row, id_ in enumerate(used)}
    numbers: Counter[tuple[str, str]] = Counter()
    listed = {}
    for sense in sorted(senses, key=lambda sense: sense.rank):
        if sense.key not in listed:
            entry = lemma_key(sense.lemma)
            numbers[entry, sense.pos] += 1
            place = numbers[entry, sense.pos], sense.tags, rows[sense.synset]
            listed[sense.key] = (sense.key, entry, sense.lemma, sense.pos, *place)
    return WordnetTables.of(
        list(listed.values()),
        [_synset_row(id_, synset, members[id_]) for id_, synset in used.items()],
        list(_relations(senses, used, rows)),
        forms,
    )


def read_senses(path: PathLike) -> Entities:
    """List every sense, with the labels and properties that `WnEntitySource` gives it."""
    tables = read_lmf(path)
    synsets = tables.synsets.rename({"id": "synset"})[tables.senses["synset"]]
    rows = tables.senses.drop("synset").hstack(synsets)
    labels = pl.concat_list("lemma", "lemmas").list.unique(maintain_order=True)
    counts = pl.col("number", "count").cast(pl.String)
    return Entities(
        rows.select(id="key", labels=labels, description="definition"),
        rows.select("pos", "synset", counts, "examples", "gloss", "lexname").rename(
            {"number": "sense_number"}
        ),
        origin=Origin(Path(path).name, kind="senses"),
    )


def _parse(
    path: PathLike, wanted: str | None
) -> tuple[list[_Sense], dict[str, _Synset], list[tuple[str, str, str]]]:
    senses: dict[str, _Sense] = {}
    synsets, forms = {}, []
    lexicons: dict[str, None] = {}
    owners: dict[str, str] = {}
    external: list[int | None] = []
    for element in stream_elements(path, "LexicalEntry", "ExternalLexicalEntry", "Synset"):
        if element.tag == "Synset":  # lexicons may share them
            synsets[required(element, "id", path)] = _synset(element)
            continue
        parent = next(element.iterancestors(), element)
        lexicons[lexicon := parent.get("id", "")] = None
        if wanted not in (None, lexicon, f"{lexicon}:{parent.get('version')}"):
            continue
        if element.tag == "ExternalLexicalEntry":
            external += [sense.sourceline for sense in element.iterchildren("Sense")]
            continue
        for sense in _senses(element, lexicon, path):
            if sense.id in senses:
                raise InputError(path, f"the id {sense.id!r} occurs more than once", sense.line)
            # Two spellings of one word in one synset share a key; two synsets cannot.
            shared = owners.setdefault(sense.key, sense.synset) != sense.synset
            senses[sense.id] = sense._replace(key=sense.id) if shared else sense
            forms += [
                (lemma_key(required(form, "writtenForm", path)), lemma_key(sense.lemma), sense.pos)
                for form in element.iterchildren("Form")
            ]
    if not senses:
        if wanted is not None and lexicons:
            raise InputError(path, f"no senses in a lexicon {wanted!r}: try {', '.join(lexicons)}")
        raise InputError(path, "not a wordnet in WN-LMF: no <Sense> in any <LexicalEntry>")
    if external:
        cause = "this sense's lemma is in another file, so it is left out"
        warn(f"{path}, line {external[0]}: {cause} (such senses: {len(external):,})")
    return list(senses.values()), synsets, list(dict.fromkeys(forms))


def _senses(entry: Element, lexicon: str, path: PathLike) -> Iterator[_Sense]:
    if (lemma := entry.find("Lemma")) is None:
        raise InputError(path, "<LexicalEntry> has no <Lemma>", entry.sourceline)
    written = without_marker(required(lemma, "writtenForm", path))
    tag = lemma.get("partOfSpeech", "u")
    for position, sense in enumerate(entry.iterchildren("Sense")):
        id_ = required(sense, "id", path)
        try:
            rank = int(sense.get("n") or position)
            tags = whole_number(str(sum(map(whole_number, _texts(sense, "Count")))))
        except ValueError as error:
            cause = "a sense's n and its <Count> must be whole numbers, below two billion"
            raise InputError(path, cause, sense.sourceline) from error
        yield _Sense(
            id_,
            _sense_key(sense, id_.removeprefix(f"{lexicon}-")) or id_,
            entry.get("id", ""),
            written,
            coarse_pos(tag) or tag,
            rank,
            tags,
            required(sense, "synset", path),
            next(iter(_texts(sense, "Definition")), None),
            _texts(sense, "Example"),
            _targets(sense, "SenseRelation"),
            sense.sourceline,
        )


def _sense_key(sense: Element, local_id: str) -> str | None:
    if _KEY.fullmatch(given := _dublin_core(sense, "identifier") or ""):
        return without_marker(given)
    if not (parts := _KEY_IN_ID.fullmatch(local_id)):
        return None
    lemma, *place = (_ESCAPE.sub(lambda m: _ESCAPES[m[1]], part) for part in parts.groups(""))
    return f"{lemma}%{':'.join(place)}"


def _synset(element: Element) -> _Synset:
    definitions = _texts(element, "Definition") or _texts(element, "ILIDefinition")
    return _Synset(
        element.get("members", "").split(),
        next(iter(definitions), None),
        _texts(element, "Example"),
        element.get("lexfile") or _dublin_core(element, "subject"),
        _targets(element, "SynsetRelation"),
    )


def _synset_row(id_: str, synset: _Synset, senses: list[_Sense]) -> tuple[Any, ...]:
    # The schema lists members by their senses' ids, and Open English WordNet by their entries'.
    order = {member: place for place, member in enumerate(synset.members)}
    senses = sorted(senses, key=lambda s: order.get(s.id, order.get(s.entry_id, len(order))))
    definition = synset.definition or next((s.definition for s in senses if s.definition), None)
    examples = [*synset.examples, *(text for sense in senses for text in sense.examples)]
    examples = list(dict.fromkeys(re.sub(r'^"(.*)"$', r"\1", text) for text in examples))
    gloss = "; ".join(filter(None, [definition, *(f'"{text}"' for text in examples)]))
    keys = list(dict.fromkeys(sense.key for sense in senses))
    return id_, keys, [s.lemma for s in senses], definition, examples, gloss, synset.lexname


def _relations(
    senses: list[_Sense], synsets: dict[str, _Synset], rows: dict[str, int]
) -> Iterator[tuple[Any, ...]]:
    ends: dict[str, tuple[int, str | None]] = {id_: (row, None) for id_, row in rows.items()}
    ends |= {sense.id: (rows[sense.synset], sense.key) for sense in senses}
    stated = {id_: synset.relations for id_, synset in synsets.items()}
    stated |= {sense.id: sense.relations for sense in senses}
    for id_, relations in stated.items():
        yield from ((*ends[id_], name, *ends[to]) for name, to in relations if to in ends)


def _texts(element: Element, tag: str) -> list[str]:
    return [text for child in element.iterchildren(tag) if (text := (child.text or "").strip())]


def _targets(element: Element, tag: str) -> _Relations:
    return [(r.get("relType", "other"), r.get("target", "")) for r in element.iterchildren(tag)]


def _dublin_core(element: Element, name: str) -> str | None:
    # Its namespace changed between versions of the schema.
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), None)
