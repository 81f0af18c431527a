"""Evidence is taken out of the inputs, which are then linked again."""

import random
import re
from dataclasses import dataclass, field, replace
from statistics import mean

import pytest

from linkwright import Entity
from linkwright.core.graph import Graph
from linkwright.linkers.graphs.linker import GraphLinker
from linkwright.linkers.mentions import MentionLinker
from linkwright.linkers.ontologies.linker import OntologyLinker
from linkwright.linkers.sense_alignment.linker import SenseAlignmentLinker
from linkwright.linkers.senses.default import SenseLinker
from linkwright.linkers.tables.linker import TableLinker
from linkwright.linkers.tables.lookup.linker import LookupLinker

SIZE, STUDIED, DRAWS = 60, 10, 2


@dataclass
class Inputs:
    source: dict
    target: dict
    edges: list = field(default_factory=list)

    def link(self, linker):
        graph = Graph.of(self.edges) if self.edges else None
        return linker.link(list(self.source.values()), list(self.target.values()), graph)

    def copy(self):
        return Inputs(dict(self.source), dict(self.target), list(self.edges))

    def cut(self, node, other):
        self.edges = [edge for edge in self.edges if {edge[0], edge[2]} != {node, other}]


def word(rng):
    return "".join(rng.choice("bdfgklmnprtvz") + rng.choice("aiou") for _ in range(3))


def phrase(rng, length):
    return " ".join(word(rng) for _ in range(length))


def blurred(rng, text, share):
    return " ".join(word(rng) if rng.random() < share else part for part in text.split())


def change(side, id_, **fields):
    side[id_] = replace(side[id_], **fields)


def without(text, detail):
    gone = set(re.findall(r"\w+", detail.removeprefix("both have")))
    return " ".join(part for part in text.split() if part.lower() not in gone)


def tables(rng):
    towns, inputs = [word(rng) for _ in range(5)], Inputs({}, {})
    for i in range(SIZE):
        name = phrase(rng, 4)
        cells = {"town": rng.choice(towns), "street": word(rng), "colour": rng.choice(towns[:2])}
        inputs.source[f"s{i}"] = Entity(f"s{i}", [name], properties=cells)
        inputs.target[f"t{i}"] = Entity(f"t{i}", [blurred(rng, name, 0.3)], properties=cells)

    def remove(inputs, why, piece):
        row = inputs.source[why.source_id]
        if piece.name == "name":
            change(inputs.source, row.id, labels=[word(rng)])
        else:
            change(inputs.source, row.id, properties={**row.properties, piece.name: ""})

    # The whole row cannot go without all the other pieces.
    return TableLinker(), inputs, remove, lambda piece: piece.name != "whole row"


def lookups(rng):
    return LookupLinker(), *tables(rng)[1:]


def network(rng, edges, *, defined):
    inputs = Inputs({}, {}, [(f"{s}{a}", r, f"{s}{b}") for a, r, b in edges for s in "st"])
    for i in range(SIZE):
        name, text = phrase(rng, 3), phrase(rng, 6) if defined else None
        inputs.source[f"s{i}"] = Entity(f"s{i}", [name], text)
        other = blurred(rng, name, 0.2), text and blurred(rng, text, 0.4)
        inputs.target[f"t{i}"] = Entity(f"t{i}", [other[0]], other[1])

    def remove(inputs, why, piece):
        if piece.name == "name":
            change(inputs.source, why.source_id, labels=[word(rng)])
        elif piece.name == "definition":
            change(inputs.source, why.source_id, description=None)
        else:
            inputs.cut(why.source_id, piece.neighbours[0])

    return inputs, remove, lambda piece: piece.neighbours or piece.name in ("name", "definition")


def graphs(rng):
    edges = [(i, f"r{rng.randrange(4)}", rng.randrange(SIZE)) for i in range(SIZE) for _ in "ab"]
    return GraphLinker(), *network(rng, edges, defined=False)


def ontologies(rng):
    edges = [(i, "subClassOf", rng.randrange(i)) for i in range(1, SIZE)]
    return OntologyLinker(), *network(rng, edges, defined=True)


