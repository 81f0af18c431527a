"""Texts in other scripts: their Latin spelling, and keys for how they sound."""

import re
import unicodedata
from functools import lru_cache

import polars as pl

from linkwright.text.normalise import bare_words, fold
from linkwright.text.rewriting import rewrite

_OTHER_LETTER = r"[\p{L}&&\P{Latin}&&\P{Common}]"
_OTHER_WORD = r"[\p{L}\p{M}&&\P{Latin}&&\P{Inherited}][\p{L}\p{M}&&\P{Latin}]*"
_OTHER_WORD_BUT_HAN = _OTHER_WORD.replace("Latin}", r"Latin}&&\P{Han}")
# Arabic's vowel marks, hamza and tatweel, and Hebrew's points, are written or not at will.
_OPTIONAL_MARKS = re.compile("[\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
_BEFORE_ROMANISING = str.maketrans({"ا": "a", "ٱ": "a", "ى": "ي", "ة": "ه", "ー": ""})

GREEK_LETTERS = {
    chr(point): unicodedata.name(chr(point)).split()[-1].lower().replace("lamda", "lambda")
    for point in range(ord("α"), ord("ω") + 1)
}

# In order. They join what transcriptions confuse: voiced and voiceless stops, l and r, and the
# vowels that Korean and Japanese put between consonants.
_SOUNDS = (
    ("eu", ""),
    ("eo", "o"),
    ("ae", "e"),
    ("ph", "p"),
    ("th", "t"),
    ("x", "ks"),
    ("c([eiy])", "s$1"),
    ("shch|t?sch|[cszt]h|t[sz]|d?[jz]h?", "s"),
    ("[cgq]h?|kh", "k"),
    ("[bfv]", "p"),
    ("d", "t"),
    (r"([aeiou])r([^aeiouy]|$)", "$1$2"),
    ("r", "l"),
    ("oo|ou|w", "u"),
    ("ee|y", "i"),
    (r"([^ ])h", "$1"),
    (r"([^aeiou ])e\b", "$1"),
    *((f"{letter}{{2,}}", letter) for letter in "aeiouklmnpst"),
)


def greek_names(texts: pl.Series) -> pl.Series:
    """Spell out the Greek letters that stand alone, as symbols.

    >>> greek_names(pl.Series(["TNFα and β-catenin", "Αθήνα"])).to_list()
    ['TNF alpha and beta-catenin', 'Αθήνα']
    """
    return rewrite(texts, r"[\p{Latin}\d]?\p{Greek}+[\p{Latin}\d]?", _spelled_out)


def romanised(texts: pl.Series, *, han: bool = False) -> pl.Series:
    """Write other scripts in Latin letters.

    Args:
        han: Chinese characters too. Many sound alike, so this is only for meeting Latin text.

    >>> romanised(pl.Series(["Чехов", "ｶﾒﾗ", "かめら", "北京"])).to_list()
    ['chekhov', 'kamera', 'kamera', '北京']
    """
    return rewrite(texts, _OTHER_WORD if han else _OTHER_WORD_BUT_HAN, _in_latin)


def in_other_script(texts: pl.Series) -> pl.Series:
    """Mark the texts with a word in any script but Latin."""
    return texts.str.contains(_OTHER_LETTER + "{2}")


def other_script_share(texts: pl.Series) -> float:
    """Return the share of such texts."""
    return len(in_other_script(texts).arg_true()) / max(texts.count(), 1)


def sound_keys(texts: pl.Series) -> pl.Series:
    """Return keys that are alike for a name and its transcription into another script.

    >>> sound_keys(pl.Series(["Miranda Otto", "미란다 오토", "Миранда Отто"])).unique().to_list()
    ['milanta oto']
    """
    key = pl.first()
    for pattern, sound in _SOUNDS:
        key = key.str.replace_all(pattern, sound)
    return bare_words(fold(romanised(texts, han=True))).to_frame().select(key).to_series()


def _spelled_out(match: str) -> str:
    if len(re.findall("[\u0370-\u03ff\u1f00-\u1fff]", match)) > 1:
        return match
    return " ".join(GREEK_LETTERS.get(letter.lower(), letter) for letter in match)


@lru_cache(maxsize=2**16)
def _in_latin(word: str) -> str:
    from anyascii import anyascii

    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", word))
    latin = anyascii(unicodedata.normalize("NFC", bare).translate(_BEFORE_ROMANISING))
    return re.sub("['`]", "", latin).lower() or word
