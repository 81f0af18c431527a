"""For each parser: valid files, and how a job reads them."""

import io
import shutil
import tarfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import xlsxwriter

import linkwright as lw
from fuzzing import texts
from linkwright.formats import read_annotations, read_table, write_table
from linkwright.formats.completion.anyburl import read_rules, write_rules
from linkwright.formats.completion.facts import read_facts
from linkwright.formats.completion.interpretability import read_interpretability
from linkwright.formats.completion.labels import read_labels
from linkwright.formats.completion.path_files import read_paths
from linkwright.formats.lexical.semcor import read_sentences
from linkwright.formats.lexical.sense_links import read_sense_links
from linkwright.pipeline.registry import load_linker

_EXAMPLES = Path(__file__).parents[2] / "examples" / "data"


class Sample(NamedTuple):
    """`make` writes `entry`, with any files that go with it, and each reader takes its path."""

    entry: str
    make: Callable[[Path], object]
    readers: tuple[Callable[[Path], object], ...]


def _text(entry: str, content: str, *readers, beside: dict[str, str] | None = None) -> Sample:
    def make(path: Path) -> None:
        for name, text in {path.name: content, **(beside or {})}.items():
            (path.parent / name).parent.mkdir(exist_ok=True)
            (path.parent / name).write_bytes(text.encode())

    return Sample(entry, make, readers)


def _entities(path: Path, **options) -> object:
    found = lw.read_entities(path, **options)
    return found.origin.kind, list(found), found.graph and found.graph.edge_table().rows()


def _wordnet(path: Path) -> object:
    wordnet = lw.WnEntitySource(path)
    senses = [sense for lemma in list(wordnet.lemmas())[:3] for sense in wordnet.search(lemma)]
    return [(sense, wordnet.neighbours(sense.id)) for sense in senses]


def _semcor(path: Path) -> object:
    return list(read_sentences(path.name, str(path), path.read_bytes()))


def _table_as(path: Path) -> None:
    write_table(read_table(_EXAMPLES / "shop.csv").head(3), path)


def _add_table(path: Path) -> None:
    _table_as(Path(f"{path}#shop"))


def _dressed_workbook(path: Path) -> None:
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write(0, 0, "From the shop")
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 1, ["id", "name"])
        sheet.write(1, 1, 7, book.add_format({"num_format": "000"}))
        sheet.write_formula(1, 2, '="lamp"', None, "lamp")


def _rules_with_side_car(path: Path) -> None:
    path.write_text(texts.RULES)
    write_rules(path, *read_rules(path))


def _wordnet_files(path: Path, without: str = "") -> None:
    shutil.copytree(_EXAMPLES / "tiny-wordnet", path, ignore=shutil.ignore_patterns(without))


def _wordnet_archive(path: Path) -> None:
    with tarfile.open(path, "w") as archive:
        for file in sorted((_EXAMPLES / "tiny-wordnet").iterdir()):
            member = tarfile.TarInfo(file.name)
            member.size = file.stat().st_size
            archive.addfile(member, io.BytesIO(file.read_bytes()))


_NAMES = [lw.Entity(id=name, labels=[name], description="a thing") for name in ("lamp", "desk")]
_KNOWN = [("lamp", "lamp"), ("desk", "desk")]


def _index(path: Path) -> None:
    lw.AliasIndex.build(_NAMES, folder=path)


def _model(linker: str, path: Path, **options) -> None:
    getattr(lw, linker)(**options).fit(_NAMES, _NAMES, _KNOWN).save(path)


def _use_model(path: Path) -> object:
    return load_linker(path).link(_NAMES, _NAMES)


_LINKED = (_entities, lw.read_links, read_annotations)
_OPENEA = {"attr_triples_1": 'ann\tage\t"3"^^<int>\n<bob> <name> "B\\u00f6b"@de .\n'}
_DBP15K = {"ent_ids_1": "0\thttp://a/Ann\n1\thttp://a/Bob\n", "rel_ids_1": "5\tknows\n"}
_OPENKE = {"entity2id.txt": "2\nann\t0\nbob\t1\n", "relation2id.txt": "1\nknows\t0\n"}
_WORLD = {"../documents/w.json": texts.ZESHEL_TEXTS}