def mentions(rng):
    inputs = Inputs({}, {})
    for i in range(STUDIED):
        name, text = phrase(rng, 3), phrase(rng, 5)
        aliases = [name, f"{name.split()[0]} {word(rng)}"]
        inputs.target[f"t{i}"] = Entity(f"t{i}", aliases, text, None, {"prior": rng.randrange(99)})
        context = f"{name} {blurred(rng, text, 0.5)}", 0, len(name)
        inputs.source[f"s{i}"] = Entity(f"s{i}", [name], None, context)

    def remove(inputs, why, piece):
        concept = inputs.target[why.target_id]
        edits = {
            "alias": {"labels": [a for a in concept.labels if f'"{a}"' not in piece.detail]},
            "other aliases": {"labels": concept.labels[:1]},
            "prior": {"properties": {}},
            "context": {"description": None},
        }
        change(inputs.target, concept.id, **edits[piece.name])

    return MentionLinker(encoder=None), inputs, remove, lambda p: p.name != "name in document"


MEANINGS = {
    "a sharp tool for cutting wood": "The carpenter sharpened his {} and sawed the plank.",
    "a small bird that sings and builds nests": "A {} flew from the branch and fed its chicks.",
    "a hot sweet drink served in cups": "She poured the steaming {} into a mug and sipped it.",
    "a boat with sails": "The pool steered the {} out of the harbour.",
    "a disease of the lungs": "The doctor said that his cough was caused by {}.",
    "a stringed musical instrument": "He tuned his {} and played a melody.",
}


def senses(rng):
    inputs = Inputs({}, {})
    for i, (gloss, use) in enumerate(MEANINGS.items()):
        lemma, other = word(rng), list(MEANINGS)[i - 1]
        inputs.target[f"t{i}"] = Entity(f"t{i}", [lemma], gloss, None, {"count": 3})
        inputs.target[f"u{i}"] = Entity(f"u{i}", [lemma], other, None, {"count": 2})
        span = use.format(lemma), use.index("{"), use.index("{") + len(lemma)
        inputs.source[f"s{i}"] = Entity(f"s{i}", [lemma], None, span)

    def remove(inputs, why, piece):
        edit = {"properties": {"count": 2}} if piece.name == "prior" else {"description": None}
        change(inputs.target, why.target_id, **edit)

    return SenseLinker(), inputs, remove, lambda piece: piece.name in ("gloss", "topic", "prior")


def sense_pairs(rng):
    inputs, headwords = Inputs({}, {}), [word(rng) for _ in range(STUDIED)]
    for i in range(2 * STUDIED):
        headword, text = headwords[i % STUDIED], phrase(rng, 6)
        inputs.source[f"s{i}"] = Entity(f"s{i}", [headword], f"{text} {headword}")
        inputs.target[f"t{i}"] = Entity(f"t{i}", [headword], blurred(rng, text, 0.3))

    def remove(inputs, why, piece):
        sense = inputs.source[why.source_id]
        gone = piece.detail if piece.name == "wording" else sense.labels[0]
        change(inputs.source, sense.id, description=without(sense.description, gone))

    linker = SenseAlignmentLinker(encoder=None)
    return linker, inputs, remove, lambda piece: piece.name in ("wording", "headword")


@pytest.mark.parametrize(
    "task", [tables, lookups, graphs, ontologies, mentions, senses, sense_pairs]
)
def test_removing_the_top_piece_costs_more_than_a_random_one(task):
    rng = random.Random(0)
    linker, inputs, remove, removable = task(rng)
    links = inputs.link(linker)
    studied = [links.explain(id_) for id_ in list(inputs.source)[:STUDIED]]

    def cost(choose):
        edited = inputs.copy()
        for why in studied:
            remove(edited, why, choose([piece for piece in why.evidence if removable(piece)]))
        after = edited.link(linker).candidates
        pairs = zip(after.entity_pairs(), after.scores, strict=True)
        scores = {(source.id, target.id): score for (source, target), score in pairs}
        # A pair that is no longer even a candidate counts as the worst of them.
        worst = min(scores.values())
        return mean(
            why.score - scores.get((why.source_id, why.target_id), worst) for why in studied
        )

    top, by_chance = cost(lambda pieces: pieces[0]), mean(cost(rng.choice) for _ in range(DRAWS))
    print(f"{task.__name__}: top {top:.2f}, random {by_chance:.2f}")
    assert top > max(by_chance, 0)


@pytest.mark.parametrize("task", [tables, graphs, ontologies])
def test_the_evidence_leaves_nothing_for_rivals_but_their_cost(task):
    linker, inputs, *_ = task(random.Random(1))
    links = inputs.link(linker)
    explained = [links.explain(id_) for id_ in list(inputs.source)[:STUDIED]]
    assert max(why.rivals for why in explained) == pytest.approx(0, abs=0.01)
    losers = [links.explain(why.source_id, why.runner_up.id) for why in explained if why.runner_up]
    assert mean(why.rivals for why in losers) < -1
