import json

import pytest

from linkwright import link
from linkwright.blocking.headwords import SameHeadword
from linkwright.core.errors import InputError, LinkwrightWarning, MissingExtraError
from linkwright.encoders import DEFAULT_ENCODER, TextEncoder
from linkwright.eval.links.sense_alignment import evaluate_alignment
from linkwright.formats import write_links
from linkwright.formats.lexical.sense_links import read_sense_links
from linkwright.linkers.sense_alignment import encoders
from linkwright.linkers.sense_alignment.linker import SenseAlignmentLinker


def senses(*rows):
    return [dict(zip(("id", "lemma", "pos", "definition"), row, strict=True)) for row in rows]


LEFT = senses(
    ("a", "bank", "noun", "an institution that keeps and lends money"),
    ("b", "bank", "noun", "sloping land beside a river"),
    ("c", "bank", "noun", "sloping land beside a lake"),
    ("d", "bank", "verb", "to put money in an institution"),
)
RIGHT = senses(
    ("x", "Bank", "n", "a business that keeps and lends money"),
    ("y", "Bank", "n", "the sloping land beside a river or a lake"),
    ("z", "Bank", "n", "row of switches"),
)
LINKS = [("a", "x"), ("b", "y"), ("c", "y")]


class Letters:
    def encode(self, texts):
        return [[text.count(letter) for letter in "abcdeiklmnorsvy"] for text in texts]


@pytest.fixture
def linker(monkeypatch):
    monkeypatch.delattr(TextEncoder, "encode")  # so nothing can be downloaded
    return SenseAlignmentLinker(encoder="none")


def test_several_senses_link_to_one_in_any_row_order(linker):
    links = link(LEFT, RIGHT, encoder="none")
    assert links.pairs() == LINKS
    assert linker.link(LEFT[::-1], RIGHT[::-1]).to_frame().reverse().equals(links.to_frame())


def test_case_counts_only_where_both_have_both():
    left = senses(("a", "Turkey", "n", "a land"), ("b", "turkey", "n", "a bird"))
    right = senses(("x", "Turkey", None, "a land"), ("y", "turkey", "noun", "a bird"))
    blocker = SameHeadword()
    assert [s.id + t.id for s, t in blocker.candidate_pairs(left, right)] == ["ax", "by"]
    assert [s.id + t.id for s, t in blocker.candidate_pairs(left, right[1:])] == ["ay", "by"]


@pytest.mark.parametrize("name", ["links.tsv", "links.sssom.tsv", "links.ttl"])
def test_known_relations_are_kept_and_written(linker, tmp_path, name):
    known = [("a", "x", "none"), ("b", "y", "broader"), ("c", "z", "related")]
    write_links(linker.link(LEFT, RIGHT, known=known), tmp_path / name)
    written = read_sense_links(tmp_path / name, "abcd", "xyz")
    rows = set(written.select("source_id", "target_id", "relation").rows())
    assert set(known[1:]) <= rows
    assert ("a", "x") not in {row[:2] for row in rows}
    assert linker.link(LEFT, RIGHT).pairs() == LINKS  # learnt for that call only


def test_headwords_without_known_links_are_not_taken_for_unlinked(linker):
    def copies(rows):
        return [r | {"id": f"{r['id']}{n}", "lemma": f"w{n}"} for n in range(40) for r in rows]

    known = [(f"{s}{n}", f"{t}{n}", "related") for n in range(8) for s, t in LINKS]
    found = linker.link(copies(LEFT), copies(RIGHT), known=known).to_frame()
    assert found["relation"].to_list() == ["related"] * 120


def test_a_score_is_the_sum_of_its_parts():
    linker = SenseAlignmentLinker(encoder=Letters())
    links = link(LEFT, RIGHT, method=linker, match="ranked")
    for found in links:
        why = links.explain(found.source_id, found.target_id)
        assert "meaning" in {piece.name for piece in why.evidence}
        total = why.base + sum(piece.amount for piece in why.evidence) + why.rivals
        assert total == pytest.approx(found.score, abs=1e-4)


