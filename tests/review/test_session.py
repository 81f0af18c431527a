import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import linkwright
from linkwright.core.errors import InputError, LinkwrightError, LinkwrightWarning
from linkwright.review import Review


@pytest.fixture
def sides(root):
    folder = root / "examples/data"
    return [pl.read_csv(folder / name, infer_schema=False) for name in ("shop.csv", "supplier.csv")]


@pytest.fixture
def start(tmp_path):
    opened = []

    def start(*sides, **options):
        opened.append(Review(*sides, tmp_path / "review.db", **options))
        return opened[-1]

    yield start
    for review in opened:
        review.close()


@pytest.fixture
def review(start, sides):
    return start(*sides)


def targets(review, source):
    return [target for owner, target in review.links().pairs() if owner == source]


def reviewed(review):
    frame = review.links().to_frame(labels=True).filter("reviewed")
    return set(frame.select("source_label", "target_label").rows())


def test_the_queue_starts_with_the_doubtful_link(start):
    names = ["alder creek mill", "birch hollow farm", "cedar point marina", "dunmore glass works"]
    ours = [{"id": f"s{n}", "name": name} for n, name in enumerate(names)]
    theirs = [{"id": f"t{n}", "name": name} for n, name in enumerate(names)]
    theirs[2]["name"] = "cedar pt harbour"
    review = start(ours, theirs)
    assert review.queue(1) == ["s2"]
    review.accept("s2", "t2")
    assert sorted(review.queue()) == ["s0", "s1", "s3"]


def test_an_item_marks_differences_and_gives_evidence(review):
    item = json.loads(json.dumps(review.item("S04"), allow_nan=False))
    best = item["candidates"][0]
    name = best["fields"][0]
    assert (best["id"], best["linked"], item["decision"]) == ("7002", True, None)
    assert [name["value"][start:end] for start, end in name["differences"]] == ["four"]
    assert best["probability"] > 0.5
    assert "name" in [piece["name"] for piece in best["evidence"]]


def test_decisions_stand_through_relinking_and_a_restart(review, start, sides):
    review.accept("S01", "7019")
    review.reject("S03", targets(review, "S03")[0])
    review.no_match("S04")
    review.relink()
    review.accept("S05", "7011")
    again = start(*sides)  # the first was never closed, as after a kill
    assert [targets(again, s) for s in ("S01", "S03", "S04")] == [["7019"], [], []]
    assert again.queue(99) == review.queue(99)
    assert again.links() == review.links()
    assert again.progress() == review.progress()
    loose = again.links().rematch(min_probability=0).pairs()
    assert [pair for pair in loose if pair[0] in ("S01", "S04", "S05")] == [
        ("S01", "7019"),
        ("S05", "7011"),
    ]


def test_undo_unlearns(review, start, sides):
    before = list(review.links())
    review.no_match("S04")
    review.relink()
    review.accept("S01", "7019")
    assert [review.undo(), review.undo(), review.undo()] == ["S01", "S04", None]
    assert list(review.links()) == before == list(start(*sides).links())


def test_a_later_decision_wins_and_several_links_can_stand(review):
    review.accept("S01", "7005")
    review.accept("S01", "7019")
    assert targets(review, "S01") == ["7019"]
    review.accept("S01", "7005", also=True)
    review.relink()
    assert sorted(targets(review, "S01")) == ["7005", "7019"]
    assert "S01" not in review.queue(99)


def test_a_decision_wins_over_a_known_link(start, sides):
    review = start(*sides, known=[("S01", "7005"), ("S04", "7002")])
    assert "S01" not in review.queue(99)
    review.reject("S01", "7005")
    review.relink()
    assert "7005" not in targets(review, "S01")
    assert review.links().explain("S04").status == "known"


@pytest.mark.parametrize("counter", [False, True])
def test_decisions_follow_rows_whose_numbers_change(start, sides, counter):
    def numbered(frame):
        return frame.with_row_index("id", 1) if counter else frame

    shop, supplier = sides[0].select(name="product"), sides[1].select(name="title")
    review = start(numbered(shop), numbered(supplier))
    review.accept("1", "4")
    review.accept("2", "7")
    new = pl.DataFrame({"name": ["Something new"]})
    again = start(*(numbered(pl.concat([new, side.reverse()])) for side in (shop, supplier)))
    assert len(reviewed(again)) == 2
    assert reviewed(again) == reviewed(review)


