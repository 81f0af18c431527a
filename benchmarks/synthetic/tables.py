"""Seeded, noisy tables of people with known links. Every figure from them is synthetic.

Names, streets and towns are drawn from Zipf-Mandelbrot distributions whose pools grow with the
population (Heaps' law). People live in households, which share an address, mostly a surname, and
sometimes a birthday (twins) or a first name (parent and child). Each table holds its own noisy
copy of a person, and 30% of its rows have no partner in the other.
"""

import numpy as np
import polars as pl

SHARED = 0.7
_SYLLABLES = [
    onset + vowel + coda
    for onset in [*"bcdfghjklmnprstvwz", "br", "ch", "st", "sh", "tr", ""]
    for vowel in [*"aeiou", "ea", "ou"]
    for coda in ["", "", "", *"lnrsmt"]
]
_STREET_KINDS = {"Street": "St", "Road": "Rd", "Avenue": "Ave", "Lane": "Ln", "Drive": "Dr"}
_MAIL_HOSTS = ["example.com", "example.org", "example.net", "mail.example"]
# The chance of a typo, and of a blank, in each copy of a cell.
_NOISE = {
    "first_name": (0.08, 0.01),
    "last_name": (0.08, 0.0),
    "birth_date": (0.05, 0.08),
    "address": (0.10, 0.05),
    "city": (0.05, 0.04),
    "postcode": (0.04, 0.08),
    "email": (0.04, 0.50),
}
_MOVED, _RENAMED, _SWAPPED, _INITIAL, _ABBREVIATED = 0.10, 0.03, 0.02, 0.02, 0.25


def generate(rows, seed=0):
    """Return a source and a target of `rows` rows each, and the true links."""
    random = np.random.default_rng(seed)
    shared = round(rows * SHARED)
    people = _people(2 * rows - shared, random)
    source = _copy(people[:rows], "s", random)
    target = _copy(_later(people, random)[rows - shared :], "t", random)
    gold = pl.DataFrame({"source_id": source["id"][-shared:], "target_id": target["id"][:shared]})
    return source[random.permutation(rows)], target[random.permutation(rows)], gold


def with_duplicates(rows, seed=0):
    """Return one table in which a person has one to five rows, and each row's `gold_cluster`."""
    random = np.random.default_rng(seed)
    copies = random.choice([1, 2, 3, 4, 5], rows, p=[0.7, 0.2, 0.06, 0.03, 0.01])
    owners = np.repeat(np.arange(rows), copies)[:rows]
    people = _people(owners[-1] + 1, random)
    is_later = np.diff(owners, prepend=-1) == 0
    both = pl.concat([people, _later(people, random)])
    table, order = (
        _copy(both[owners + len(people) * is_later], "r", random),
        random.permutation(rows),
    )
    return table[order], table.select("id", gold_cluster=owners)[order]


def _people(count, random):
    home = np.repeat(np.arange(count), random.choice([1, 2, 3, 4], count, p=[0.5, 0.3, 0.1, 0.1]))
    home = home[:count]
    head = np.searchsorted(home, home)
    own = np.arange(count)

    def as_head(chance):
        return np.where(random.random(count) < chance, head, own)

    towns = _zipf(int(3 * count**0.5), count, random, flatness=3)
    districts = (towns * 7919 + _zipf(60, count, random, flatness=5)) % 90_000 + 10_000
    streets = _draw(int(30 * count**0.55), count, random, flatness=20)
    kinds = pl.Series(list(_STREET_KINDS)).gather(random.integers(5, size=count))
    numbers = pl.Series(_zipf(2_000, count, random, flatness=10) + 1).cast(pl.String)
    days = pl.Series(random.triangular(-15_000, 4_000, 14_000, count).astype(np.int32))
    people = pl.DataFrame(
        {
            "first_name": _draw(int(15 * count**0.5), count, random, flatness=8)[as_head(0.03)],
            "last_name": _draw(int(12 * count**0.7), count, random, flatness=10)[as_head(0.8)],
            "birth_date": days.cast(pl.Date).cast(pl.String)[as_head(0.02)],
            "address": (numbers + " " + streets + " " + kinds)[head],
            "city": _pool(towns.max() + 1, random)[towns[head]],
            "postcode": pl.Series(districts).cast(pl.String)[head],
        }
    )
    first, last = pl.col("first_name"), pl.col("last_name")
    style = pl.Series(random.integers(3, size=count))
    user = pl.when(style == 0).then(first + "." + last).when(style == 1)
    user = user.then(first.str.head(1) + last).otherwise(first)
    number = pl.Series(random.integers(100, size=count)).cast(pl.String)
    host = pl.Series(_MAIL_HOSTS).gather(_zipf(len(_MAIL_HOSTS), count, random, flatness=1))
    email = pl.concat_str(user.str.to_lowercase(), number, pl.lit("@"), host)
    return people.with_columns(email=email)[random.permutation(count)]


