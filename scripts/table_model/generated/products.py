"""Goods and medicines, among their other models, sizes and strengths."""

from .subject import Subject, faker_of

_GOODS = {
    "Solid State Drive": ("250 GB", "500 GB", "1 TB", "2 TB"),
    "Monitor": ("22 inch", "24 inch", "27 inch", "32 inch"),
    "Kettle": ("1 l", "1.5 l", "1.7 l"),
    "Ground Coffee": ("250 g", "500 g", "1 kg"),
    "Shampoo": ("200 ml", "400 ml", "1 l"),
    "Cordless Drill": ("12 V", "18 V", "24 V"),
    "Extension Cable": ("2 m", "5 m", "10 m"),
}
_COLOURS = "Black White Silver Red Blue Green"
_UNITS = ("mm", "W", "GB", " cm", "g", " pcs")
_PUFFS = ("New", "Free Shipping", "Genuine", "Best Price", "with 2 Year Warranty", "- Retail Box")
_DOSES = (0.125, 0.25, 0.5, 1, 2, 2.5, 5, 10, 12.5, 20, 25, 40, 50, 100, 125, 250, 500, 1000)
_FORMS = (
    ("tablets", "tabs"),
    ("capsules", "caps"),
    ("oral solution", "soln"),
    ("injection", "inj"),
)


class Goods(Subject):
    family = "products"
    layouts = ("name", "name price", "name brand price", "title brand model size", "name barcode")
    hard_facts = ("price", "barcode", "model", "size")

    def __init__(self, seed, number):
        super().__init__(seed, number)
        self.brands = [self.invented() for _ in range(self.pick((6, 25)))]
        self.has_models = "model" in self.columns or self.chance(0.6)

    def new(self):
        sort = self.pick(list(_GOODS))
        return {
            "brand": self.pick(self.brands),
            "line": self.invented(),
            "sort": sort,
            "size": self.pick(_GOODS[sort]),
            "colour": self.pick(_COLOURS),
            "model": f"{self.letters(2)}-{self.digits(self.pick((3, 4)))}",
            "price": self.random.lognormvariate(3.5, 1),
            "barcode": self.digits(13),
        }

    def look_alike(self, thing):
        change = self.pick(
            (
                {"size": self.other(_GOODS[thing["sort"]], thing["size"])},
                {"colour": self.other(_COLOURS, thing["colour"])},
                {"line": self.invented()},
            )
        )
        model = thing["model"][:-2] + self.digits(2)
        price = thing["price"] * self.random.uniform(0.8, 1.5)
        return thing | change | {"model": model, "price": price, "barcode": self.digits(13)}

    def row(self, thing, style):
        size = thing["size"].replace(" ", style.usually("units", ("", " ")))
        model = thing["model"].replace("-", style.usually("model", ("-", "")))
        title = [thing["line"], thing["sort"], "" if style.varies(0.2) else thing["colour"]]
        details = [size, model if self.has_models and not style.varies(0.3) else ""]
        words = [thing["brand"], *style.usually("order", (title + details, details + title))]
        words.append(self.pick(_PUFFS) if style.varies() else "")
        price = thing["price"] * self.random.lognormvariate(0, style.variety / 4)
        return thing | {
            "name": " ".join(filter(None, words)),
            "title": " ".join(filter(None, title)),
            "model": model,
            "size": size,
            "price": style.habit("price", ("{:.2f}", "${:,.2f}")).format(price),
        }


class Listings(Goods):
    """Goods as shops advertise them: each row tells some of the many things that are true."""

    layouts = ("name",)

    def __init__(self, seed, number):
        super().__init__(seed, number)
        nouns = faker_of("en_US").get_words_list("noun")
        self.traits = [noun.title() for noun in self.random.sample(nouns, self.pick((30, 150)))]
        self.lines = [self.invented() for _ in range(self.pick((10, 40, 200)))]
        self.told, self.models_told = self.pick((0.4, 0.6, 0.8)), self.pick((0, 0.6, 0.8, 0.95))

    def new(self):
        traits = self.random.sample(self.traits, self.random.randint(2, 6))
        traits += [f"{self.digits(self.pick((1, 2, 3)))}{self.pick(_UNITS)}" for _ in range(2)]
        traits += [self.digits(self.pick((2, 4))), f"{self.letters(2)}{self.digits(4)}"]
        model = self.letters(self.pick((1, 2, 3))) + self.digits(4) + self.pick(("", "-B1", "K"))
        return super().new() | {"line": self.pick(self.lines), "traits": traits, "model": model}

    def row(self, thing, style):
        facts = [thing["sort"], thing["size"], thing["colour"], *thing["traits"]]
        words = [fact for fact in facts if self.chance(self.told)]
        words += [thing["model"]] * self.chance(self.models_told)
        self.random.shuffle(words)
        return {"name": " ".join([thing["brand"], thing["line"], *words])}


class Drugs(Subject):
    family = "products"
    layouts = ("name", "name", "drug strength form", "name maker")
    hard_facts = ("strength",)

    def __init__(self, seed, number):
        super().__init__(seed, number)
        endings = "pril olol statin azole mycin dipine sartan oxetine"
        self.drugs = [
            self.invented() + self.pick(endings) for _ in range(self.pick((25, 100, 400)))
        ]
        self.makers = [self.invented() for _ in range(8)]
        self.forms = _FORMS[: self.pick((1, 2, 4))]

    def new(self):
        return {
            "drug": self.pick(self.drugs),
            "dose": self.pick(_DOSES),
            "form": self.pick(self.forms),
            "maker": self.pick(self.makers),
        }

    def look_alike(self, thing):
        dose = self.pick((thing["dose"] * 10, thing["dose"] * 2, self.other(_DOSES, thing["dose"])))
        return thing | ({"dose": dose} if self.chance(0.8) else {"drug": self.pick(self.drugs)})

    def row(self, thing, style):
        dose, unit = thing["dose"], "mg"
        if (dose < 1 or dose >= 500) and style.varies(2):
            dose, unit = (dose * 1000, "mcg") if dose < 1 else (dose / 1000, "g")
        strength = f"{dose:g}{style.habit('gap', ('', ' '))}{unit}"
        form = thing["form"][style.usually("form", (0, 1))]
        order = style.habit("order", ("{0} {1} {2}", "{0} {1} {2}", "{0} {2} {1}"))
        name = order.format(thing["drug"], strength, form)
        return thing | {"name": name, "strength": strength, "form": form}