def test_a_decision_waits_for_its_row_to_return(review, start, sides):
    review.accept("S01", "7019")
    with pytest.warns(LinkwrightWarning, match="1 of 1 decisions"):
        assert start(sides[0][1:], sides[1]).progress()["set_aside"] == 1
    assert targets(start(*sides), "S01") == ["7019"]


def test_other_inputs_and_other_files_are_refused(review, start, sides, tmp_path):
    with pytest.raises(InputError, match="review of other inputs"):
        start(*reversed(sides))
    with closing(sqlite3.connect(tmp_path / "review.db")) as database:
        database.execute("PRAGMA user_version = 9")
    with pytest.raises(InputError, match="format version 9"):
        start(*sides)
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    (tmp_path / "notes.txt").write_text("not a database at all")
    for name in "other.db", "notes.txt", "missing/folder.db":
        with pytest.raises(InputError, match=name):
            Review(*sides, tmp_path / name)


def test_unknown_ids_store_nothing(review):
    for source, target in ("S01", "nobody"), ("nobody", "7005"):
        with pytest.raises(LinkwrightError, match="'nobody' is not an id"):
            review.accept(source, target)
    assert review.undo() is None


def test_threads_lose_nothing(review, start, sides):
    waiting = review.queue(12)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(review.no_match, waiting))
    assert start(*sides).progress()["no_match"] == 12


@pytest.mark.parametrize("query", ["7018", "grinder burr", "conicle bur grindr"])
def test_search(review, query):
    assert review.search(query, 3)[0]["id"] == "7018"


def test_export_marks_what_was_reviewed(review, tmp_path):
    review.accept("S01", "7005")
    review.no_match("S04")
    review.export(tmp_path / "links.sssom.tsv", keep_unmatched=True)
    lines = (tmp_path / "links.sssom.tsv").read_text().splitlines()
    manual = [line.split("\t")[0] for line in lines if "semapv:ManualMappingCuration" in line]
    assert manual == ["source:S01", "source:S04"]
    review.export(tmp_path / "links.csv")
    table = pl.read_csv(tmp_path / "links.csv")
    assert table.filter("reviewed")["source_id"].to_list() == ["S01"]
    assert linkwright.read_links(tmp_path / "links.csv").height == len(review.links())


def test_an_audit_keeps_its_sample_and_waits_for_all_of_it(review, start, sides):
    assert review.audit() is None
    review.accept("S01", "7005")
    first, *rest = review.start_audit(5, seed=1)["remaining"]
    asked = {source: targets(review, source)[0] for source in [first, *rest]}
    assert "S01" not in asked
    review.accept("S02", asked[rest[0]])  # takes a sampled link's target away
    review.reject(first, asked[first])
    review.relink()
    review = start(*sides)
    assert (review.audit()["remaining"], review.audit()["precision"]) == (rest, None)
    for source in rest:
        assert review.item(source)["candidates"][0]["id"] == asked[source]
        review.accept(source, asked[source])
    audit = review.audit()
    assert (audit["precision"], audit["outdated"]) == (0.8, True)
    assert audit["interval"][0] < 0.8 < audit["interval"][1]


def test_words_keep_their_decisions_when_text_is_added(start, tiny_wordnet, tmp_path):
    path = tmp_path / "essay.txt"
    path.write_text("We sat on the bank.")
    review = start(path, tiny_wordnet, method="lesk")
    [word] = [s for s in review.queue() if review.item(s)["label"] == "bank"]
    other = review.search("mouse")[0]["id"]
    review.accept(word, other)
    path.write_text("A bank lends money. We sat on the bank.")
    again = start(path, tiny_wordnet, method="lesk")
    again.relink()
    [(word, target)] = again.links().to_frame().filter("reviewed")["source_id", "target_id"].rows()
    assert target == other
    assert again.item(word)["sentence"] == {"text": "We sat on the bank.", "start": 14, "end": 18}


