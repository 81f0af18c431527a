"""From an annotated set to rows of features with their labels."""

import polars as pl

from linkwright.linkers.mentions import MentionLinker
from linkwright.linkers.mentions.evidence.readings import read_mentions
from linkwright.linkers.mentions.finding.documents import possible_mentions
from linkwright.linkers.mentions.learnt_aliases import LearntAliases
from linkwright.linkers.mentions.training import read_gold

DEPTH = 15
# What a set weighs in a fit, in examples, unless it has fewer.
SET_WEIGHT = 600
# The sets differ in what they count as a mention, so there each has the same say.
TEXT_WEIGHT = 300


class Examples:
    """A set's evidence, gathered once."""

    def __init__(self, corpus, encoder):
        self.name, self.family, self.weight = corpus.name, corpus.family, corpus.weight
        source, linker = corpus.mentions, MentionLinker(encoder=encoder)
        knowledge = linker._knowledge(source, corpus.target)
        self.gold = read_gold(corpus.gold, source, knowledge.resolve)
        readings = read_mentions(source).with_columns(unit="mention")
        offered = linker._offered(source, knowledge, corpus.blocking)
        self.evidence = linker._gather(source, readings, knowledge, offered, LearntAliases())
        self.spans = None
        if corpus.marks != "some" and encoder != "none":
            self.spans = _spans(corpus, knowledge, self.gold)

    def pairs(self, model):
        """Return each mention's candidates, as this model finds them, and which are `right`."""
        pairs = self.evidence.rank(model, DEPTH).join(
            self.gold.with_columns(right=True), ["mention", "id"], "left", maintain_order="left"
        )
        # A name that recurs is hardly a new example.
        times = pl.col("unit").n_unique().over("reading") ** -0.5
        pairs = pairs.with_columns(pl.col("right").fill_null(False), times=times)
        total = pairs.unique("unit")["times"].sum()
        return pairs.with_columns(
            pl.col("times") * min(1, self.weight * SET_WEIGHT / total),
            unit=pl.format("{} {}", pl.lit(self.name), "unit"),
        )


def _spans(corpus, knowledge, gold):
    """Return the features of the spans that aliases find, and whether each is `right`."""
    places = corpus.mentions.table.select("text", "start", "end").with_row_index("mention")
    marked = set(gold.join(places, on="mention").select("text", "start", "end", "id").rows())
    bearers = knowledge.index.all_aliases().group_by(pl.col("text").str.to_lowercase()).agg("id")
    bearers, scanner, tables = dict(bearers.rows()), knowledge.scanner(None), []
    for at in places["text"].unique().sort():
        text = corpus.mentions.texts[at]
        matches, features = possible_mentions(text, scanner)
        right = [
            any((at, start, end, id_) in marked for id_ in bearers.get(alias.text.lower(), ()))
            for start, end, alias, _ in matches
        ]
        written = pl.Series(
            [text[match.start : match.end].lower() for match in matches], dtype=pl.String
        )
        around = places.filter(text=at).select("start", "end").rows()
        inside = [
            any(a <= start and end <= b and (a, b) != (start, end) for a, b in around)
            for start, end, *_ in matches
        ]
        right, inside = (pl.Series(each, dtype=pl.Boolean) for each in (right, inside))
        tables.append(features.with_columns(right=right, inside=inside, text=written))
    spans = pl.concat(tables)
    if corpus.marks == "longest":  # then it says nothing of the mentions inside those
        spans = spans.filter(inside=False)
    spans = spans.with_columns(times=pl.len().over("text") ** -0.5)
    return spans.with_columns(pl.col("times") * TEXT_WEIGHT / spans["times"].sum())
