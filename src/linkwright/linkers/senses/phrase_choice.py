"""Whether English words that spell an entry are meant as it: "a new line of shoes" is not.

`scripts/sense_model/phrases.py` learns the weights, and each entry's record, from SemCor.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from linkwright.linkers.senses.function_words import DETERMINERS, FUNCTION_WORDS, PARTICLES
from linkwright.pipeline.judge import shipped_judges
from linkwright.text.numerals import NUMERALS
from linkwright.text.tokens import Token

RECORDS = Path(__file__).with_name("phrase_records.json")
# The property of a found mention that holds the chance that its span is the right one.
SPAN_PROBABILITY = "span_probability"

# How often the dictionary's corpus had a word, by part of speech.
WordCounts = Callable[[Token], Mapping[str | None, int]]


@dataclass(frozen=True)
class PhraseUse:
    """Some tokens that spell an entry.

    Args:
        entry: Its lemma and part of speech, as `candidates.write_reading` joins them.
        count: How often the dictionary's corpus had it.
        rarest: The same, for the rarest of its words. It is 0 in a dictionary with no counts.
        signs: What its shape and its neighbours say.
    """

    entry: str
    count: int
    rarest: int
    signs: Mapping[str, float]

    def features(self, meant: int, not_meant: int) -> dict[str, float]:
        """Describe this use, given how often SemCor's other uses were meant as the entry."""
        common = math.log1p(self.rarest)
        return {
            "times meant": math.log1p(meant),
            "times not meant": math.log1p(not_meant),
            "share meant": (meant - not_meant) / (meant + not_meant + 1),
            "count": math.log1p(self.count),
            "common words": common / (1 + meant + not_meant),
            "uncounted, of common words": common * (self.count == 0),
            **self.signs,
        }

    def probability(self) -> float:
        """Return the chance that the tokens are meant as the entry."""
        features = self.features(*_records().get(self.entry, (0, 0)))
        judge = shipped_judges(__package__)["phrase"]  # a sum, which arrays of one would slow
        terms = (weight * features[name] for name, weight in judge.weights.items())
        return 1 / (1 + math.exp(-sum(terms, judge.intercept)))


def signs_of(
    text: str, tokens: Sequence[Token], span: slice, pos: str | None, counts: WordCounts
) -> dict[str, float]:
    """Describe the tokens of a span, and the token on either side."""
    words, small = tokens[span], FUNCTION_WORDS["en"]
    first, last = words[0], words[-1]
    before = tokens[span.start - 1] if span.start and first.gap == " " else None
    after = next((token for token in tokens[span.stop :][:1] if token.gap == " "), None)
    previous, following = before.key if before else "", after.key if after else ""

    def share(token: Token | None, part: str) -> float:
        found = {} if token is None or token.key in small else counts(token)
        return found.get(part, 0) / (sum(found.values()) + 1)

    noun, verb, ends_small = pos in ("n", None), pos == "v", last.key in small
    particle = verb and last.key in PARTICLES
    signs = {
        "noun": noun,
        "verb": verb,
        "adverb": pos == "r",
        "long": len(words) > 2,
        "joined": any(text[word.start - 1] != " " for word in words[1:]),
        "capitals": text[last.start].isupper(),
        "starts with a function word": first.key in small,
        "starts with a numeral": first.key in NUMERALS,
        "ends with a function word": ends_small,
        "verb and particle": particle,
        "verb, particle and preposition": verb and len(words) == 3 and words[1].key in PARTICLES,
        "long verb before a determiner": verb and len(words) > 2 and following in DETERMINERS,
        "particle before a function word": particle and following in small - DETERMINERS,
        "function word before a determiner": ends_small and following in DETERMINERS,
        "function word at a stop": ends_small and after is None,
        "to before a verb": (last.key == "to") * share(after, "v"),
        "noun of an adjective": noun * share(first, "a"),
        "noun that starts as a verb": noun * share(first, "v"),
        "noun that ends as a verb": noun * share(last, "v"),
        "noun before of": noun and following == "of",
        "noun after a determiner": noun and previous in DETERMINERS,
        "verb that starts as a noun": verb * share(first, "n"),
        "before a noun": (not verb) * share(after, "n"),
        "before of": not noun and following == "of",
        "after a noun": share(before, "n"),
        "after an adjective": share(before, "a"),
    }
    return {name: float(value) for name, value in signs.items()}


@cache
def _records() -> dict[str, tuple[int, int]]:
    records: dict[str, tuple[int, int]] = json.loads(RECORDS.read_bytes())
    return records