def test_mentions_learn_a_name(start):
    text = "He had the sniffles. Later the sniffles came back, with a headache."
    mentions = [
        linkwright.Entity(id_, [text[first:last]], context=(text, first, last))
        for id_, first, last in [("m1", 11, 19), ("m2", 31, 39), ("m3", 58, 66)]
    ]
    concepts = [linkwright.Entity("c1", ["common cold"]), linkwright.Entity("c2", ["headache"])]
    review = start(mentions, concepts, task="el", encoder="none")
    assert targets(review, "m2") == []
    review.accept("m1", "c1")
    review.no_match("m3")
    review.relink()
    assert review.links().pairs() == [("m1", "c1"), ("m2", "c1")]


def test_one_decision_says_nothing_of_a_headwords_other_senses(start, root):
    senses = root / "examples/data/senses.csv"
    review = start(senses, senses, task="wsa", encoder="none")
    review.accept("bank.money", "bank.money")
    review.no_match("bank.tilt")
    before = review.links().explain("bank.river").probability
    review.relink()
    assert review.links().explain("bank.river").probability == pytest.approx(before, abs=0.1)


def test_a_source_stays_in_the_queue_until_it_is_settled(review):
    review.reject("S01", "7005")
    assert "S01" in review.queue(99)
    review.no_match("S01")
    assert "S01" not in review.queue(99)


def test_one_to_one_holds_against_accepted_and_known_links(start, sides):
    review = start(*sides, match="one-to-one", known=[("S04", "7002")])
    review.accept("S01", "7005")
    for target in "7005", "7002":
        with pytest.raises(LinkwrightError, match="one to one"):
            review.accept("S02", target)
    with pytest.raises(LinkwrightError, match="one to one"):
        review.accept("S01", "7019", also=True)
    review.accept("S02", "7002", move=True)
    review.relink()
    assert [source for source, target in review.links().pairs() if target == "7002"] == ["S02"]


def test_accepting_many_is_one_step_and_leaves_the_audit_its_sample(review, start, sides):
    before, sample = list(review.links()), review.start_audit(3)["remaining"]
    assert review.accept_above(0) == len(before) - 3
    again = start(*sides)
    assert (again.audit()["remaining"], again.progress()["undecided_links"]) == (sample, 3)
    again.undo()
    assert list(again.links()) == before == list(start(*sides).links())


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.json", "a.sssom.tsv"])
def test_rejections_are_exported_for_another_run(review, sides, tmp_path, name):
    review.export(tmp_path / name)
    review.reject("S01", "7005")
    review.no_match("S04")
    review.accept("S03", "7019")
    review.export(tmp_path / name)
    [beside] = tmp_path.glob("a.rejected.*")
    denied = [("S01", "7005"), ("S03", "7014"), ("S04", None)]
    assert linkwright.read_links(beside).select("source_id", "target_id").rows() == denied
    assert not {"S01", "S03", "S04"} & dict(linkwright.link(*sides, rejected=beside).pairs()).keys()
    if "sssom" in name:
        rows = linkwright.read_links(tmp_path / name, relations=["exact", "negated"])
        no_links = rows.filter((pl.col("relation") == "negated") | pl.col("target_id").is_null())
        assert no_links.select("source_id", "target_id").rows() == denied


def test_a_review_of_the_first_release_is_closed_to_others_and_keeps_its_steps(root, tmp_path):
    folder = shutil.copytree(root / "tests/released/0.1/data", tmp_path / "data")
    path = Path(shutil.copy(root / "tests/released/0.1/review.sqlite", tmp_path))
    path.chmod(0o644)
    with closing(sqlite3.connect(path)) as database:
        [(stored,)] = database.execute("SELECT count(*) FROM decisions")
    with Review(folder / "shop-no-ids.csv", folder / "stock.csv", path) as review:
        review.no_match(review.queue(1)[0])
        review.undo()
        assert review.progress()["decisions"] == stored
    assert path.stat().st_mode & 0o777 == 0o600


def test_pairs_that_the_known_links_deny_stay_rejected_after_relinking(start, sides):
    labels = pl.DataFrame({"source_id": ["S01", "S04"], "target_id": ["7005", "7002"]})
    review = start(*sides, known=labels.with_columns(match=pl.Series(["no", "yes"])))
    review.no_match("S03")
    review.relink()
    assert "7005" not in targets(review, "S01")
