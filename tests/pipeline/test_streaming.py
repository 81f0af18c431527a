"""Streamed jobs against the same jobs run whole. Sizes are lowered so that tiny inputs stream."""

import gzip
import logging
import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import linkwright
from linkwright.core import sections
from linkwright.formats import batches, read_table, write_links, write_table
from linkwright.formats.annotated import prose
from linkwright.formats.tables import parts as table_parts
from linkwright.linkers.mentions import MentionLinker
from linkwright.linkers.tables import linker as tables
from linkwright.pipeline import driver, survey
from linkwright.pipeline.options import Options
from linkwright.pipeline.plans import Plan, sample_of
from linkwright.pipeline.text_plan import TextPlan

NAMES = ["breast cancer", "ovarian cancer", "Wilson disease", "cystic fibrosis", "deafness"]
WORDS = ["the", "mouse", "ran", "to", "a", "bank", "and", "we", "catch", "point", "out", "able"]


def link_to(output, source, target, join=False, keep_unmatched=False, **options):
    driver.write(
        Options(source, target, **options), output, join=join, keep_unmatched=keep_unmatched
    )


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "linkwright")
    for owner, name, value in [
        (survey, "_LARGE_BYTES", 0),
        (survey, "_LARGE_TABLE_BYTES", 0),
        (batches, "_TEXT_PER_PART", 900),
        (prose, "_PIECE_BYTES", 101),
        (sections, "LONGEST_WHOLE", 400),
        (table_parts, "_PART_BYTES", 2_000),
        (table_parts, "_PART_ROWS", 13),
        (TextPlan, "batch_size", 8),
        (Plan, "batch_size", 30),
    ]:
        monkeypatch.setattr(owner, name, value)


@pytest.fixture
def concepts(tmp_path):
    write_table(pl.DataFrame({"id": list("ABCDE"), "name": NAMES}), tmp_path / "kb.csv")
    return tmp_path / "kb.csv"


@pytest.fixture
def both(tmp_path, caplog):
    """Link streamed and whole, check that the files agree, and return their table."""

    def run(source, target, output="links.tsv", streams=True, columns=(), **options):
        columns = dict.fromkeys(columns, True)
        link_to(tmp_path / output, source, target, **columns, **options)
        assert ("in batches" in caplog.text) == streams
        said = caplog.messages[-1]
        write_links(linkwright.link(source, target, **options), tmp_path / f"_{output}", **columns)
        assert caplog.messages[-1] == said
        streamed, whole = (
            read_table(tmp_path / name).cast(dict.fromkeys(["score", "probability"], pl.Float64))
            for name in (output, f"_{output}")
        )
        assert_frame_equal(streamed, whole, abs_tol=1e-4)
        return streamed

    return run


def note(seed, sentences=2):
    names = random.Random(seed).choices(NAMES, k=sentences)
    return " ".join(f'Café {seed} saw "{name}", twice.\n\n' for name in names)


def mention_rows():
    return [
        {"doc": f"d{seed}", "text": text, "start": text.index(name), "end": text.index(name) + 8}
        for seed in range(14)
        for text in [note(seed, 3)]
        for name in NAMES
        if name in text
    ]


def test_a_folder_with_a_long_file(tmp_path, concepts, both):
    (folder := tmp_path / "notes").mkdir()
    texts = {"a.txt": "Nothing is named here. " * 50, "b.txt": note(1), "c.txt": note(2, 40)}
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8-sig")
    links = both(folder, concepts, "links.parquet", encoder="none")
    assert links.height == 42
    for id_, document, start, end, mention in links.select(
        "source_id", "document", "start", "end", "mention"
    ).rows():
        assert texts[document][int(start) : int(end)] == mention
        assert id_ == f"{document}:{start}-{end}"
    whole = linkwright.link(folder, concepts, encoder="none")
    assert whole.source[-1].context[0] == texts["c.txt"]
    assert whole.explain(whole.source.ids[-1]).evidence


@pytest.mark.parametrize(
    ("name", "output", "dropped"),
    [("m.csv", "l.csv.gz", []), ("m.jsonl.gz", "l.jsonl", ["doc"]), ("m.parquet", "l.tsv", [])],
)
def test_tables_of_mentions(tmp_path, concepts, both, name, output, dropped):
    rows = pl.DataFrame(mention_rows()).drop(dropped)
    write_table(rows, tmp_path / name)
    links = both(
        tmp_path / name, concepts, output, columns=["join", "keep_unmatched"], encoder="none"
    )
    assert links.height == rows.height


