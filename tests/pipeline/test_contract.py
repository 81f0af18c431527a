"""What every method promises. One that cannot meet a clause says so in its row of the registry."""

import inspect
import random
from dataclasses import dataclass, field, fields
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import linkwright
from linkwright import BaseLinker, read_links
from linkwright.linkers.llm import LlmRerankerLinker
from linkwright.linkers.tables import linker as tables
from linkwright.pipeline import driver, survey
from linkwright.pipeline.choice import choose
from linkwright.pipeline.options import Options
from linkwright.pipeline.plans import Plan
from linkwright.pipeline.registry import METHODS
from linkwright.pipeline.text_plan import TextPlan

CLAUSES = {"order and ids", "known and rejected", "top_k", "empty side", "batches", "command"}
TOWNS = ["Arden", "Belmor", "Corvale", "Dunwick", "Elstow", "Farley", "Glenrock", "Hartby"]
THINGS = [f"{town} {kind}" for town in TOWNS for kind in ("river bank", "water mill")]
SENSES = [
    ("bank", "sloping land beside a river or other water"),
    ("bank", "a firm that keeps and lends money"),
    ("bank", "a row of similar switches"),
    ("mouse", "a small rodent with a long tail"),
    ("mouse", "a device that moves a pointer on a screen"),
]
SENTENCES = [
    ("bank", "We sat on the bank of the river, by the water."),
    ("bank", "The bank lends money to any firm."),
    ("mouse", "The mouse has a long tail for a rodent."),
    ("mouse", "Click the mouse to move the pointer on the screen."),
]


def rows(names):
    return [{"name": name, "town": name.split()[0]} for name in names]


def spans(pairs):
    return [
        {"text": text, "start": text.index(word), "end": text.index(word) + len(word)}
        for word, text in pairs
    ]


def senses(pairs):
    return [{"lemma": lemma, "pos": "noun", "definition": gloss} for lemma, gloss in pairs]


# The first source belongs with the first target, and so on.
SIDES = {
    "ea": (rows(THINGS[:12]), rows([name.upper() for name in THINGS])),
    "el": (spans((name, f"We saw {name} today.") for name in THINGS[:6]), rows(THINGS)),
    "wsd": (spans(SENTENCES), senses(SENSES)),
    "wsa": (senses(SENSES), senses((word, f"{gloss} of some kind") for word, gloss in SENSES)),
}


