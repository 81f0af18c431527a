"""Two tables of a subject, in one of the shapes that jobs have."""

from .clutter import Clutter
from .subject import Style

# The numbers of rows that a thing may have in the source, and in the target.
COPIES = {
    "one to one": ((1,), (1,)),
    "many to one": ((1, 2, 3, 5, 8), (1,)),
    "a few copies": ((1,) * 15 + (2,), (1,) * 15 + (2,)),
    "copies on both sides": ((1, 1, 2, 3), (1, 1, 2)),
}
# Variety, slips and blanks.
NOISE = ((0, 0, 0), (0.1, 0.03, 0), (0.25, 0.05, 0.03), (0.4, 0.1, 0.05), (0.6, 0.25, 0.15))


def make_tables(subject, tiny, messy=False):
    """Return the rows of the source, the target and the gold links, each under its header.

    Args:
        messy: Whether names are cluttered, and the tables have columns that say little.
    """
    random = subject.random
    shape = random.choices(list(COPIES), (4, 4, 1, 2) if messy else (6, 2, 2, 1))[0]
    sizes = (25, 50, 80, 150, 250) if messy else (50, 80, 150, 300, 500)
    count = random.randint(3, 12) if tiny else random.choice(sizes)
    count = max(3, min(count // (2 if shape == "many to one" else 1), subject.most or count))
    shares = (0.05, 0.3, 0.5, 0.8, 1, 1) if messy else (0.2, 0.4, 0.6, 0.8, 0.9, 1)
    matched = random.choice((0.6, 0.8, 1, 1) if tiny else shares)
    look_alikes = random.choice((0, 0, 0.05, 0.1) if messy else (0, 0.05, 0.1, 0.1, 0.2, 0.3))
    places = _places(subject, count, matched, look_alikes)
    if tiny and not subject.most and subject.chance(0.1):  # against a huge table
        places += [(thing, "b") for thing, _ in _places(subject, 600, 1, 0.05)]
    places = _told_apart(subject, places)

    noise, habits = random.choice(NOISE), random.random()
    styles = (
        Style(random, habits, *noise),
        Style(random, random.choice((habits, random.random())), *random.choice((noise, NOISE[0]))),
    )
    tables, owners = [], []
    for side, style, copies in zip("ab", styles, COPIES[shape], strict=True):
        listed = [
            number
            for number, (_, sides) in enumerate(places)
            if side in sides
            for _ in range(random.choice(copies))
        ]
        random.shuffle(listed)
        rows = [_cells(subject, places[number][0], style, side) for number in listed]
        tables.append(
            [["id", *subject.columns], *([f"{side}{n}", *row] for n, row in enumerate(rows))]
        )
        owners.append(listed)
    if messy:
        _mess_up(subject, tables, owners)
    gold = [
        (f"a{row}", f"b{column}")
        for row, ours in enumerate(owners[0])
        for column, theirs in enumerate(owners[1])
        if ours == theirs
    ]
    return *tables, [("source_id", "target_id"), *gold]


def _mess_up(subject, tables, owners):
    """Clutter the names, and perhaps give each table a column that the other hardly shares."""
    ways = subject.pick(((1, 0), (2, 0), (3, 0), (4, 0), (1, 1), (2, 2), (3, 3), (0, 1)))
    more, members = subject.pick(("", "", "", "own", "member")), {}
    for side, (table, listed) in enumerate(zip(tables, owners, strict=True)):
        clutter = Clutter(subject, ways[side])
        for row, thing in zip(table[1:], listed, strict=True):
            row[1] = clutter(row[1])
            if more == "own":
                row.append(subject.fake.job() if side else subject.fake.name())
            elif more:  # such as one of a film's actors
                some = members.setdefault(thing, [subject.fake.name() for _ in range(6)])
                row.append(subject.pick(some))
        if more:
            table[0].append(("contact", "person" if more == "member" else "note")[side])


def _places(subject, count, matched, look_alikes):
    """Return things, each with the tables that it is in."""
    places = [(subject.new(), "ab"), (subject.new(), "ab")]
    while len(places) < count:
        thing = subject.new()
        if subject.chance(look_alikes):
            # Mostly neither has a partner, so that no rival shows the difference.
            sides = subject.pick(["a b", "a b", "a b", "ab ab", "ab ab", "ab a", "ab b"]).split()
            places += zip((thing, subject.look_alike(thing)), sides, strict=True)
        else:
            places.append((thing, "ab" if subject.chance(matched) else subject.pick("a b")))
    return places


def _told_apart(subject, places):
    """Drop each thing whose cells are all another's: nothing could say which is which."""
    plain, distinct = Style(subject.random, "plain"), {}
    for thing, sides in places:
        row = subject.row(thing, plain)
        distinct.setdefault(tuple(row[column] for column in subject.columns), (thing, sides))
    return list(distinct.values())


def _cells(subject, thing, style, side):
    row = subject.row(thing | {"side": side}, style)
    cells = [str(row[column]) for column in subject.columns]
    spoilt = [
        style.spoilt(column, cell, column in subject.hard_facts)
        for column, cell in zip(subject.columns, cells, strict=True)
    ]
    # A row keeps enough to be known by.
    kept = sum(
        bool(after) and abs(len(after) - len(before)) < 2
        for before, after in zip(cells, spoilt, strict=True)
    )
    return spoilt if kept >= min(len(cells), 2) else cells
