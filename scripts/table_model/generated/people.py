"""People, among their twins, households, parents and namesakes."""

import datetime

from anyascii import anyascii
from nicknames import NickNamer

from .places import new_address, written_street
from .subject import Subject

_NICKNAMES = NickNamer()
_ORDERS = (*["{given} {family}"] * 4, "{family}, {given}", "{family} {given}")
_PHONES = ("{0}-{1}-{2}", "({0}) {1}-{2}", "{0}{1}{2}", "+1 {0} {1} {2}", "0{0} {1}{2}")


class People(Subject):
    family = "people"
    locales = ("en_US", "en_US", "en_GB", "en_GB", "en_IE", "de_DE", "fr_FR", "es_ES", "nl_NL")
    layouts = (
        "name born",
        "name born town",
        "given family born",
        "given family sex born street postcode",
        "name email phone",
        "given family sex born street postcode phone",
        "name born street postcode",
        "name",
        "name email phone born",
        "given family born email phone",
        "name street",
        "given family born street town",
        "name town job",
    )
    hard_facts = ("born", "phone", "postcode", "email", "sex")

    def __init__(self, seed, number):
        super().__init__(seed, number)
        # In a small community few names go round, and they say less.
        size = self.pick((30, 60, 2000)) if len(self.columns) > 1 else 2000
        self.families = [self.fake.last_name() for _ in range(size)]
        self.towns = [self.fake.city() for _ in range(self.pick((8, 30, 200)))]

    def new(self):
        home = new_address(self) | {"town": self.pick(self.towns), "phone": self.digits(10)}
        return self._member(home | {"family": self.pick(self.families)})

    def _member(self, home):
        sex = self.pick("F M")
        given = self.fake.first_name_female if sex == "F" else self.fake.first_name_male
        return home | {
            "sex": sex,
            "given": given(),
            "middle": given(),
            "suffix": "",
            "born": self.day(1935, 2015),
            "mailbox": self.digits(2) + "@" + self.pick("example.com example.org example.net"),
            "job": self.fake.job(),
        }

    def look_alike(self, thing):
        relative, stranger = self._member(thing), self.new()
        kind = self.pick("twin twin household household child namesake namesake neighbour born")
        if kind == "twin":
            return relative | {"born": thing["born"]}
        if kind == "child":
            thing["suffix"] = self.pick(("Sr.", "Sr.", ""))
            born = thing["born"] + datetime.timedelta(self.random.randint(7_000, 14_000))
            return relative | {
                "given": thing["given"],
                "sex": thing["sex"],
                "born": born,
                "suffix": "Jr.",
            }
        if kind == "neighbour":
            return stranger | {"family": thing["family"], "town": thing["town"]}
        if kind == "born":
            stranger["town"] = thing["town"]
        if kind in ("namesake", "born"):
            return stranger | {part: thing[part] for part in ("given", "middle", "family", "sex")}
        return relative

    def row(self, thing, style):
        given, family, born = thing["given"], thing["family"], thing["born"]
        mailbox = anyascii(given[0] + family).lower().replace(" ", "") + thing["mailbox"]
        several = len(self.columns) > 2
        if style.varies(0.3):
            given = self.pick(sorted(_NICKNAMES.nicknames_of(given)) or [given]).title()
        elif style.varies(0.15):
            given = given[0] + "."
        elif style.varies(0.2):
            given += " " + self.pick((thing["middle"], thing["middle"][0]))
        if style.varies(0.08):
            family += self.pick((" ", "-")) + self.fake.last_name()
        elif len(self.columns) > 4 and style.varies(0.02):  # married
            family = self.fake.last_name()
        if style.varies(0.08):
            given, family = family, given
        if style.varies(0.5):
            given, family = anyascii(given), anyascii(family)
        if several and born.day <= 12 and style.varies(0.05):
            born = born.replace(month=born.day, day=born.month)
        home = self.new() if len(self.columns) > 3 and style.varies(0.1) else thing  # moved
        phone = self.digits(10) if several and style.varies(0.08) else thing["phone"]
        if several and style.varies(0.08):
            mailbox = self.fake.safe_email()
        title = self.pick("Dr Prof.") if style.varies(0.05) else ""
        suffix = "" if style.varies(0.3) else thing["suffix"]
        name = style.habit("order", _ORDERS).format(given=given, family=family)
        return {
            "name": f"{title} {name} {suffix}".strip(),
            "given": given,
            "family": f"{family} {suffix}".strip(),
            "sex": thing["sex"],
            "born": style.date(born),
            "street": written_street(home, style),
            "town": home["town"],
            "postcode": home["postcode"],
            "phone": style.usually("phone", _PHONES).format(phone[:3], phone[3:6], phone[6:]),
            "email": mailbox,
            "job": self.fake.job() if style.varies(0.3) else thing["job"],
        }


class Transcribed(Subject):
    """People whose names one table has in Latin letters, and the other in their own script."""

    family = "people"
    locales = ("ru_RU", "el_GR", "uk_UA", "ko_KR", "ja_JP", "zh_CN", "ru_RU", "ka_GE")
    layouts = ("name", "name born", "name", "name born town")
    hard_facts = ("born",)
    # Transcriptions follow many systems.
    _OTHER_SPELLINGS = (
        ("kh", "h"),
        ("y", "i"),
        ("v", "w"),
        ("ts", "c"),
        ("eo", "u"),
        ("f", "ph"),
        ("g", "k"),
    )

    def __init__(self, seed, number):
        super().__init__(seed, number)
        self.native_side = self.pick("a b")
        self.towns = [self.invented() for _ in range(20)]

    def new(self):
        kana = self.locale == "ja_JP"
        return {
            "given": self.fake.first_kana_name() if kana else self.fake.first_name(),
            "family": self.fake.last_kana_name() if kana else self.fake.last_name(),
            "born": self.day(1940, 2005),
            "town": self.pick(self.towns),
        }

    def look_alike(self, thing):
        return self.new() | {"family": thing["family"], "town": thing["town"]}

    def row(self, thing, style):
        given, family = thing["given"], thing["family"]
        if thing.get("side") == self.native_side:
            unspaced = self.locale in ("ko_KR", "zh_CN")
            name = family + given if unspaced else style.habit("order", _ORDERS).format(**thing)
        else:
            name = anyascii(f"{given} {family}").replace("'", "").lower()
            for spelling, other in self._OTHER_SPELLINGS:
                name = name.replace(spelling, other) if style.varies(0.7) else name
        return {"name": name.title(), "born": style.date(thing["born"]), "town": thing["town"]}
