"""Seeded single tables of the table model's subjects, in the shapes that deduplication meets."""

import polars as pl
from table_model.generated.firms import Firms
from table_model.generated.media import Papers, Titles
from table_model.generated.payments import Payments
from table_model.generated.people import People
from table_model.generated.places import Addresses, Venues
from table_model.generated.products import Drugs, Goods
from table_model.generated.shapes import NOISE, _cells, _told_apart
from table_model.generated.subject import Style

# The numbers of rows that a thing may have.
COPIES = {
    "none": (1,),
    "few": (1,) * 12 + (2,),
    "some": (1, 1, 1, 2, 2, 3),
    "many": (2, 3, 4, 5, 8),
    "uneven": (1,) * 12 + (2, 2, 2, 3, 3, 5, 8, 15, 30, 70),
    "vast": (1,) * 12 + (2, 2, 3, 3, 5, 8, 15, 30, 70, 250),
}
# How many tables each subject has of these sorts:
#   plain: things, some of them look-alikes.
#   namesakes: whole groups of things have one name, as the branches of a chain do.
#   register: a row names a thing and tells of one occasion, so only the name is evidence.
#   rough: any fact may be wrong or missing, and some rows are vague.
SORTS = ("plain", "namesakes", "register", "rough")
SUBJECTS = {
    People: (13, 4, 2, 4),
    Firms: (7, 4, 4, 4),
    Addresses: (5, 0, 0, 1),
    Venues: (5, 5, 3, 4),
    Goods: (5, 2, 3, 4),
    Drugs: (4, 0, 1, 0),
    Titles: (5, 2, 3, 3),
    Papers: (3, 1, 0, 3),
    Payments: (2, 2, 0, 0),
}
_NAMES = ("name", "given", "family", "title")


def tables(seed=0):
    """Yield the name, family, frame and gold clusters of each table."""
    for kind, counts in SUBJECTS.items():
        wide = [n for n, layout in enumerate(kind.layouts) if len(layout.split()) > 2]
        for sort, count in zip(SORTS, counts, strict=True):
            for number in range(count):
                name = f"{kind.__name__.lower()} {sort} {number}"
                layout = number if sort == "plain" else wide[number % len(wide)]
                subject = kind(f"{seed} {name}", layout)
                if sort == "register":
                    subject.columns = ["name"]
                yield name, kind.family, *_table(subject, sort)


def _table(subject, sort):
    random = subject.random
    shapes = {"register": "vast vast uneven many", "rough": "many many many some few"}
    copies = COPIES[subject.pick(shapes.get(sort, "none few few few some some many uneven"))]
    rows = subject.pick((15, 60, 200, 400, 800) if sort == "plain" else (150, 400, 800))
    least = 30 if sort == "register" else 4
    things = _things(subject, max(least, rows * len(copies) // sum(copies)), sort)
    noise = subject.pick(NOISE[1:] if sort in ("register", "rough") else NOISE)
    styles = [Style(random, random.random(), *noise) for _ in range(random.randint(1, 3))]
    gold = [number for number in range(len(things)) for _ in range(subject.pick(copies))]
    cells = [_cells(subject, things[n], subject.pick(styles), subject.pick("a b")) for n in gold]
    if sort == "namesakes":
        _share_names(subject, cells, gold)
    if sort == "rough":
        _roughen(subject, cells)
    table = pl.DataFrame(cells, dict.fromkeys(subject.columns, pl.String), orient="row")
    has_note = len(subject.columns) > 1 and "name" in subject.columns and subject.chance(0.2)
    occasions = random.randint(1, 3) if sort == "register" else has_note
    for header in random.sample(("with", "topics", "note"), occasions):
        table = table.with_columns(pl.Series(header, _occasions(subject, header, gold)))
    if sort != "register" and subject.chance(0.2):
        days = [str(subject.day(2018, 2025)) for _ in gold]
        table = table.with_columns(pl.Series(subject.pick("updated created_at visit"), days))
    return table.with_row_index("id").cast(pl.String), gold


def _things(subject, count, sort):
    things, look_alikes = [], subject.pick((0, 0.05, 0.1) if sort != "plain" else (0.05, 0.1, 0.3))
    while len(things) < count:
        things.append(subject.new())
        if subject.chance(look_alikes):
            things.append(subject.look_alike(things[-1]))
    return [thing for thing, _ in _told_apart(subject, [(thing, "") for thing in things])]


def _share_names(subject, cells, gold):
    named = [place for place, column in enumerate(subject.columns) if column in _NAMES]
    heads = [
        list(subject.pick(cells)) for _ in range(max(2, gold[-1] // subject.pick((4, 10, 40))))
    ]
    share = subject.pick((0.2, 0.5, 0.9))
    chains = {thing: subject.pick(heads) for thing in range(gold[-1]) if subject.chance(share)}
    for row, thing in zip(cells, gold, strict=True):
        for place in named if thing in chains else ():
            row[place] = chains[thing][place]


def _roughen(subject, cells):
    vague = subject.pick((0, 0.1, 0.2))
    for row in cells:
        for place, column in enumerate(subject.columns if subject.chance(vague) else ()):
            if column not in _NAMES:
                row[place] *= subject.chance(0.4)
            elif subject.chance(0.6):
                row[place] = row[place].rpartition(" ")[2]
    for place, column in enumerate(subject.columns):
        rates = (0, 0.03) if column in _NAMES else (0, 0.05, 0.15, 0.3)
        wrong, blank = subject.pick(rates), subject.pick(rates)
        values = [row[place] for row in cells]
        for row in cells:
            if subject.chance(wrong):
                row[place] = subject.pick(values)
            if subject.chance(blank):
                row[place] = ""


def _occasions(subject, header, gold):
    """Return cells that differ from row to row, though a thing may have its habits."""
    fake, random = subject.fake, subject.random
    part, between, most = {
        "with": (fake.name, subject.pick(("; ", ", ", " | ")), 4),
        "topics": (lambda: subject.letters(2) + subject.digits(2), subject.pick(("; ", " ")), 5),
        "note": (fake.word, " ", 10),
    }[header]
    pool, loyalty = [part() for _ in range(300)], subject.pick((0, 0.3, 0.7))
    habits = {thing: random.sample(pool, 8) for thing in gold}
    return [
        between.join(
            subject.pick(habits[thing] if subject.chance(loyalty) else pool)
            for _ in range(random.randint(most // 3, most))
        )
        for thing in gold
    ]
