"""What every subject has, and the ways in which any cell gets spoilt."""

import datetime
import random
import string
from functools import cache

from faker import Faker

DATE_FORMATS = ("%Y-%m-%d", "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%d.%m.%Y")
STAND_INS = {
    "name": ("Unknown", "N/A", "-", "not given"),
    "born": ("1900-01-01", "9999-12-31"),
    "email": ("none@example.com", "n/a"),
    "phone": ("0000000000", "999-999-9999"),
}
_SYLLABLES = [
    start + vowel + end
    for start in (*"bcdfghjklmnprstvwz", "br", "cl", "st", "tr", "gr", "sh")
    for vowel in "aeiou"
    for end in ("", "", "n", "r", "l", "x", "s")
]


@cache
def faker_of(locale):
    return Faker(locale)


class Subject:
    """Makes things of one sort, their look-alikes, and rows that describe them.

    Attributes:
        layouts: The lists of columns that its tables may have. Sets take them in turn.
        hard_facts: Columns whose cells get few slips, as they are copied and not typed.
    """

    family = ""
    locales = ("en_US", "en_GB")
    layouts = ()
    hard_facts = ()
    most = None

    def __init__(self, seed, number):
        self.random = random.Random(seed)
        self.locale = self.random.choice(self.locales)
        self.fake = faker_of(self.locale)
        self.fake.seed_instance(seed)
        self.columns = self.layouts[number % len(self.layouts)].split()

    def new(self):
        """Return a thing's facts."""
        raise NotImplementedError

    def look_alike(self, thing):
        """Return another thing that is easily taken for this one."""
        raise NotImplementedError

    def row(self, thing, style):
        """Return a cell for each column, as one table writes it."""
        raise NotImplementedError

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, options):
        return self.random.choice(options.split() if isinstance(options, str) else options)

    def other(self, options, than):
        options = options.split() if isinstance(options, str) else options
        return self.pick([each for each in options if each != than])

    def invented(self, syllables=2):
        return "".join(self.random.choices(_SYLLABLES, k=syllables)).title()

    def digits(self, count):
        return str(self.random.randrange(10 ** (count - 1), 10**count))

    def letters(self, count):
        return "".join(self.random.choices(string.ascii_uppercase, k=count))

    def day(self, first_year, last_year):
        days = self.random.randrange(365 * (last_year - first_year + 1))
        return datetime.date(first_year, 1, 1) + datetime.timedelta(days)


class Style:
    """One table's habits, and how often its rows depart from them.

    Args:
        habits: Seeds the habits, so that two tables may share them.
        variety: The chance that a row has a variant, such as a nickname.
        slips: The chance that a cell is mistyped.
        blanks: The chance that a cell is empty.
    """

    def __init__(self, random_, habits, variety=0.0, slips=0.0, blanks=0.0):
        self.random, self.habits = random_, habits
        self.variety, self.slips, self.blanks = variety, slips, blanks

    def habit(self, name, options):
        """Return the option that this table always takes."""
        return random.Random(f"{self.habits} {name}").choice(options)

    def usually(self, name, options):
        """Return the table's habit, or now and then any option."""
        return self.random.choice(options) if self.varies() else self.habit(name, options)

    def varies(self, share=1.0):
        return self.random.random() < self.variety * share

    def date(self, day):
        return day.strftime(self.habit("dates", DATE_FORMATS))

    def spoilt(self, column, cell, is_hard):
        if self.random.random() < self.blanks * (0.25 if column == "name" else 1):
            return self.habit(f"no {column}", ("", *STAND_INS.get(column, ())))
        if len(cell) > 3 and self.random.random() < self.slips * (0.2 if is_hard else 1):
            cell = self._mistyped(cell, is_hard)
        return self.habit("case", (str, str, str, str, str.upper, str.lower))(cell)

    def _mistyped(self, cell, is_hard):
        # In a name or an address another digit makes another thing, so only letters slip there.
        slipping = str.isalnum if is_hard else str.isalpha
        places = [n for n in range(1, len(cell) - 1) if all(map(slipping, cell[n - 1 : n + 2]))]
        if not places or not cell.isascii():
            return cell
        at = self.random.choice(places)
        wrong = self.random.choice(string.digits if cell[at].isdigit() else string.ascii_lowercase)
        slips = [wrong + cell[at + 1], cell[at + 1] + cell[at]]
        if cell[at].isalpha():
            slips += [cell[at + 1], cell[at] + cell[at : at + 2]]
        return cell[:at] + self.random.choice(slips) + cell[at + 2 :]
