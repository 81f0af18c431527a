"""Firms, among others of their trade, their name or their initials."""

from .places import new_address, written_street
from .subject import Subject

_TRADES = (
    "Manufacturing/Mfg Technologies/Tech Systems/Sys Laboratories/Labs Management/Mgmt Motors "
    "Associates/Assoc Industries/Inds Chemicals/Chem Electronics/Elec Transport/Trans Capital "
    "Development/Dev Solutions Farms Brewing Mining Airlines Publishing/Pub Furniture Realty Bank"
)
_EXTRAS = "International/Intl Group/Grp Holdings/Hldgs National/Natl Global Partners Services/Svc"
_FORMS = (
    ("Inc", "Inc.", "Incorporated"),
    ("Ltd", "Ltd.", "Limited"),
    ("Corp", "Corp.", "Corporation"),
    ("Co", "Co.", "Company"),
    ("LLC", "L.L.C.", "LLC"),
    ("GmbH", "G.m.b.H.", "GmbH"),
    ("SA", "S.A.", "Société Anonyme"),
    ("AG", "A.G.", "Aktiengesellschaft"),
)
_QUALIFIERS = "Northern Southern Eastern Western First Second Upper Lower"
# Where names are in another script: how they are written with a legal form, and the trades.
_OTHER_SCRIPTS = {
    "ru_RU": (("ЗАО «{}»", "ООО {}", "{} ОАО"), " Торг, Маш, Транс, Инвест, Снаб"),
    "ja_JP": (("株式会社{}", "{}株式会社", "{}(株)", "有限会社{}"), "建設,製作所,物産,水産,鉄鋼"),
    "zh_CN": (("{}有限公司", "{}股份有限公司"), "科技,贸易,传媒,网络,建材"),
    "ar_AA": (("شركة {}", "مؤسسة {}"), " للصناعة, للخدمات, للاستثمار, للسياحة"),
}


class Firms(Subject):
    family = "firms"
    locales = (
        "en_US",
        "en_GB",
        "en_US",
        "de_DE",
        "en_GB",
        "fr_FR",
        "en_US",
        "en_IE",
        "nl_NL",
        *_OTHER_SCRIPTS,
    )
    layouts = (
        "name",
        "name town",
        "name",
        "name country vat",
        "name",
        "name street town phone",
        "name site town",
    )
    hard_facts = ("vat", "phone", "country", "site")

    def __init__(self, seed, number):
        super().__init__(seed, number)
        self.trades = self.random.sample(_TRADES.split(), self.pick((5, 10, 22)))
        self.towns = [self.fake.city() for _ in range(self.pick((10, 40, 200)))]
        self.on_statements = len(self.columns) == 1 and self.chance(0.25)

    def new(self):
        return new_address(self) | {
            "brand": self._brand(),
            "trade": self.pick(self.trades) if self.chance(0.9) else "",
            "extra": self.pick(_EXTRAS) if self.chance(0.25) else "",
            "qualifier": "",
            "form": self.pick(_FORMS),
            "local": self.random.randrange(60),
            "town": self.pick(self.towns),
            "country": self.pick("US GB DE FR NL ES IT SE"),
            "vat": self.digits(9),
            "phone": self.digits(10),
        }

    def _brand(self):
        surname = self.fake.last_name
        if self.locale in _OTHER_SCRIPTS:
            return surname() + (self.fake.first_name()[:1] if self.locale == "zh_CN" else "")
        kind = self.random.choices(range(5), (5, 3, 1, 1, 1))[0]
        brands = (self.invented(self.pick((2, 3))), surname(), f"{surname()} & {surname()}")
        return (*brands, self.letters(3), f"{surname()} {self.pick('River Hill Park Bay')}")[kind]

    def look_alike(self, thing):
        other = self.new() | {
            part: thing[part] for part in ("brand", "trade", "extra", "form", "local")
        }
        kind = self.pick("brand brand initials trade word qualifier abroad")
        if kind == "abroad" and "vat" in self.columns:
            return other
        if self.chance(0.5):
            other["town"] = thing["town"]
        if self.locale in _OTHER_SCRIPTS or kind in ("brand", "abroad"):
            return other | {"brand": self._brand()}
        if kind == "initials":
            thing["brand"] = self.letters(3)
            return other | {"brand": self.letters(3)}
        if kind == "trade":
            thing["trade"] = self.pick(self.trades)
            return other | {"trade": self.other(self.trades, thing["trade"])}
        if kind == "word":
            first, second = self.random.sample(
                ("River", "Hill", "Park", "Bay", "Lake", "Forest"), 2
            )
            thing["brand"] += f" {first}"
            return other | {"brand": f"{other['brand']} {second}"}
        thing["qualifier"] = self.pick(_QUALIFIERS)
        return other | {"qualifier": self.other(_QUALIFIERS, thing["qualifier"])}

    def row(self, thing, style):
        phone = thing["phone"]
        return {
            "name": (self._local_name if self.locale in _OTHER_SCRIPTS else self._name)(
                thing, style
            ),
            "town": thing["town"],
            "street": written_street(thing, style),
            "country": thing["country"],
            "vat": style.habit("vat", ("", thing["country"])) + thing["vat"],
            "phone": f"({phone[:3]}) {phone[3:6]}-{phone[6:]}",
            "site": style.usually("site", ("https://www.", "www."))
            + f"x{thing['vat'][:6]}.example",
        }

    def _name(self, thing, style):
        brand, short = thing["brand"], -style.varies(0.6)
        if brand.isupper():
            brand = style.usually("initials", ("", "", ".", ". ", "-")).join(brand)
        brand = brand.replace("&", style.usually("and", ("&", "and")))
        trade, extra = (thing[part].split("/")[short] for part in ("trade", "extra"))
        words = [thing["qualifier"], brand, "" if style.varies(0.05) else trade]
        words = " ".join([*words, "" if style.varies(0.3) else extra]).split()
        form = self.other(_FORMS, thing["form"]) if style.varies(0.1) else thing["form"]
        if len(self.columns) > 1 and len(words) > 2 and style.varies(0.4):
            return "".join(word[0] for word in words if word[0].isupper())
        if self.on_statements and thing.get("side") == "a":
            before = self.pick(("", "", "CARD PAYMENT ", "DD ", f"VISA {self.digits(4)} "))
            after = self.pick(
                ("", f" {self.digits(5)}", f" {thing['town']}", f"*{self.letters(4)}")
            )
            return (before + self.pick((" ", " ", " ", "")).join(words) + after).upper()
        return " ".join([*words, "" if style.varies() else style.usually("form", form)]).strip()

    def _local_name(self, thing, style):
        forms, trades = _OTHER_SCRIPTS[self.locale]
        name = thing["brand"] + (trades.split(",") * 60)[thing["local"]]
        return name if style.varies() else (forms * 60)[thing["local"] // 5].format(name)
