"""The evidence that words which spell an alias are a mention, and not ordinary words."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from linkwright.core.arrays import Mask
from linkwright.core.system.turns import give_way
from linkwright.linkers.mentions.finding.casing import Casing
from linkwright.linkers.mentions.finding.hierarchy import Hierarchy
from linkwright.linkers.mentions.finding.lexicon import Lexicon
from linkwright.linkers.mentions.finding.matches import WAYS, Match
from linkwright.linkers.mentions.finding.scanning import Scanner
from linkwright.linkers.mentions.finding.words import is_symbol
from linkwright.text.english import is_adjective, is_english, uninflected
from linkwright.text.frequency import zipf

# Each feature, and how an explanation words it where it counts against a span.
FEATURES = {
    "several_words": "",
    "one_rare_word": "",
    "common_word": "it is a common word",
    "common_synonym": "it is a common word, and not the concept's main name",
    "everyday_word": "it is an everyday word",
    "loose_word": "the alias is not an exact synonym",
    "loose_phrase": "the alias is not an exact synonym",
    "far_synonym": "the alias is far in meaning from the concept's main name",
    "off_topic": "the alias is far in meaning from most of the knowledge base",
    "many_names": "the concept has few aliases, so it may be seldom spoken of",
    "general_concept": "the concept is very general",
    "shared_head": "many names end in this word",
    "working_word": "the knowledge base uses this word to name or define many other concepts",
    "side_branch": "the concept lies outside the main branch",
    "short": "it is very short",
    "other_case": "the alias is a symbol with other capitals",
    "shouted_word": "it is an ordinary word in a sentence of capitals",
    "lowered_name": "it is an ordinary word, without the name's capital",
    "opening_word": "it is an ordinary word that opens a sentence",
    "shared_name": "several concepts bear this name, and others may too",
    "inside_name": "it is part of a longer name",
    "nested": "it is inside a longer mention",
    "before_noun": "a noun follows it",
    "after_modifier": "another word qualifies it",
    "hyphenated": "a hyphen joins it to another word",
    "plain_adjective": "it is an adjective",
    "derived": "its words have other endings than the alias's",
    "reordered": "its words are in another order than the alias's",
    **{way: f"it was found as {what}" for way, what in WAYS.items()},
}

_NEXT = 40  # characters
_RARE, _ORDINARY = 3.0, 3.5
# In steps of `zipf`. Beyond these, being rarer or commoner says no more.
_TECHNICAL, _EVERYDAY = 2.0, 4.5
_FAMILIAR, _COMMONEST = 4.0, 5.5
_HYPHEN = re.compile(r"\w[-‐‑]\w")


def describe_matches(text: str, matches: Sequence[Match], scanner: Scanner) -> pl.DataFrame:
    """Return the `FEATURES` of matches, which come by start and with the longer first."""
    rows = [_features(text, match, scanner.lexicon, scanner.hierarchy) for match in matches]
    table = {name: np.array([row.get(name, 0) for row in rows], float) for name in FEATURES}
    table["nested"] = _nested(matches) * 1.0
    far, off = scanner.topic.distances([match.alias for match in matches]).T
    # A few names show no topic, and someone who lists a few synonyms means each of them.
    crowding = scanner.lexicon.crowding
    return pl.DataFrame(table | {"far_synonym": crowding * far, "off_topic": crowding * off})


def _nested(matches: Sequence[Match]) -> Mask:
    """Mark the matches that lie inside an earlier one."""
    ends = np.array([match.end for match in matches], np.int64)
    return ends <= np.maximum.accumulate(np.append(-1, ends))[:-1]


def _features(text: str, match: Match, lexicon: Lexicon, hierarchy: Hierarchy) -> dict[str, float]:
    give_way()
    start, end, alias, way = match
    written, casing = text[start:end], Casing(text, start, end)
    ours, theirs = (
        [uninflected(word.form) for word in lexicon.words_of(each) if not word.linking]
        for each in (written, alias.spelling)
    )
    following = list(lexicon.words_of(text[start : end + _NEXT]))
    last = sum(word.end <= end - start for word in following) - 1
    features = {
        "several_words": len(ours) > 1,
        "loose_phrase" if len(ours) > 1 else "loose_word": alias.loose,
        "many_names": lexicon.crowding * hierarchy.prominence(alias.id),
        "general_concept": hierarchy.generality(alias.id),
        "side_branch": hierarchy.aside(alias.id),
        "before_noun": way != "adjective" and not lexicon.ends_phrase(following, last),
        "after_modifier": _is_qualified(text, start, lexicon),
        "hyphenated": any(_HYPHEN.match(text, at) for at in (max(0, start - 2), end - 1)),
        "inside_name": (
            lexicon.capitals_mark_names
            and written[0].isupper()
            and not is_symbol(written.split()[0])
            and casing.beside_name
            and not (casing.in_heading or casing.in_capitals)
        ),
        way: True,
    }
    if way == "spelled":
        features["derived"] = sorted(ours) != sorted(theirs)
        features["reordered"] = ours[0][:3] != theirs[0][:3]
    if len(ours) == 1 and way != "abbreviation":
        features |= _alone(written, match, casing, lexicon)
    return features


def _is_qualified(text: str, start: int, lexicon: Lexicon) -> bool:
    """Tell whether a word of the knowledge base's names stands before, and may belong to it."""
    words = list(lexicon.words_of(text[max(0, start - _NEXT) : start + 1]))
    if len(words) < 2 or words[-1].gap or (before := words[-2]).linking:
        return False
    return lexicon.opens_names(before)


def _alone(written: str, match: Match, casing: Casing, lexicon: Lexicon) -> dict[str, float]:
    """Return the features of one word, which has no neighbour to confirm it."""
    alias, plain = match.alias, written.lower()
    frequency = zipf(written, lexicon.language)
    ordinary = frequency > _ORDINARY and (lexicon.language != "en" or is_english(plain))
    symbol = is_symbol(alias.spelling) and lexicon.has_case
    named = lexicon.proper_names and alias.text[0].isupper() and not symbol
    # A capital that the sentence did not give shows that it is not the ordinary word.
    marked = (symbol or named) and written[0].isupper() and not casing.in_capitals
    common = 0 if marked else max(min(frequency, _EVERYDAY) - _TECHNICAL, 0)
    common *= 1 if alias.loose else lexicon.crowding
    everyday = 0 if marked else min(max(frequency - _FAMILIAR, 0), _COMMONEST - _FAMILIAR)
    is_word = ordinary and lexicon.is_common_noun(plain)
    return {
        "one_rare_word": not symbol and len(written) > 4 and frequency < _RARE,
        "common_word": common,
        "common_synonym": common * (not alias.preferred),
        "everyday_word": everyday * (1 if alias.loose else lexicon.crowding),
        "shared_head": match.way == "spelled" and lexicon.head_share(plain),
        "working_word": match.way == "spelled" and lexicon.use_share(plain),
        "short": lexicon.crowding * (written.isascii() and len(written) <= 3 - (not symbol)),
        "other_case": symbol and not written.startswith(alias.spelling[:2]),
        "shouted_word": symbol and ordinary and casing.in_capitals,
        "lowered_name": named and is_word and written.islower() and casing.text_has_capitals,
        "shared_name": named and lexicon.is_shared(alias),
        "opening_word": named and is_word and casing.opens_sentence,
        "plain_adjective": match.way == "spelled" and not marked and is_adjective(plain),
    }
