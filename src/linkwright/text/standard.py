"""One spelling for texts that say the same in different ways, whatever kind of value they are."""

import polars as pl

from linkwright.text.amounts import AMOUNT_SIGN, UNIT_WORDS, unify_amounts
from linkwright.text.normalise import fold
from linkwright.text.numerals import NUMERAL_SIGN, NUMERAL_WORDS, in_digits
from linkwright.text.rewriting import any_word, per_distinct, replace_words, rewrite
from linkwright.text.scripts import greek_names, romanised


def _short_forms(rows: str) -> dict[str, str]:
    return {word: short for short, *words in map(str.split, rows.split(",")) for word in words}


STREET_WORDS = _short_forms(
    """st street str strasse, ave avenue av, rd road, blvd boulevard boul, dr drive, ln lane,
    ct court, pl place, sq square, cl close, cres crescent, terr terrace, hwy highway,
    pkwy parkway, cir circle, gdns gardens"""
)
# Written in full, a legal form would outweigh the name beside it.
LEGAL_FORMS = {
    "public limited company": "plc",
    "limited liability company": "llc",
    "limited liability partnership": "llp",
    "limited partnership": "lp",
    "gesellschaft mit beschrankter haftung": "gmbh",
    "aktiengesellschaft": "ag",
    "kommanditgesellschaft": "kg",
    "aktiebolag": "ab",
    "aktiebolaget": "ab",
    "naamloze vennootschap": "nv",
    "besloten vennootschap": "bv",
    "societe anonyme": "sa",
    "sociedad anonima": "sa",
    "sociedad limitada": "sl",
    "societa per azioni": "spa",
    "societe a responsabilite limitee": "sarl",
    "spolka z ograniczona odpowiedzialnoscia": "sp z oo",
    "kabushiki kaisha": "kk",
    "obshchestvo s ogranichennoy otvetstvennostyu": "ooo",
    "otkrytoe aktsionernoe obshchestvo": "oao",
    "zakrytoe aktsionernoe obshchestvo": "zao",
    "publichnoe aktsionernoe obshchestvo": "pao",
}
UNSPACED_FORMS = {
    **dict.fromkeys(["株式会社", "㈱", "（株）", "(株)", "주식회사", "㈜", "(주)"], " kk "),
    **dict.fromkeys(["有限会社", "㈲", "（有）", "(有)"], " yk "),
    **dict.fromkeys(["股份有限公司", "有限责任公司", "有限責任公司", "有限公司"], " ltd "),
    "合同会社": " gk ",
}
_OTHER_WORDS = _short_forms(
    """st saint, mt mount, apt apartment, ste suite, bldg building, ltd limited, inc incorporated,
    corp corporation, co company, bros brothers, jr junior jnr, sr senior snr, vol volume"""
)
_ABBREVIATIONS = STREET_WORDS | LEGAL_FORMS | _OTHER_WORDS
STREET_WORD = any_word({*STREET_WORDS.values(), "way"})
_COMPASS = {"n": "north", "s": "south", "e": "east", "w": "west"}
_POINT = r"(?:[ns][ew]?|[ew])"
_SHORT_DIRECTION = rf"^\d+ {_POINT}\b\.? |{STREET_WORD}\.?,? {_POINT}(?:$|[ ,.])"
# A lowered text with none of these is standard already, which one pass over it can tell.
_SIGNS = (
    rf"[^ -%'-~]|^ | $|\b[a-z]\.[a-z](?:\.|$)|{any_word(_ABBREVIATIONS)}|{_SHORT_DIRECTION}"
    rf"|{NUMERAL_SIGN}|{AMOUNT_SIGN}"
)
# The same by runs of letters, for a compiled loop: the words that are simply replaced, and those
# that call for more: anywhere, after a space, or after a digit.
SHORT_FORMS = {word: short for word, short in _ABBREVIATIONS.items() if " " not in word}
_PHRASES = (set(phrase.split()) - set(SHORT_FORMS) for phrase in _ABBREVIATIONS if " " in phrase)
SIGN_WORDS = (
    NUMERAL_WORDS[0] | {"fl", *(max(sorted(words), key=len) for words in _PHRASES)},
    NUMERAL_WORDS[1] | {*_COMPASS, "ne", "nw", "se", "sw"},
    NUMERAL_WORDS[2] | UNIT_WORDS,
)
_FEW, _SHORT = 3_000, 300

_recent: dict[str, str] = {}


def standardised(texts: pl.Series) -> pl.Series:
    """Fold texts, and write their scripts, numerals, units and common abbreviations one way.

    Punctuation stays, and null becomes empty. A text's result owes nothing to the others.

    >>> standardised(pl.Series(["Aspirin 0.5 g", "12 W. Elm Street", "A & B N.V."])).to_list()
    ['aspirin 500mg', '12 west elm st', 'a and b nv']
    """
    texts = texts.fill_null("")
    if len(texts) > _FEW:
        lowered = texts.str.to_lowercase()
        rows = lowered.str.contains(_SIGNS).arg_true()
        return lowered.scatter(rows, per_distinct(texts.gather(rows), _standardised))
    # For few texts the patterns cost more than the work, and a job asks about the same again.
    listed = texts.to_list()
    found = {text: _recent.get(text) for text in listed}
    if new := [text for text, standard in found.items() if standard is None]:
        made = dict(zip(new, _standardised(pl.Series(new)), strict=True))
        if len(_recent) > 10 * _FEW:
            _recent.clear()
        _recent.update(item for item in made.items() if len(item[0]) <= _SHORT)
        found.update(made)
    return pl.Series(texts.name, [found[text] for text in listed], pl.String)


def latin_folded(texts: pl.Series) -> pl.Series:
    """Fold texts, with other scripts but Han in Latin letters, and lone Greek letters named."""
    other = (texts.str.len_bytes() > texts.str.len_chars()).arg_true()
    if len(other):
        units = texts.gather(other).str.replace_all(r"[µμ]([gl])\b", "u$1")
        texts = texts.clone().scatter(other, romanised(greek_names(units)))
    return fold(texts)


def _standardised(texts: pl.Series) -> pl.Series:
    texts = (
        latin_folded(texts.str.replace_many(UNSPACED_FORMS))
        .str.replace_all(r"\s+&\s+", " and ")
        .str.strip_chars()
    )
    texts = texts.str.replace_all(r"\b([a-z]\.[a-z]\.)([a-z]{2})", "$1 $2")
    texts = rewrite(texts, r"\b(?:[a-z]\.){2,}(?:[a-z]\b)?|\b[a-z]\.[a-z]$", _without_dots)
    texts = rewrite(replace_words(texts, _ABBREVIATIONS), _SHORT_DIRECTION, _with_direction)
    return unify_amounts(in_digits(texts))


def _without_dots(initials: str) -> str:
    return initials.replace(".", "")


def _with_direction(text: str) -> str:
    before, point = text.split(" ")[:2]
    letters = point.strip(".,")
    after = text[len(before) + 1 + len(letters) :].removeprefix(".")
    return f"{before} {''.join(map(_COMPASS.__getitem__, letters))}{after}"
