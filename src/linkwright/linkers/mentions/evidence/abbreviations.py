"""Abbreviations that a document defines.

After Schwartz and Hearst, "A simple algorithm for identifying abbreviation definitions in
biomedical text" (PSB 2003). Marked mentions add the definitions that their rule misses.
"""

import re
from collections.abc import Iterable, Mapping

_BRACKETED = re.compile(r"[(\[]\s*([^()\[\];,]{2,80}?)\s*[)\];,]")
_TO_CLAUSE_END = re.compile(r"(?s).*(?:[.;:!?]\s|[(\[])")
_WORD = re.compile(r"[^\W_]+")
_PAIR = re.compile(r"(?s)(.*\w)(?:/| and | or )([\w -]+)")
_LONGEST_SHORT = 10
_LONGEST_PAIRED = 4  # words
_REACH = 200


def is_short_form(text: str) -> bool:
    """Tell whether a text looks like an abbreviation, and not like a word or a number."""
    return (
        2 <= len(text) <= _LONGEST_SHORT
        and text.count(" ") < 2
        and text[0].isalnum()
        and text != text.lower()
        and not (len(text) > 3 and text.istitle() and text.replace(" ", "").isalpha())
    )


def definitions(text: str, mentions_by_end: Mapping[int, str] | None = None) -> dict[str, str]:
    """Return the long form of each short one, as first defined.

    Args:
        mentions_by_end: Marked mentions. One just before a bracket is the likeliest long form.

    >>> definitions("We saw fish-eye disease (FED) twice.")
    {'FED': 'fish-eye disease'}
    """
    found: dict[str, str] = {}
    for match in _BRACKETED.finditer(text):
        inside, start = match[1], max(0, match.start() - _REACH)
        if inside in found:
            continue
        before = text[start : match.start()].rstrip()
        if paired := _paired(inside, before):
            found = paired | found
            continue
        if is_short_form(inside):
            ended = _TO_CLAUSE_END.match(before)
            short, long = inside, _long_form(inside, before[ended.end() :] if ended else before)
            marked = (mentions_by_end or {}).get(start + len(before))
            if marked and len(marked) > len(short) and (long or _shares_letters(short, marked)):
                long = marked if not long or len(marked) > len(long) else long
        else:
            short = before.rpartition(" ")[2]
            long = _long_form(short, inside) if is_short_form(short) else None
        if long and short not in long.split():
            found.setdefault(short, long)
    return found


def spelled_out(short: str, names: Iterable[str]) -> str | None:
    """Return the first name whose initials are the letters of a short form."""
    letters = "".join(_WORD.findall(short.lower()))
    for name in names:
        if name[:1].lower() == letters[:1]:
            initials = "".join(word[0] for word in _WORD.findall(name.lower()))
            if initials == letters and len(name) > 2 * len(short):
                return name
    return None


def expand(text: str, long_forms: Mapping[str, str]) -> str:
    """Write out the abbreviations in a mention, and drop those that it defines itself.

    >>> expand("mild FED", {"FED": "fish-eye disease"})
    'mild fish-eye disease'
    """
    # The latest first, since a long form may use an abbreviation that was defined before it.
    for short, long in reversed(list(long_forms.items())):
        if short[:-1] not in text:
            continue
        if short.endswith("s") and short not in text and short[:-1].isupper():
            short = short[:-1]
        if not (used := re.search(rf"(?<![^\W_]){re.escape(short)}s?(?![^\W_])", text)):
            continue
        before, after = text[: used.start()], text[used.end() :]
        if before.rstrip().endswith("(") and long.lower()[-4:] in before.lower():
            text = before.rstrip("( ") + after.lstrip().removeprefix(")")
        else:
            text = before + long + after
    return text


def _long_form(short: str, clause: str, fewest_words: int = 0) -> str | None:
    """Match the short form's characters from the right; its first must begin a word."""
    letters = [letter.lower() for letter in short if letter.isalnum()]
    most = max(min(len(letters) + 5, 2 * len(letters)), fewest_words)
    window = " ".join(clause.rsplit(None, most)[-most:])
    lowered = window.replace("İ", "I").lower()  # the one letter that grows in lower case
    at = len(window)
    for letter in reversed(letters):
        if (at := lowered.rfind(letter, 0, at)) < 0:
            return None
    while at > 0 and lowered[at - 1].isalnum():
        if (at := lowered.rfind(letters[0], 0, at)) < 0:
            return None
    long = window[window.rfind(" ", 0, at) + 1 :]
    return long if len(long) > len(short) else None


def _paired(inside: str, before: str) -> dict[str, str]:
    """Read "hearing loss and tinnitus (HL/T)" as two definitions."""
    shorts = inside.split("/")
    if len(shorts) != 2 or not all(short.isalpha() and len(short) < 6 for short in shorts):
        return {}
    if not (parts := _PAIR.fullmatch(before)):
        return {}
    first, second = (
        _long_form(shorts[0], parts[1], _LONGEST_PAIRED),
        _long_form(shorts[1], parts[2]),
    )
    return {shorts[0]: first, shorts[1]: parts[2]} if first and second == parts[2] else {}


def _shares_letters(short: str, long: str) -> bool:
    letters = {letter for letter in short.lower() if letter.isalpha()}
    return len(letters & set(long.lower())) >= max(2, len(letters) - 1)
