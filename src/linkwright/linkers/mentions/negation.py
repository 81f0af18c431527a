"""Whether a text denies what a mention names.

After Chapman et al., "A simple algorithm for identifying negated findings and diseases in
discharge summaries" (NegEx, 2001), and Harkema et al., "ConText" (2009): a cue reaches forwards or
backwards to the end of its clause.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import polars as pl

from linkwright.core.system.turns import give_way

_FORWARD_WORDS, _BACKWARD_WORDS = 20, 6
_MOST_CHARACTERS = 300
_REACH = _MOST_CHARACTERS + 100  # a cue's own length too


@dataclass(frozen=True)
class _Cues:
    """Alternatives of a regular expression, in which a space stands for any white space.

    Args:
        false: What looks like a cue and is none.
        before: Denies what follows.
        after: Denies what it follows.
        stops: Begins another clause.
        hints: Every cue of `before` and `after` holds one of these, in lower case.
    """

    false: str
    before: str
    after: str
    stops: str
    hints: str


_BE = "(?:is|are|was|were|(?:has|have|had) been)"
_SHOWN = "(?:seen|found|present|observed|detected|noted|identified|reported|evident|demonstrated)"
_CUES = {
    "en": _Cues(
        false=(
            r"not (?:only|just|necessarily|certain|sure|clear|known|uncommon|unusual|unlike"
            r"|cause\w*|improve\w*|respond\w*|explain\w*|affect\w*|prevent\w*|relieve\w*|resolve\w*)"
            r"|(?:cannot|can['’]t|\w*n['’]t|not)(?: yet)?(?: be| been)? (?:ruled? out|excluded?)"
            r"|no (?:\w+ )?(?:change|increase|decrease|improvement|difference|doubt|effect)s?"
            r"|without (?:difficulty|doubt)|(?:with|and) (?:or|and) without|whether or not"
            r"|gram[- ]negative|no\. ?\d|(?:to|must|should) (?:be )?rule[d]? out"
        ),
        before=(
            r"no|not|never|neither|nor|without|w/o|cannot|\w+n['’]t|den(?:y|ies|ied|ying)"
            r"|negative for|free (?:of|from)|absence of|none of|fail(?:s|ed)? to (?:show|reveal)"
            r"|rule[sd] out|exclude[sd]"
        ),
        after=(
            rf"{_BE} (?:\w+ly |all |both )?(?:absent|denied|negative(?! for)|excluded|ruled out)"
            rf"|{_BE} (?:not|never) {_SHOWN}|(?:could|can) ?not be {_SHOWN}|not {_SHOWN}"
            r"|(?:absent|denied|excluded|ruled out|negative)(?= ?(?:[.,;\n]|\Z))|(?<=-)free"
        ),
        stops=(
            r"but|however|although|though|yet|except|apart from|aside from|other than|whereas"
            r"|while|because|since|until|despite|due to|secondary to|cause of|which|who|when|so"
            r"|(?:and|,) ?(?:now |also |still )?(?:s?he|they|we|there|the patient|has|had|have"
            r"|is|was|were|reports?|reported|presents?|presented|shows?|showed|develop(?:s|ed)"
            r"|complain(?:s|ed))|positive for|only"
        ),
        hints=r"\b(?:no(?:r|ne)?\b|ne[vig]|without|w/o|den[yi]|free|absen|fail|rule|exclu)|n[o'’]t\b",
    ),
    "de": _Cues(
        false="nicht (?:nur|ausgeschlossen|auszuschließen)|keine (?:änderung|besserung)",
        before="kein(?:e[mnrs]?|erlei)?|ohne|nicht|nie(?:mals)?|weder|verneint|ausschluss",
        after=r"ausgeschlossen|nicht (?:nachweisbar|vorhanden|nachgewiesen)|verneint(?= ?[.,;])",
        stops="aber|jedoch|sondern|außer|obwohl|weil|wegen",
        hints="kein|ohne|ni[ce]|weder|verneint|ausschluss|ausgeschlossen",
    ),
    "fr": _Cues(
        false="pas seulement|non seulement|pas exclue?s?",
        before="pas|sans|aucune?|ni|jamais|absence d(?:e|(?=['’]))",
        after="exclue?s?|(?:est|sont) absente?s?",
        stops="mais|cependant|sauf|toutefois|car|qui",
        hints="pas|sans|aucun|ni|jamais|absen|exclu",
    ),
    "es": _Cues(
        false="no s[oó]lo|no se descarta|sin embargo",
        before="no|sin|ni|nunca|ning[uú]n[ao]?|niega|ausencia de|se descarta",
        after="descartad[ao]s?|ausentes?",
        stops="pero|aunque|excepto|salvo|porque|sino",
        hints="n[oiu]|sin|ausen|descarta",
    ),
}
# The end of a sentence, a list's item, or a line before another field.
_END = r"[.!?](?=\s|\Z)|;|\n\s*\n|\n(?=\s*(?:[-*•] |[^\n:]{1,30}:|(?-i:[A-Z][a-z])))"
_CONJUNCTION = re.compile(r"\b(?:and|or|und|et|y)\b")
# A form answers after the name: "Fever: no".
_ANSWER = re.compile(
    r"(?i)[ \t]*[:=?–-][ \t]*(?:no|none|nil|never|absent|negative|denie[sd]|nein|keine?|non)"
    r"(?=[ \t]*(?:[.,;\r\n]|\Z))"
)


def negated(readings: pl.DataFrame, texts: Sequence[str], language: str | None) -> pl.Series:
    """Say for each `document`, `start` and `end` whether it is denied. Null is "cannot tell".

    >>> span = pl.DataFrame({"document": 0, "start": [3, 14], "end": [8, 19]})
    >>> negated(span, ["No fever, but cough."], None).to_list()
    [True, False]
    """
    code = language or "en"
    verdicts: list[bool | None] = [None] * readings.height
    spans = enumerate(readings.select("document", "start", "end").iter_rows())
    asked = [
        (row, texts[document], start, end, *_sentence(texts[document], start, end))
        for row, (document, start, end) in (spans if code in _CUES else ())
        if document >= 0 and start is not None
    ]
    if asked:
        # Cues are dear to find, so only a sentence with a hint of one is searched.
        sentences = pl.Series([text[first:last].lower() for _, text, _, _, first, last in asked])
        hints = sentences.str.contains(_CUES[code].hints).to_list()
        cues_in = lru_cache(1)(lambda *sentence: list(_pattern(code).finditer(*sentence)))
        for (row, text, start, end, *sentence), hinted in zip(asked, hints, strict=True):
            verdicts[row] = bool(_ANSWER.match(text, end)) or (
                hinted and _is_denied(text, start, end, cues_in(text, *sentence))
            )
    return pl.Series("negated", verdicts, pl.Boolean)


def _sentence(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the part of a mention's sentence that a cue could reach from."""
    first, last = max(0, start - _REACH), end + _REACH
    stop = text.find(". ", end, last)
    return max(first, text.rfind(". ", first, start)), stop + 2 if stop >= 0 else last


