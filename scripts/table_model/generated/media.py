"""Films and games among their sequels, and papers among their other parts."""

from .subject import Subject, faker_of

_NUMERALS = (
    ("1", "2", "3", "4", "5", "6", "7", "8", "9"),
    ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"),
    ("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"),
)
_STOCK_TITLES = (
    "Editorial",
    "Preface",
    "Book Reviews",
    "Erratum",
    "Reply to the Editor",
    "Foreword",
)


def _vocabulary(subject, part_of_speech, count):
    listed = faker_of("en_US").get_words_list(part_of_speech)
    return subject.random.sample([word for word in listed if len(word) > 3], count)


class Titles(Subject):
    family = "media"
    layouts = ("name", "name", "name year", "name", "name director year minutes")
    hard_facts = ("year", "minutes")

    def __init__(self, seed, number):
        super().__init__(seed, number)
        size = self.pick((15, 40, 300))
        self.words = _vocabulary(self, "adjective", size), _vocabulary(self, "noun", size)

    def new(self):
        return {
            "title": " ".join(map(self.pick, self.words)).title(),
            "number": self.random.randint(2, 9) if self.chance(0.2) else 0,
            "subtitle": self.pick(self.words[1]).title() if self.chance(0.15) else "",
            "year": self.random.randint(1960, 2024),
            "director": self.fake.name(),
            "minutes": self.random.randint(80, 160),
        }

    def look_alike(self, thing):
        later = thing | {
            "year": thing["year"] + self.random.randint(1, 6),
            "minutes": self.random.randint(80, 160),
        }
        if "year" in self.columns and self.chance(0.3):  # a remake
            return later | {
                "year": thing["year"] + self.random.randint(9, 40),
                "director": self.fake.name(),
            }
        if self.chance(0.2):
            thing["subtitle"] = self.pick(self.words[1]).title()
            return later | {"subtitle": self.pick(self.words[1]).title()}
        thing["number"] = self.pick((0, 2, 3, 4, 6))
        return later | {"number": self.other(range(2, 10), thing["number"])}

    def row(self, thing, style):
        name = thing["title"]
        if thing["number"]:
            numerals = style.usually("numerals", (*_NUMERALS[:2] * 3, _NUMERALS[2]))
            name += (" Part " if style.varies(0.2) else " ") + numerals[thing["number"] - 1]
        if thing["subtitle"]:
            name += style.usually("subtitle", (": ", " - ")) + thing["subtitle"]
        if style.varies(0.4):
            name = self.pick((f"The {name}", f"{name}, The", f"{name} (film)"))
        year, minutes = (thing[part] + style.varies(0.2) for part in ("year", "minutes"))
        return thing | {"name": name, "year": year, "minutes": minutes}


class Papers(Subject):
    family = "media"
    layouts = (
        "name authors journal year pages doi",
        "name authors year",
        "name authors journal year",
    )
    hard_facts = ("year", "pages", "doi")

    def __init__(self, seed, number):
        super().__init__(seed, number)
        self.nouns = _vocabulary(self, "noun", self.pick((20, 60, 500)))
        self.journals = [f"Journal of {self.pick(self.nouns).title()} Research" for _ in range(6)]

    def new(self):
        form = self.pick(
            ("On the {} of {} under {} {}", "{} and {}: a {} of {}", "Towards {} {} for {} {}")
        )
        first = self.random.randint(1, 900)
        return {
            "title": form.format(*self.random.sample(self.nouns, 4)).capitalize(),
            "authors": [
                (self.fake.first_name(), self.fake.last_name())
                for _ in range(self.pick((1, 2, 3, 4)))
            ],
            "journal": self.pick(self.journals),
            "year": self.random.randint(1995, 2024),
            "pages": f"{first}-{first + self.random.randint(1, 20)}",
            "doi": f"10.1000/{self.digits(7)}",
        }

    def look_alike(self, thing):
        other = self.new() | {"journal": thing["journal"]}
        if self.chance(0.5):
            thing["title"] = self.pick(_STOCK_TITLES)
            return other | {
                "title": thing["title"],
                "year": self.pick((thing["year"], other["year"])),
            }
        title, numerals = thing["title"], self.pick(_NUMERALS)
        thing["title"] = f"{title}. Part {numerals[0]}"
        return other | {
            "title": f"{title}. Part {numerals[1]}",
            "authors": thing["authors"],
            "year": thing["year"],
        }

    def row(self, thing, style):
        form = style.habit("authors", ("{0} {1}", "{1} {0[0]}", "{0[0]}. {1}"))
        authors = [form.format(*author) for author in thing["authors"]]
        journal = thing["journal"]
        if style.habit("journal", (False, True)):
            journal = journal.replace("Journal of", "J.").replace("Research", "Res.")
        return thing | {
            "name": thing["title"].title() if style.varies() else thing["title"],
            "authors": style.habit("separator", ("; ", ", ")).join(
                authors[: 2 if style.varies(0.2) else 9]
            ),
            "journal": journal,
            "doi": style.habit("doi", ("", "https://doi.org/")) + thing["doi"],
        }
