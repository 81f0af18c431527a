"""Addresses among their neighbours, venues with common names, and countries."""

from babel import Locale

from .subject import Subject

_STREET_TYPES = (
    ("Street", "St"),
    ("Road", "Rd"),
    ("Avenue", "Ave"),
    ("Lane", "Ln"),
    ("Drive", "Dr"),
    ("Court", "Ct."),
)
_DIRECTIONS = ("North", "South", "East", "West")
_FLATS = (
    "Flat {flat}, {street}",
    "{street} Apt {flat}",
    "{street} #{flat}",
    "Unit {flat}, {street}",
    "{street}, Suite {flat}",
)
_VENUES = "Library,Primary School,Town Hall,Medical Centre,Hotel,Cafe,Day Care,Theatre,Pharmacy"


def new_address(subject):
    return {
        "house": subject.random.randint(1, subject.pick((60, 250, 9000))),
        "road": subject.fake.last_name(),
        "type": subject.pick(_STREET_TYPES),
        "flat": _flat(subject) if subject.chance(0.2) else "",
        "direction": subject.pick(_DIRECTIONS) if subject.chance(0.2) else "",
        "postcode": subject.fake.postcode(),
    }


def written_street(address, style):
    short = style.usually("short streets", (False, True))
    direction = address["direction"][:1] if short else address["direction"]
    kind = "" if style.varies(0.1) else address["type"][short]
    road = [direction, address["road"], kind]
    if style.habit("direction last", (False, False, True)) and kind:
        road = [*road[1:], direction]
    street = " ".join(filter(None, [str(address["house"]), *road]))
    if address["flat"] and not style.varies(0.05):
        return style.usually("flats", _FLATS).format(flat=address["flat"], street=street)
    return street


def _flat(subject):
    return str(subject.random.randint(1, 40)) + subject.pick(("", "", "A", "B", "C"))


class Addresses(Subject):
    family = "places"
    layouts = ("address postcode", "street", "street town postcode", "address", "street town")
    hard_facts = ("postcode",)

    def __init__(self, seed, number):
        super().__init__(seed, number)
        self.roads = [self.fake.last_name() for _ in range(self.pick((20, 60, 1000)))]
        self.towns = [self.fake.city() for _ in range(self.pick((3, 12, 50)))]

    def new(self):
        return new_address(self) | {"road": self.pick(self.roads), "town": self.pick(self.towns)}

    def look_alike(self, thing):
        kind = self.pick("house house flat flat direction road")
        if kind == "house":
            return thing | {"house": thing["house"] + self.pick((1, 2, 2, 4, 10, 100))}
        if kind == "flat":
            thing["flat"] = _flat(self)
            return thing | {"flat": self.pick((_flat(self), thing["flat"].rstrip("ABC") + "D"))}
        if kind == "direction":
            thing["direction"] = self.pick(_DIRECTIONS)
            return thing | {"direction": self.other(_DIRECTIONS, thing["direction"])}
        return thing | {"road": self.pick(self.roads), "postcode": self.fake.postcode()}

    def row(self, thing, style):
        street = written_street(thing, style)
        postcode = thing["postcode"].replace(" ", "") if style.varies() else thing["postcode"]
        address = street if style.varies(0.1) else f"{street}, {thing['town']}"
        return {"street": street, "address": address, "town": thing["town"], "postcode": postcode}


class Venues(Addresses):
    layouts = (
        "name town",
        "name street",
        "name street phone hours",
        "name point",
        "name town latitude longitude",
    )
    hard_facts = ("phone", "point", "latitude", "longitude", "hours")

    def new(self):
        owner = self.pick((self.invented(), self.fake.last_name(), self.pick("City Central Grand")))
        return super().new() | {
            "town": self.fake.city() if self.chance(0.5) else self.pick(self.towns),
            "owner": owner,
            "sort": self.pick(_VENUES.split(",")),
            "phone": self.digits(7),
            "point": (self.random.uniform(36, 58), self.random.uniform(-9, 25)),
        }

    def look_alike(self, thing):
        if self.chance(0.6):  # a branch, or a namesake
            return self.new() | {"owner": thing["owner"], "sort": thing["sort"]}
        return self.new() | {"town": thing["town"], "sort": thing["sort"], "road": thing["road"]}

    def row(self, thing, style):
        name = f"{thing['owner']} {thing['sort']}"
        if style.varies(0.6):
            name = self.pick(
                (f"The {name}", f"{thing['sort']} {thing['owner']}", f"{name} ({thing['town']})")
            )
        digits = style.habit("digits", (3, 4, 6))
        north, east = (
            round(x + self.random.gauss(0, style.slips / 50), digits) for x in thing["point"]
        )
        return super().row(thing, style) | {
            "name": name,
            "phone": f"{thing['phone'][:3]}-{thing['phone'][3:]}",
            "hours": self.pick(("mornings", "all day", "evenings")) if style.variety else "all day",
            "point": f"{north}, {east}",
            "latitude": north,
            "longitude": east,
        }


class Countries(Subject):
    family = "places"
    layouts = ("name",)
    most = 120
    _NAMES = sorted(name for code, name in Locale("en").territories.items() if code.isalpha())
    _SHORT = (
        ("Islands", "Is."),
        ("Republic", "Rep."),
        ("North ", "N. "),
        ("&", "and"),
        ("St.", "Saint"),
        ("Territory", "Terr."),
    )

    def new(self):
        return {"name": self.pick(self._NAMES)}

    def look_alike(self, thing):
        name = thing["name"]
        near = [each for each in self._NAMES if each[:4] == name[:4] or each[-5:] == name[-5:]]
        return {"name": self.pick(near)}

    def row(self, thing, style):
        name = thing["name"]
        for long, short in self._SHORT:
            name = name.replace(long, short) if style.varies(2) else name
        return {"name": name}
