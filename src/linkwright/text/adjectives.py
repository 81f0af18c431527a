"""The nouns that English adjectives stand for: "retinal" for retina, "Turkish" for Turkey."""

from functools import lru_cache

from linkwright.text.english import is_english, is_proper_noun
from linkwright.text.frequency import zipf

_SHORTEST_NOUN, _SHORTEST_STEM = 4, 3
# In steps of `zipf`. "Normal" is far commoner than "norm", so it has a meaning of its own.
_MOST_COMMONER, _USUAL_PLURAL = 0.3, 0.8
_RARE, _COMMON, _EVERYDAY = 3.3, 4.0, 4.6

# Each ending, and what may stand in its place; `-` is nothing. The likeliest noun comes first.
_OF_THINGS = {
    "omatous": "oma",
    "onic": "o",
    "etic": "e es",
    "otic": "osis",
    "astic": "asia",
    "ular": "le",
    "eal": "us",
    "ial": "-",
    "al": "- a e um us",
    "ic": "- e a ia y us ism",
    "ar": "a um us",
}
_OF_PLACES = {
    "an": "a o e any as",
    "ean": "e ea",
    "ian": "ia - y a",
    "ese": "- a on e",
    "ish": "en ey",
    "i": "-",
    "er": "-",
}
_IRREGULAR = {
    "Afghan": "Afghanistan",
    "American": "United States|United States of America|USA|America",
    "Argentine": "Argentina",
    "Argentinian": "Argentina",
    "Belgian": "Belgium",
    "British": "United Kingdom|Great Britain|Britain|UK",
    "Briton": "United Kingdom|Great Britain|Britain|UK",
    "Congolese": "Congo",
    "Cypriot": "Cyprus",
    "Czech": "Czechia|Czech Republic",
    "Dane": "Denmark",
    "Danish": "Denmark",
    "Dutch": "Netherlands|The Netherlands|Holland",
    "Emirati": "United Arab Emirates",
    "English": "England",
    "Filipino": "Philippines",
    "Finn": "Finland",
    "Finnish": "Finland",
    "Flemish": "Flanders",
    "French": "France",
    "Ghanaian": "Ghana",
    "Greek": "Greece",
    "Icelandic": "Iceland",
    "Irish": "Ireland",
    "Kazakh": "Kazakhstan",
    "Kyrgyz": "Kyrgyzstan",
    "Laotian": "Laos",
    "Malagasy": "Madagascar",
    "Monegasque": "Monaco",
    "Mozambican": "Mozambique",
    "Nigerien": "Niger",
    "Norwegian": "Norway",
    "Panamanian": "Panama",
    "Peruvian": "Peru",
    "Philippine": "Philippines",
    "Polish": "Poland",
    "Portuguese": "Portugal",
    "Saudi": "Saudi Arabia",
    "Scot": "Scotland",
    "Scottish": "Scotland",
    "Slovak": "Slovakia",
    "Somali": "Somalia",
    "Spaniard": "Spain",
    "Spanish": "Spain",
    "Swede": "Sweden",
    "Swiss": "Switzerland",
    "Tajik": "Tajikistan",
    "Thai": "Thailand",
    "Togolese": "Togo",
    "Turk": "Turkey|Türkiye",
    "Turkish": "Turkey|Türkiye",
    "Turkmen": "Turkmenistan",
    "Uzbek": "Uzbekistan",
    "Welsh": "Wales",
}


@lru_cache(maxsize=2**16)
def nouns_of(word: str) -> tuple[str, ...]:
    """Return what an adjective or a demonym may be made from, likeliest first.

    Most are no words, so look them up. Those of a demonym have its capital.

    >>> "embryo" in nouns_of("embryonic"), nouns_of("Nigerians")[0], nouns_of("normal")[:1]
    (True, 'Nigeria', ())
    """
    if not word.isalpha():
        return ()
    places = _places(word) if word.istitle() else []
    things = [] if is_proper_noun(word) and places else _things(word.lower())
    return (*places, *things)


def _places(word: str) -> list[str]:
    singular = word if word in _IRREGULAR else word.removesuffix("s")
    if singular in _IRREGULAR:
        return _IRREGULAR[singular].split("|")
    is_ordinary = is_english(singular.lower()) and not is_proper_noun(singular)
    return [] if is_ordinary and zipf(singular) > _COMMON else _undone(singular, _OF_PLACES)


def _things(word: str) -> list[str]:
    nouns = _undone(word, _OF_THINGS)
    if not nouns or zipf(word) > _EVERYDAY:
        return []
    # "Signals" shows that "signal" is a noun itself; "genetics" shows nothing of "genetic".
    if not word.endswith("ic") and zipf(f"{word}s") > max(zipf(word) - _USUAL_PLURAL, _RARE):
        return []
    # What is alcoholic has to do with alcohol, and so not with alcoholism.
    if is_english(word[:-2]) and zipf(word[:-2]) > zipf(word):
        return [word[:-2], *(noun for noun in nouns if not noun.startswith(word[:-2]))]
    return [noun for noun in nouns if zipf(word) <= max(zipf(noun), _RARE) + _MOST_COMMONER]


def _undone(word: str, endings: dict[str, str]) -> list[str]:
    nouns = [
        word.removesuffix(ending) + other.strip("-")
        for ending, others in endings.items()
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM
        for other in others.split()
    ]
    return [noun for noun in dict.fromkeys(nouns) if len(noun) >= _SHORTEST_NOUN]