def _later(people, random):
    """Let some people move, and some take another surname."""
    others = people[random.permutation(len(people))]
    moved, renamed = (_some(people, chance, random) for chance in (_MOVED, _RENAMED))
    return people.with_columns(
        *(others[name].zip_with(moved, people[name]) for name in ("address", "city", "postcode")),
        others["last_name"].zip_with(renamed, people["last_name"]),
    )


def _copy(people, prefix, random):
    first, last, address = people["first_name"], people["last_name"], people["address"]
    first = first.str.head(1).zip_with(_some(people, _INITIAL, random), first)
    swapped = _some(people, _SWAPPED, random)
    short = address.str.replace_many(_STREET_KINDS)
    people = people.with_columns(
        first_name=last.zip_with(swapped, first),
        last_name=first.zip_with(swapped, last),
        address=short.zip_with(_some(people, _ABBREVIATED, random), address),
    )
    ids = prefix + pl.Series(random.permutation(len(people))).cast(pl.String)
    cells = {
        name: _mistyped(people[name], typo, random).set(_some(people, blank, random), None)
        for name, (typo, blank) in _NOISE.items()
    }
    return pl.DataFrame({"id": ids, **cells})


def _mistyped(cells, chance, random):
    """Replace, drop, add or transpose a character. Digits are only replaced or transposed."""
    places = np.flatnonzero(random.random(len(cells)) < chance)
    texts, count = cells[places], len(places)
    digits = cells.name in ("birth_date", "postcode")
    alphabet = pl.Series(list("0123456789" if digits else "abcdefghijklmnopqrstuvwxyz"))
    frame = pl.DataFrame(
        {
            "text": texts,
            "at": (random.random(count) * texts.str.len_chars().to_numpy()).astype(int),
            "new": alphabet.gather(random.integers(len(alphabet), size=count)),
            "kind": random.integers(2 if digits else 4, size=count),
        }
    )
    text, at, new, kind = map(pl.col, frame.columns)
    here, following = text.str.slice(at, 1), text.str.slice(at + 1, 1)
    middle = pl.when(kind == 0).then(new + following).when(kind == 1).then(following + here)
    middle = middle.when(kind == 2).then(following).otherwise(here + new + following)
    changed = frame.select(text.str.head(at) + middle + text.str.slice(at + 2)).to_series()
    return cells.clone().scatter(places, changed.zip_with(changed != "", texts))


def _some(people, chance, random):
    return pl.Series(random.random(len(people)) < chance)


def _zipf(size, count, random, *, flatness):
    weights = 1 / (np.arange(size) + flatness)
    return random.choice(size, count, p=weights / weights.sum())


def _pool(size, random):
    syllables = pl.Series(_SYLLABLES)[random.permutation(len(_SYLLABLES))]
    first, second, third = (
        syllables[_zipf(len(syllables), size, random, flatness=200)] for _ in "abc"
    )
    third = third.set(pl.Series(random.random(size) < 0.6), "")
    return (first + second + third).str.to_titlecase()


def _draw(size, count, random, *, flatness):
    return _pool(size, random)[_zipf(size, count, random, flatness=flatness)]