@dataclass
class Case:
    """A method's job, written to files under any ids and in any order."""

    name: str
    folder: Path
    options: dict = field(default_factory=dict)
    seeds: int = 0

    def files(self, shuffle=None):
        paths, self.ids = [], []
        for side, content in zip("st", SIDES[self.options["task"]], strict=True):
            order, numbers = list(range(len(content))), list(range(len(content)))
            if shuffle:
                shuffle(numbers)
                # A dictionary's order is evidence: it lists the commonest sense first.
                if (side, self.options["task"]) != ("t", "wsd"):
                    shuffle(order)
            self.ids.append(ids := [f"{side}{number}" for number in numbers])
            table = pl.DataFrame(content).insert_column(0, pl.Series("id", ids))[order]
            paths.append(self.write(side, table, ids))
        return paths

    def write(self, side, table, ids):
        if self.name not in ("graph", "ontology", "kge", "gcn", "rdgcn"):
            table.write_csv(path := self.folder / f"{side}.csv")
            return path
        lines = ["@prefix r: <http://www.w3.org/2000/01/rdf-schema#> ."]
        edge = "r:subClassOf" if self.name == "ontology" else "<urn:near>"
        for id_, name in table.select("id", "name").rows():
            parent = ids[ids.index(id_) // 2]
            lines.append(f'<urn:{id_}> r:label "{name}" ; {edge} <urn:{parent}> .')
        (path := self.folder / f"{side}.ttl").write_text("\n".join(lines))
        self.ids[-1] = [f"urn:{id_}" for id_ in ids]
        return path

    def pair(self, source, target):
        return self.ids[0][source], self.ids[1][target]

    def link(self, *files, known=(), **options):
        known = [self.pair(n, n) for n in range(4, 4 + self.seeds)] + list(known)
        return linkwright.link(*files, known=known or None, **self.options | options)

    def outcome(self, links):
        """Return each link's probability, or else its score, by the places of its two ends."""
        sources, targets = self.ids
        return {
            (sources.index(each.source_id), targets.index(each.target_id)): (
                each.score if each.probability is None else each.probability
            )
            for each in links
        }


@pytest.fixture(scope="module")
def models(tmp_path_factory, tiny_bert):
    """Saved models for the methods that need one. The neural ones are random."""
    from linkwright import neural

    folder = tmp_path_factory.mktemp("models")
    for name, method in METHODS.items():
        if method.trainer in ("fine_tune", "fine_tune_glossbert"):
            getattr(neural, method.linker_class._CLASS)(tiny_bert).save(folder / name)
    linkwright.BlinkLinker(tiny_bert, tiny_bert).save(folder / "blink")
    trained = Case("classifier", folder, {"task": "ea"})
    files, known = trained.files(), [trained.pair(n, n) for n in range(12)]
    linkwright.FeatureClassifierLinker().fit(*files, known).save(folder / "classifier")
    return folder


@pytest.fixture(params=METHODS)
def case(request, tmp_path):
    name = request.param
    method = METHODS[name]
    options = {"method": name, "task": method.tasks[0]}
    if "encoder" in method.takes and name != "sense":
        options["encoder"] = "none"
    if method.stored_kind and not method.default_for:
        options["model"] = request.getfixturevalue("models") / name
    return Case(name, tmp_path, options, seeds=6 if name in ("kge", "gcn", "rdgcn") else 0)


def meets(clause):
    """Run a test on every method, but those whose rows declare that they cannot meet its clause."""
    assert clause in CLAUSES
    names = [name for name, method in METHODS.items() if clause not in method.cannot]
    return pytest.mark.parametrize("case", names, indirect=True)


pytestmark = pytest.mark.filterwarnings("ignore::linkwright.LinkwrightWarning")


def test_no_default_method_is_excused():
    for name, method in METHODS.items():
        assert set(method.cannot) <= CLAUSES, name
        assert not (method.default_for and method.cannot), name


def test_every_linker_is_in_the_registry_and_leaves_link_alone():
    exported = [getattr(linkwright, name) for name in linkwright.__all__]
    linkers = {each for each in exported if inspect.isclass(each) and issubclass(each, BaseLinker)}
    registered = {method.linker_class for method in METHODS.values()}
    # A language model checks the links of any method, and is none itself.
    assert {each for each in linkers - registered if not issubclass(each, LlmRerankerLinker)} == {
        BaseLinker
    }
    assert all(each.link is BaseLinker.link for each in linkers | registered)


def test_the_options_are_the_arguments_of_link():
    arguments = inspect.signature(linkwright.link).parameters
    assert {each.name for each in fields(Options)} == set(arguments)
    assert all(each.default == arguments[each.name].default for each in fields(Options)[2:])


@meets("order and ids")
def test_row_order_and_ids_do_not_matter(case):
    before = case.outcome(case.link(*case.files()))
    after = case.outcome(case.link(*case.files(random.Random(1).shuffle)))
    assert before
    assert after == pytest.approx(before, abs=1e-4)


@meets("known and rejected")
def test_known_links_come_out_and_rejected_pairs_do_not(case):
    files = case.files()
    wanted = case.pair(0, 2)
    unwanted = next(pair for pair in case.link(*files).pairs() if pair[0] in case.ids[0][1:4])
    pairs = case.link(*files, known=[wanted], rejected=[unwanted]).pairs()
    assert wanted in pairs
    assert unwanted not in pairs


@meets("top_k")
def test_top_k_leaves_the_best_links_alone(case):
    files = case.files()
    usual, few = case.link(*files), case.link(*files, top_k=1)
    assert few.to_frame().equals(usual.to_frame())
    assert ((few.candidates.ranks == 1) | few.chosen).all()
    usual, few = (case.link(*files, match="ranked", top_k=k).to_frame() for k in (None, 1))
    free = ~pl.col("source_id").is_in(case.ids[0][4 : 4 + case.seeds])
    assert few.filter(free).equals(usual.filter(free, rank=1))


@meets("empty side")
@pytest.mark.parametrize("side", "st")
def test_an_empty_side_gives_no_links(case, side):
    source, target = case.files()
    links = case.link(*([[], target] if side == "s" else [source, []]))
    assert links.pairs() == []
    assert links.to_frame().height == 0


def assert_written(path, links):
    written = read_links(path).select("source_id", "target_id", "score")
    assert written.height
    assert_frame_equal(written, links.to_frame().select(written.columns), abs_tol=1e-3)


@meets("batches")
def test_batches_equal_the_whole(case, monkeypatch):
    for owner, name in (survey, "_LARGE_BYTES"), (survey, "_LARGE_TABLE_BYTES"):
        monkeypatch.setattr(owner, name, 0)
    monkeypatch.setattr(tables, "LARGE_ROWS", 0)
    for plan in Plan, TextPlan:
        monkeypatch.setattr(plan, "batch_size", 2)
    files, output = case.files(), case.folder / "links.tsv"
    known = [case.pair(n, n) for n in range(4, 4 + case.seeds)] or None
    driver.write(Options(*files, known=known, **case.options), output)
    assert_written(output, case.link(*files))


@meets("command")
def test_the_command_equals_the_function(case, cli):
    files, output = case.files(), case.folder / "links.tsv"
    flags = [f"--{name}={value}" for name, value in case.options.items()]
    if case.seeds:
        seeds = (",".join(case.pair(n, n)) for n in range(4, 4 + case.seeds))
        (case.folder / "known.csv").write_text("\n".join(["source_id,target_id", *seeds]))
        flags.append(f"--known={case.folder / 'known.csv'}")
    assert cli("link", *files, *flags, "-o", output).code == 0
    assert_written(output, case.link(*files))


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("case", ["table", "mention", "lookup", "sense"], indirect=True)
def test_a_subclass_has_the_last_word_on_scores(case, large, monkeypatch):
    if large:
        monkeypatch.setattr(tables, "LARGE_ROWS", 0)
        monkeypatch.setattr(survey, "_LARGE_BYTES", 0)
        monkeypatch.setattr(survey, "_LARGE_TABLE_BYTES", 0)
    files, output = case.files(), case.folder / "links.tsv"
    options = Options(*files, **case.options)
    linker = choose(*options.read_sides(), options).linker

    class Picky(type(linker)):
        def score(self, candidates, job):
            scored = super().score(candidates.with_scores(candidates.scores * 0), job)
            return scored.keep(scored.sources == scored.source.positions["s1"])

    linker.__class__ = Picky
    driver.write(Options(*files, method=linker, task=options.task), output)
    expected = [pair for pair in case.link(*files).pairs() if pair[0] == "s1"]
    assert read_links(output).select("source_id", "target_id").rows() == expected != []


def test_identical_concepts_share_a_mention():
    mention = [{"id": "m", "text": "Mercury was seen.", "start": 0, "end": 7}]
    concepts = [{"id": id_, "name": name} for id_, name in [("a", "Mercury"), ("v", "Venus")]]

    def chances(target):
        links = linkwright.link(mention, target, encoder="none", match="ranked")
        return {each.target_id: each.probability for each in links}

    both = chances([*concepts, {"id": "b", "name": "Mercury"}])
    assert both["a"] == both["b"] == pytest.approx(chances(concepts)["a"] / 2, abs=0.01)