SAMPLES = {
    "csv": _text("a.csv", texts.TABLE, _entities),
    "tsv": _text("a.tsv", texts.TABLE.replace(",", "\t"), _entities),
    "jsonl": _text("a.jsonl", texts.ROWS, _entities),
    "json-columns": _text("a.json", texts.COLUMNS, _entities),
    "json-split": _text("a.json", texts.SPLIT, _entities, lw.read_links),
    "xlsx": Sample("a.xlsx", _table_as, (read_table,)),
    "sheet": Sample("a.xlsx", _dressed_workbook, (read_table, _add_table)),
    "sqlite": Sample("a.sqlite", _add_table, (read_table, _add_table)),
    "two-headers": _text("a.csv", texts.TWO_HEADERS, _entities),
    "judged": _text("a.csv", texts.JUDGED, lw.read_links),
    "trec-run": _text("run", texts.TREC_RUN, lw.read_links),
    "trec-qrels": _text("qrels", texts.TREC_QRELS, lw.read_links),
    "sssom-json": _text("a.json", texts.SSSOM_JSON, lw.read_links),
    "obo-graphs": _text("a.json", texts.OBO_GRAPHS, _entities),
    "conll-u": _text("a.conllu", texts.CONLLU, read_annotations),
    "parquet": Sample("a.parquet", _table_as, (read_table,)),
    "alias-rows": _text("a.csv", texts.ALIASES, _entities),
    "span-table": _text("a.csv", texts.SPANS, _entities, lw.read_links),
    "prose": _text("a.txt", texts.PROSE, _entities, partial(_entities, as_text=True)),
    "links": _text("a.csv", texts.LINKS, lw.read_links, read_sense_links),
    "sssom": _text("a.sssom.tsv", texts.SSSOM, lw.read_links),
    "alignment": _text("a.rdf", texts.ALIGNMENT, lw.read_links),
    "same-as": _text("a.nt", texts.SAME_AS, lw.read_links),
    "owl": _text("a.ttl", texts.OWL, _entities),
    "obo": _text("a.obo", texts.OBO, _entities),
    "triples": _text("a.tsv", texts.TRIPLES, _entities, read_facts),
    "openea": _text("rel_triples_1", texts.TRIPLES, _entities, beside=_OPENEA),
    "dbp15k": _text("triples_1", "0\t5\t1\n", _entities, beside=_DBP15K),
    "openke": _text("train2id.txt", "1\n0 1 0\n", read_facts, beside=_OPENKE),
    "labels": _text("a.json", '{"a": "Ann", "b": {"label": "Bob"}}', read_labels),
    "medic": _text("a.txt", texts.MEDIC, _entities),
    "pubtator": _text("a.txt", texts.PUBTATOR, *_LINKED),
    "bioc": _text("a.xml", texts.BIOC, *_LINKED),
    "bioc-json": _text("a.json", texts.BIOC_JSON, *_LINKED),
    "nif": _text("a.ttl", texts.NIF, *_LINKED),
    "elevant": _text("a.jsonl", texts.ELEVANT, *_LINKED),
    "aida": _text("a.tsv", texts.AIDA, *_LINKED),
    "zeshel": _text("mentions/a.json", texts.ZESHEL, *_LINKED, beside=_WORLD),
    "blink": _text("a.jsonl", texts.BLINK, *_LINKED),
    "gsc": _text("a.tsv", texts.GSC, *_LINKED),
    "conll": _text("a.conll", texts.CONLL, read_annotations),
    "gliner": _text("a.json", texts.GLINER, read_annotations),
    "dygie": _text("a.jsonl", texts.DYGIE, read_annotations),
    "spert": _text("a.json", texts.SPERT, read_annotations),
    "raganato": _text("a.xml", texts.RAGANATO, _entities),
    "ufsac": _text("a.xml", texts.UFSAC, _entities),
    "semcor": _text("br-a01", texts.SEMCOR, _semcor),
    "wn-lmf": _text("a.xml", texts.LMF, _entities, _wordnet),
    "wordnet": Sample("wordnet", _wordnet_files, (_wordnet,)),
    "wordnet-no-keys": Sample("wordnet", partial(_wordnet_files, without="*.sense"), (_wordnet,)),
    "wordnet-archive": Sample("wordnet.tar", _wordnet_archive, (_wordnet,)),
    "mwsa": _text("a.tsv", texts.MWSA, _entities, read_sense_links),
    "ontolex": _text("a.ttl", texts.ONTOLEX, _entities),
    "keys": _text("a.key.txt", texts.KEYS, lw.read_links),
    "anyburl": _text("rules", texts.RULES, read_rules),
    "anyburl-side-car": Sample("rules", _rules_with_side_car, (read_rules,)),
    "paths": _text("a.jsonl", texts.PATHS, read_paths),
    "interpretability": _text("a.txt", texts.INTERPRETABILITY, read_interpretability),
    "index": Sample("stored", _index, (lambda path: lw.AliasIndex.open(path).search("lamp"),)),
    "table-model": Sample("stored", partial(_model, "FeatureClassifierLinker"), (_use_model,)),
    "mention-model": Sample(
        "stored", partial(_model, "MentionLinker", encoder=None), (_use_model,)
    ),
    "sense-model": Sample(
        "stored", partial(_model, "SenseAlignmentLinker", encoder=None), (_use_model,)
    ),
}