def _is_denied(text: str, start: int, end: int, cues: list[re.Match[str]]) -> bool:
    give_way()
    if (place := bisect_right(cues, start, key=re.Match.end)) > 0:
        cue = cues[place - 1]
        if cue.lastgroup == "before" and _within(text, cue.end(), start, _FORWARD_WORDS):
            return True
    if (place := bisect_left(cues, end, key=re.Match.start)) < len(cues):
        cue = cues[place]
        if cue.lastgroup == "after" and _within(text, end, cue.start(), _BACKWARD_WORDS):
            between = text[end : cue.start()]
            if cue[0].lower() == "free":
                return between == "-"
            # In "has a cough, fever is absent", the comma ends a clause and not an item.
            return "," not in between or bool(_CONJUNCTION.search(between.rpartition(",")[2]))
    return False


def _within(text: str, start: int, end: int, words: int) -> bool:
    return end - start <= _MOST_CHARACTERS and len(text[start:end].split()) <= words


@cache
def _pattern(language: str) -> re.Pattern[str]:
    cues = _CUES[language]
    kinds = {"false": cues.false, "after": cues.after, "before": cues.before, "stop": cues.stops}
    spaced = {
        kind: re.sub(r"(?<!-) (\??)", lambda m: r"\s*" if m[1] else r"\s+", each)
        for kind, each in kinds.items()
    }
    words = "|".join(f"(?P<{kind}>{each})" for kind, each in spaced.items())
    return re.compile(rf"(?:\b|(?=,))(?:{words})(?!\w)|(?P<end>{_END})", re.IGNORECASE)