def test_a_saved_model_gives_the_same_links(linker, tmp_path):
    linker.fit(LEFT, RIGHT, LINKS[:2]).save(tmp_path)
    assert link(LEFT, RIGHT, model=tmp_path) == linker.link(LEFT, RIGHT)
    assert linker.link(LEFT, RIGHT) != link(LEFT, RIGHT, encoder="none")
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"weights": {}}))
    with pytest.raises(InputError, match="damaged"):
        SenseAlignmentLinker.load(tmp_path)


def test_an_encoder_that_needs_torch_gives_way_to_wording(monkeypatch):
    def refuse(*_):
        raise MissingExtraError("this needs transformers")

    monkeypatch.setattr(TextEncoder, "encode", refuse)
    with pytest.warns(LinkwrightWarning, match="only the wording"):
        assert link(LEFT, RIGHT).pairs() == LINKS


@pytest.fixture
def asked(monkeypatch):
    """Stand in for every model, and note the texts that each is given."""
    texts_of = {}

    def encode(self, texts):
        texts_of.setdefault(self.name, set()).update(texts)
        return [row[:: 1 if self.name == DEFAULT_ENCODER else 2] for row in Letters().encode(texts)]

    monkeypatch.setattr(TextEncoder, "encode", encode)
    return texts_of


def test_learning_adds_the_larger_encoder_and_a_saved_model_keeps_it(asked, tmp_path):
    fitted = SenseAlignmentLinker().fit(LEFT, RIGHT, LINKS)
    assert asked[encoders.LARGER_ENCODER] == {row["definition"] for row in LEFT[:3] + RIGHT}
    fitted.save(tmp_path)
    assert SenseAlignmentLinker.load(tmp_path).link(LEFT, RIGHT) == fitted.link(LEFT, RIGHT)
    small = SenseAlignmentLinker(encoder=DEFAULT_ENCODER).fit(LEFT, RIGHT, LINKS)
    assert small.link(LEFT, RIGHT) != fitted.link(LEFT, RIGHT)


def test_other_jobs_go_without_the_larger_encoder(asked, monkeypatch):
    link(LEFT, RIGHT)
    link(LEFT, RIGHT, known=LINKS, encoder=DEFAULT_ENCODER)
    german = [row | {"definition": "Böschung"} for row in RIGHT]
    link(german, german, known=[("x", "x")], task="wsa")
    monkeypatch.setattr(encoders, "_MOST_SENSES", 5)
    link(LEFT, RIGHT, known=LINKS)
    assert set(asked) == {DEFAULT_ENCODER, encoders.MULTILINGUAL_ENCODER}


def test_a_larger_encoder_that_needs_torch_is_left_out(monkeypatch, tmp_path):
    def encode(self, texts):
        if self.name != DEFAULT_ENCODER:
            raise MissingExtraError("this needs transformers")
        return Letters().encode(texts)

    monkeypatch.setattr(TextEncoder, "encode", encode)
    with pytest.warns(LinkwrightWarning, match="larger encoder is left out"):
        SenseAlignmentLinker().fit(LEFT, RIGHT, LINKS).save(tmp_path)
    small = SenseAlignmentLinker(encoder=DEFAULT_ENCODER).fit(LEFT, RIGHT, LINKS)
    assert SenseAlignmentLinker.load(tmp_path).link(LEFT, RIGHT) == small.link(LEFT, RIGHT)


def test_inputs_with_nothing_to_compare(linker):
    with pytest.raises(InputError, match="no definitions"):
        linker.link([{"id": "a", "lemma": "bank"}], RIGHT)
    with pytest.warns(LinkwrightWarning, match="no headword in common"):
        assert not linker.link(senses(("a", "cape", "n", "a cloak")), RIGHT)
    blank = senses(("a", "bank", "n", "..."), ("b", "bank", "n", None))
    assert len(SenseAlignmentLinker(encoder=Letters()).link(blank, blank).candidates) == 4


def test_wording_alone_beats_the_published_feature_based_system(linker, shared):
    test = shared / "wsa/mwsa-2020/reference_data/english_nuig.tsv"
    links = linker.link(test, test, known=shared / "wsa/mwsa-2020/train/english_nuig.tsv.xz")
    assert len(links.candidates) == 544
    assert evaluate_alignment(links, test).metrics["f1"] > 0.57
