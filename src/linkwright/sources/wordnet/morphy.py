"""Undoing English inflection by the rules of WordNet's morphy(7WN)."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

Irregular = Mapping[tuple[str, str], Sequence[str]]

_RULES = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
}
_ENDINGS = {pos: [rule.split(":") for rule in rules.split()] for pos, rules in _RULES.items()}
_MOST_COMBINATIONS = 256


def possible_bases(form: str, pos: str, irregular: Irregular) -> Iterator[str]:
    """Yield a form itself, then what it may be inflected from. Not all of these are words."""
    yield from _word_bases(form, pos, irregular)
    if "_" in form or "-" in form:
        words = re.split("[_-]", form)
        joints = [*re.findall("[_-]", form), ""]
        choices = [dict.fromkeys(_word_bases(word, pos, irregular)) for word in words]
        for bases in islice(product(*choices), _MOST_COMBINATIONS):
            yield "".join(base + joint for base, joint in zip(bases, joints, strict=True))


def _word_bases(word: str, pos: str, irregular: Irregular) -> Iterator[str]:
    yield word
    if (word, pos) in irregular:
        yield from irregular[word, pos]
    elif pos == "n" and word.endswith("ful"):
        yield from (f"{base}ful" for base in _word_bases(word[:-3], pos, irregular))
    elif pos != "n" or (len(word) > 2 and not word.endswith("ss")):
        for ending, replacement in _ENDINGS.get(pos, ()):
            if word.endswith(ending) and word != ending:
                yield word.removesuffix(ending) + replacement
