"""The pairs of ontologies that the ontology judges are fitted on, by track.

Some are OAEI's. The others are made from one public ontology each: two overlapping samples of a
branch, worded by different synonyms. They supply what reference alignments have too little of: a
term whose partner is absent while its siblings, its negation or its next number are there.
"""

import random
from dataclasses import dataclass, field

import polars as pl

from linkwright import Entities, read_entities, read_links
from linkwright.core.graph import Graph
from linkwright.core.ontology import SUBCLASS_OF
from linkwright.datasets.catalogue import ANATOMY, CONFERENCE
from linkwright.datasets.ontologies import load_anatomy, load_conference
from linkwright.datasets.storage import locate
from linkwright.linkers.ontologies.labels import labels_of

# MultiFarm and the circular-economy pair are not licensed for this.
OAEI = "dh", "mse-1", "mse-2", "nell-dbpedia"
SAMPLED = (
    "el/gsc-plus/hp.obo.xz",
    "vocabularies/craft-CL/target.obo",
    "vocabularies/craft-SO/target.obo",
)
SIZES = 40, 60, 150, 400, 600
TRANSLATED = {
    "dh/dha-unesco/target": [("en", "fr"), ("ru", "en"), ("es", "ar")],
    "dh/defc-pactols/source": [("de", "en")],
    "dh/defc-pactols/target": [("it", "nl"), ("en", "de"), ("fr", "es")],
}


@dataclass
class Pair:
    """Two sides and their true links. With `partial`, only pairs that touch those are judged."""

    track: str
    source: Entities
    target: Entities
    gold: set
    partial: bool = False
    ancestors: dict = field(default_factory=dict)


def oaei_pairs(data):
    found = [("anatomy", load_anatomy(locate(ANATOMY, data)))]
    found += [("conference", pair) for pair in load_conference(locate(CONFERENCE, data)).values()]
    yield from (Pair(track, p.source, p.target, set(p.gold)) for track, p in found)
    for name in OAEI:
        for reference in sorted((data / "ontology-pairs" / name).rglob("reference.*")):
            folder = reference.parent
            sides = (read_entities(next(folder.glob(f"{end}.*"))) for end in ("source", "target"))
            gold = set(read_links(reference).select("source_id", "target_id").rows())
            yield Pair(name.split("-")[0], *sides, gold, (folder / "partial").exists())


def sampled_pairs(data):
    for path in SAMPLED:
        whole, draw = Sampler(read_entities(data / path)), random.Random(path)
        for size in SIZES * (2 if "hp.obo" in path else 1):
            yield whole.pair("sampled", draw, size)


def translated_pairs(data):
    for stem, languages in TRANSLATED.items():
        whole = Sampler(read_entities(next((data / "ontology-pairs").glob(f"{stem}.*"))))
        draw = random.Random(stem)
        for each in languages:
            for size in 30, 100, 250:
                yield whole.pair("dh", draw, size, each)


class Sampler:
    """Draws pairs of ontologies from one."""

    def __init__(self, whole):
        self.ids = whole.ids
        self.parents, self.children, self.labels = ({id_: [] for id_ in self.ids} for _ in range(3))
        for child, relation, parent in sorted(whole.graph.edge_table().rows()):
            if relation == SUBCLASS_OF and child in self.parents and parent in self.parents:
                self.parents[child].append(parent)
                self.children[parent].append(child)
        for owner, *label in labels_of(whole).iter_rows():
            self.labels[self.ids[owner]].append(label)

    def pair(self, track, draw, size, languages=(None, None)):
        terms = {}
        while len(terms) < min(size, len(self.ids) * 0.9):
            start = draw.choice(self.ids)
            branch = [draw.choice(self.parents[start] or [start])]
            for term in branch:
                if len(branch) < size / 3:
                    branch += [each for each in self.children[term] if each not in branch]
            terms |= dict.fromkeys(branch[: size // 2])
        kept = draw.uniform(0.4, 0.8) if languages[0] else draw.uniform(0.55, 0.95)
        reworded = draw.uniform(0.1, 0.5)
        source, target = (self.side(draw, terms, kept, reworded, each) for each in languages)
        gold = {(id_, id_) for id_ in source.ids if id_ in target.positions}
        ancestors = {id_: self.above(id_) for id_ in terms}
        return Pair(track, source, target, gold, ancestors=ancestors)

    def above(self, term):
        found = list(self.parents[term])
        for each in found:
            found += [parent for parent in self.parents[each] if parent not in found]
        return found

    def side(self, draw, terms, kept, reworded, language):
        names, literals = {}, []
        for term in terms:
            own = [
                (text, scope) for text, tag, scope in self.labels[term] if language in (None, tag)
            ]
            if not own or draw.random() > kept:
                continue
            exact = [text for text, scope in own if scope == "exact" and not text.isupper()]
            first = draw.choice(exact) if exact and draw.random() < reworded else own[0][0]
            others = [(t, s) for t, s in own[1:] if draw.random() < (0.15 if s == "exact" else 0.7)]
            names[term] = list(dict.fromkeys([first, *(text for text, _ in others)]))
            literals += [(term, f"{s}_synonym", t) for t, s in others if s != "exact"]
        edges = []
        for term in names:
            # Two teams seldom file a term under the same parent.
            above = [each for each in self.above(term) if each in names and draw.random() < 0.75]
            edges += [(term, SUBCLASS_OF, parent) for parent in above[:1]]
        table = pl.DataFrame({"id": list(names), "labels": list(names.values())})
        if language:
            table = table.with_columns(
                label_languages=pl.Series([[language] * len(n) for n in names.values()])
            )
        return Entities(table, graph=Graph.of(edges, literals, first=list(names)))
