"""Payments in a ledger and on a statement, which books them a few days later."""

import datetime

from .subject import Subject


class Payments(Subject):
    family = "payments"
    layouts = ("date amount", "payee date amount", "date amount reference")
    hard_facts = ("date", "amount", "reference")

    def __init__(self, seed, number):
        super().__init__(seed, number)
        self.payees = [self.fake.company() for _ in range(self.pick((10, 100)))]
        self.delay = self.pick((0, 1, 2, 4))

    def new(self):
        return {
            "payee": self.pick(self.payees),
            "date": self.day(2023, 2023),
            "amount": round(self.random.lognormvariate(4.5, 1.3), self.pick((0, 2, 2, 2))),
            "reference": f"INV-{self.digits(5)}",
        }

    def look_alike(self, thing):
        if self.chance(0.5):  # the next month's
            later = thing["date"] + datetime.timedelta(self.pick((28, 30, 31, 61)))
            return thing | {"date": later, "reference": f"INV-{self.digits(5)}"}
        return self.new() | {"payee": thing["payee"], "date": thing["date"]}

    def row(self, thing, style):
        booked = thing.get("side") == "b"
        delay = self.random.randint(min(1, self.delay), self.delay) if booked else 0
        return thing | {
            "payee": thing["payee"][:16].upper() if booked else thing["payee"],
            "date": style.date(thing["date"] + datetime.timedelta(delay)),
            "amount": style.habit("amount", ("{:.2f}", "{:g}", "{:,.2f}")).format(thing["amount"]),
        }
