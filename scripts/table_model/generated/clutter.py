"""What real lists add to a name, or take from it, while it still names the same thing."""

from .subject import faker_of

_TAGS = ("Ltd", "Online", "Official", "Store", "Dept", "c/o", "Ref", "No", "New", "Main", "Ex")


class Clutter:
    """One table's ways of spoiling names, and how often a row has each.

    Args:
        ways: How many it has.
    """

    def __init__(self, subject, ways):
        self.subject, self.random = subject, subject.random
        self.words = faker_of("en_US").get_words_list("noun")
        self.tags = [self._phrase() for _ in range(subject.pick((3, 8, 30)))]
        every = [
            *(self._tagged, self._tagged, self._described, self._described, self._numbered),
            *(self._coded, self._bracketed, self._thinned, self._thinned, self._cut),
            *(self._closed_up, self._reworded, self._reworded, self._shuffled),
        ]
        self.ways = [
            (way, subject.pick((0.2, 0.4, 0.7, 1))) for way in self.random.sample(every, ways)
        ]

    def __call__(self, name):
        words = name.split()
        for way, chance in self.ways:
            if words and self.subject.chance(chance):
                words = way(words)
        return " ".join(words)

    def _phrase(self):
        makers = (self.subject.invented, self._word, self._word, lambda: self.subject.pick(_TAGS))
        return [self.subject.pick(makers)() for _ in range(self.subject.pick((1, 1, 2, 3)))]

    def _word(self):
        return self.subject.pick(self.words).title()

    def _beside(self, words, more):
        return words + more if self.subject.chance(0.75) else more + words

    def _tagged(self, words):
        return self._beside(words, self.subject.pick(self.tags))

    def _described(self, words):
        return self._beside(words, self._phrase())

    def _numbered(self, words):
        return self._beside(words, [self.subject.digits(self.subject.pick((2, 4, 4, 5, 8)))])

    def _coded(self, words):
        return self._beside(words, [self.subject.letters(2) + self.subject.digits(4)])

    def _bracketed(self, words):
        aside = self.subject.pick((self._word().lower(), self.random.randint(1900, 2024)))
        return [*words, f"({aside})"]

    def _thinned(self, words):
        at = self.random.randrange(1, len(words)) if len(words) > 2 else len(words)
        return words[:at] + words[at + 1 :]

    def _reworded(self, words):
        fewer = self._thinned(words)
        return words if fewer == words else [*fewer, self._word()]

    def _cut(self, words):
        name = " ".join(words)
        return name[: max(14, round(len(name) * self.random.uniform(0.6, 0.9)))].split()

    def _closed_up(self, words):
        return ["".join(words[:2]), *words[2:]]

    def _shuffled(self, words):
        at = self.random.randrange(len(words))
        return words[at:] + words[:at]