def test_one_to_one_is_decided_over_all_batches(tmp_path, concepts, both):
    write_table(pl.DataFrame(mention_rows()), tmp_path / "m.csv")
    options = {"encoder": "none", "match": "one-to-one", "min_probability": 0}
    links = both(tmp_path / "m.csv", concepts, **options)
    assert sorted(links["target_id"]) == list("ABCDE")


@pytest.mark.parametrize("method", ["first-sense", "sense"])
def test_senses(tmp_path, tiny_wordnet, both, monkeypatch, method):
    monkeypatch.setattr(TextPlan, "batch_size", 20)
    chance = random.Random(0)
    text = "\n\n".join(" ".join(chance.choices(WORDS, k=12)) + "." for _ in range(16))
    (tmp_path / "long.txt").write_text(text)
    assert both(tmp_path / "long.txt", tiny_wordnet, method=method, match="ranked").height > 50


def test_large_tables(tmp_path, both, monkeypatch):
    monkeypatch.setattr(tables, "LARGE_ROWS", 0)
    chance = random.Random(0)
    names = ["".join(chance.choices("abcdefghij ", k=30)).strip() for _ in range(90)]
    write_table(pl.DataFrame({"name": [name[1:] for name in names]}), tmp_path / "a.csv")
    write_table(pl.DataFrame({"name": names[:70]}), tmp_path / "b.csv")
    links = both(tmp_path / "a.csv", tmp_path / "b.csv", columns=["join", "keep_unmatched"])
    assert (links["source_id"] == links["target_id"]).sum() > 65


def test_scattered_documents_are_read_whole(tmp_path, concepts, both, caplog):
    rows = mention_rows()
    write_table(pl.DataFrame(rows[::2] + rows[1::2]), tmp_path / "m.csv")
    link_to(tmp_path / "out.tsv", tmp_path / "m.csv", concepts, encoder="none")
    assert "read whole, since a document's rows are apart" in caplog.text
    assert read_table(tmp_path / "out.tsv")["source_id"].to_list() == [
        link.source_id for link in linkwright.link(tmp_path / "m.csv", concepts, encoder="none")
    ]


@pytest.mark.parametrize(
    ("last", "error"),
    [("x7,again", "line 402: duplicate id 'x7'"), ("y,a,b", "line 402: expected 2 fields")],
)
def test_a_late_fault_is_found_first_and_on_its_line(tmp_path, concepts, cli, last, error):
    lines = ["id,name", *(f"x{number},name {number}" for number in range(400)), last]
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    done = cli("link", tmp_path / "a.csv.gz", concepts, "--source-id", "id")
    assert (done.code, done.out) == (1, "")
    assert error in done.err


def test_links_come_out_before_a_failure_but_a_file_stays_whole(tmp_path, concepts, capsys):
    def recogniser(text):
        if "fatal" in text:
            raise linkwright.LinkwrightError("broken")
        return [(text.index('"') + 1, text.index('",'))]

    (tmp_path / "t.txt").write_text(note(0, 40) + "fatal", encoding="utf-8")
    (tmp_path / "old.csv").write_text("old")
    method = MentionLinker(encoder=None, recogniser=recogniser)
    for output in None, tmp_path / "old.csv", tmp_path / "new.parquet":
        with pytest.raises(linkwright.LinkwrightError, match="broken"):
            link_to(output, tmp_path / "t.txt", concepts, method=method)
    assert capsys.readouterr().out.count("t.txt:") > 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kb.csv", "old.csv", "t.txt"]
    assert (tmp_path / "old.csv").read_text() == "old"


@pytest.mark.parametrize("text", [note(3, 60), "x" * 1_500, ""])
def test_sections_add_up_however_the_text_arrives(text):
    whole = list(sections.cut("d", [text]))
    assert whole == list(sections.cut("d", text))
    assert "".join(part for _, _, part in whole) == text
    assert all(text.startswith(part, at) and len(part) <= 400 for _, at, part in whole)


def test_the_sample_owes_nothing_to_order():
    source = linkwright.read_entities([{"id": f"r{n}", "name": f"n{n % 40}"} for n in range(99)])
    assert sample_of(source, 20).ids == sample_of(source[::-1], 20).ids


def test_a_long_document_keeps_the_chance_of_unlisted_candidates(tiny_wordnet, tmp_path):
    (text := tmp_path / "story.txt").write_text("The mouse ran to the bank.\n\n" * 30)
    few, all_ = (linkwright.link(text, tiny_wordnet, top_k=k) for k in (1, None))
    assert len(few.candidates) < len(all_.candidates)
    assert few.expected_errors() == pytest.approx(all_.expected_errors())
