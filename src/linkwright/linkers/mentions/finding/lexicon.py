"""A knowledge base's aliases, looked up by the roots of their words in any order."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import polars as pl

from linkwright.linkers.mentions.finding.casing import lists_proper_names
from linkwright.linkers.mentions.finding.matches import Alias
from linkwright.linkers.mentions.finding.swaps import Bag, learn_swaps
from linkwright.linkers.mentions.finding.words import ARTICLES, Word, is_symbol, spellings, words_of
from linkwright.text.adjectives import nouns_of
from linkwright.text.english import (
    has_adverb,
    is_adjective,
    is_english,
    is_ordinary_word,
    is_stop_word,
    root,
    uninflected,
)
from linkwright.text.frequency import zipf
from linkwright.text.tokens import is_unspaced

LONGEST_ALIAS = 40  # in words
_LONGEST_REWORDED = 6
# A small knowledge base shows little of what its words are used for.
_FEW_CONCEPTS = 200
_CAPITALISE_NOUNS = ("de", "lb")
# In steps of `zipf`: function words are commoner than this, and a noun's plural is about as common.
_FUNCTION_WORD, _RARE_PLURAL = 5.4, 1.6
_LONGEST_SYMBOL = 5
_FEWEST_QUALIFIED = _FEWEST_HEADED = 3
_ADJECTIVE_ENDINGS = ("al", "ar", "ic", "ous", "ive", "ing")


class Lexicon:
    """Answers which alias, if any, some words spell.

    Args:
        aliases: Columns `id`, `text`, `preferred` and `loose`.
        descriptions: Columns `id` and `text`.
        language: Whose inflections are undone.

    Attributes:
        aliases: By their bag of roots, preferred ones first.
        swaps: The words that the aliases use for one another.
        has_case: Whether capitals mark a symbol, which they do not where even phrases have them.
        crowding: From 0 to 1. The more concepts, the likelier that a word is a name by accident.
        proper_names: Whether the names are of the kind that always has a capital.
    """

    def __init__(self, aliases: pl.DataFrame, descriptions: pl.DataFrame, language: str) -> None:
        self.language = language
        self.aliases: dict[Bag, list[Alias]] = {}
        self._qualified: Counter[str] = Counter()
        self._heads: Counter[str] = Counter()
        ordered = aliases.sort(~pl.col("preferred"), "loose", "text", "id")
        for text, id_, preferred, loose in ordered.select(Alias._fields[:4]).iter_rows():
            for spelling in spellings(text):
                words = list(self.words_of(spelling))
                if 0 < len(words) <= LONGEST_ALIAS and (bag := _bag(words)):
                    alias = Alias(text, id_, preferred, loose, spelling)
                    self.aliases.setdefault(bag, []).append(alias)
                    if len(words) > 1 and spelling == text:
                        self._qualified[words[0].form] += 1
                        self._heads[root(words[-1].form)] += preferred
        self.swaps = learn_swaps({bag: [a.id for a in own] for bag, own in self.aliases.items()})
        self._roots = {word for bag in self.aliases for word in bag}
        self.longest = max(map(len, self.aliases), default=0)
        phrases = aliases["text"].filter(aliases["text"].str.contains(r"\p{L} \p{L}"))
        self.has_case = bool(2 * phrases.str.contains(r"\p{Ll}").sum() >= len(phrases))
        names = aliases["text"].filter(aliases["preferred"])
        self._concepts = len(names)
        self._uses = _uses(pl.concat([aliases.select("id", "text"), descriptions.drop_nulls()]))
        self.crowding = len(names) / (len(names) + _FEW_CONCEPTS)
        self.capitals_mark_names = language not in _CAPITALISE_NOUNS
        self.proper_names = self.capitals_mark_names and lists_proper_names(names)

    def words_of(self, text: str) -> Iterator[Word]:
        """Yield a text's words, in this lexicon's language."""
        return words_of(text, self.language)

    def head_share(self, word: str) -> float:
        """Return how far the main names end in a word, as "cell" does in a list of cells."""
        forms = [each.form for each in self.words_of(word)]
        return math.sqrt(self._heads[root(forms[-1])] / (self._concepts + _FEW_CONCEPTS))

    def use_share(self, word: str) -> float:
        """Return how far the concepts' names and descriptions use a word."""
        return math.sqrt(
            self._uses.get(word.removesuffix("s"), 0) / (self._concepts + _FEW_CONCEPTS)
        )

    def is_shared(self, alias: Alias) -> bool:
        """Tell whether another concept has the same alias."""
        others = self.aliases[_bag(list(self.words_of(alias.spelling)))]
        return any(other.text == alias.text and other.id != alias.id for other in others)

    def is_common_noun(self, word: str) -> bool:
        """Tell a word such as "turkey" from one such as "kenya", which is only ever a name."""
        return self.language != "en" or is_ordinary_word(word)

    def noun_of(self, written: str) -> Alias | None:
        """Return the alias that an adjective or a demonym, of one word or two, is made from."""
        opening, space, last = written.rpartition(" ")
        for noun in nouns_of(last) if self.language == "en" else ():
            name = opening + space + noun
            for alias in self.aliases.get(_bag(list(words_of(name))), ()):
                fits = alias.text == name if noun[0].isupper() else alias.text.lower() == name
                if fits and not is_symbol(alias.text[:3] if len(name) > 3 else ""):
                    return alias
        return None

    def knows(self, word: Word) -> bool:
        """Tell whether the word can be part of a mention."""
        return word.linking or root(word.form) in self._roots

    def may_qualify(self, word: Word) -> bool:
        """Tell a word such as "lower" from one such as "also", which describes no noun."""
        return not is_stop_word(word.form) or self.opens_names(word)

    def opens_names(self, word: Word) -> bool:
        """Tell a word that begins several names, such as "familial"."""
        return self._qualified[word.form] >= _FEWEST_QUALIFIED

    def ends_phrase(self, words: Sequence[Word], place: int) -> bool:
        """Tell whether a noun phrase can end at a word, as "skin" cannot in "skin fibroblasts"."""
        if place + 1 == len(words) or (after := words[place + 1]).gap or after.linking:
            return True
        if self._heads[root(after.form)] >= _FEWEST_HEADED:
            return False
        return is_stop_word(after.form) or after.form.endswith(("ed", "ing", "ly"))

    def look_up(self, words: Sequence[Word], text: str) -> Alias | None:
        """Return the alias that these words of `text` spell most closely."""
        bag = _bag(words)
        if own := self.aliases.get(bag):
            fitting = [(fit, a) for a in own if (fit := self._fit(words, text, a)) is not None]
            # A name in the plural is nearer than a synonym that is only related.
            return min(fitting, key=lambda p: p[0] + 2.5 * p[1].loose)[1] if fitting else None
        if not 1 < len(bag) <= _LONGEST_REWORDED or any(word.gap for word in words[1:]):
            return None
        if any(len(word.form) <= 2 for word in (words[0], words[-1])) or has_object(words):
            return None
        for reworded in self._rewordings(bag):
            for alias in self.aliases.get(reworded, ()):
                if not dangles(words[-1], list(self.words_of(alias.spelling))):
                    return alias
        return None

    def _rewordings(self, bag: Bag) -> Iterator[Bag]:
        """Yield the bag with one word swapped."""
        for place, word in enumerate(bag):
            for other in filter(None, self.swaps.sure.get(word, ())):
                yield tuple(sorted((*bag[:place], other, *bag[place + 1 :])))

    def _fit(self, words: Sequence[Word], text: str, alias: Alias) -> int | None:
        """Return how far the words are from an alias with the same roots; `None` if too far."""
        named = list(self.words_of(alias.spelling))
        ours, theirs = ([w for w in side if not w.linking] for side in (words, named))
        if len(ours) == 1 and not self._stands_alone(ours[0], text, theirs[0], alias):
            return None
        if len(ours) == 1 and len(named) > 1:  # "Hague" alone is not "The Hague"
            before = text[max(0, ours[0].start - theirs[0].start) : ours[0].start]
            if before.lower() != alias.spelling[: theirs[0].start].lower() or named[-1].linking:
                return None
        symbols = {w.form for w in theirs if is_symbol(alias.spelling[w.start : w.end])}
        lowered = (w.form in symbols and _is_small_word(w, text) for w in ours)
        if alias.spelling != alias.text and any(lowered):
            return None  # "at 1" is not AT1
        in_order = [root(w.form) for w in ours] == [root(w.form) for w in theirs]
        if any(word.gap for word in words[1:]):
            pairs = zip(ours[1:], theirs[1:], strict=True)
            if not in_order or any(a.gap and a.gap != b.gap for a, b in pairs):
                return None
            if any(word.gap and word.linking for word in words) and len(words) != len(named):
                return None
        if len(ours) > 1 and dangles(words[-1], named):
            return None
        if has_object(words) and not has_object(named):
            return None
        if not in_order:
            if is_unspaced(ours[0].form) or len(ours[0].form) == 1 or turns_head(words, named):
                return None
            return 4
        if text[words[0].start : words[-1].end] == alias.text:
            return 0
        if [w.form for w in ours] == [w.form for w in theirs]:
            return 1
        return 2 + any(
            uninflected(a.form) != uninflected(b.form) for a, b in zip(ours, theirs, strict=True)
        )

    def _stands_alone(self, word: Word, text: str, named: Word, alias: Alias) -> bool:
        """Tell whether one word is a mention. With no neighbour to confirm it, more is asked."""
        written, name, form = (
            text[word.start : word.end],
            alias.spelling[named.start : named.end],
            word.form,
        )
        if form.isdigit() or (len(form) == 1 and form.isascii()):
            return False
        if is_symbol(name) and self.has_case:
            if written.startswith(name) and len(written) - len(name) <= 2:
                return True
            return form == named.form and len(form) > 3 and not is_english(form)
        # A capital that no sentence gave the word marks a name, as in "May" or "United".
        opens = not text[max(0, word.start - 2) : word.start].strip() or word.gap not in ("", ",")
        is_name = written == name and written[0].isupper() and not opens
        if zipf(written, self.language) > _FUNCTION_WORD and not is_name and _is_function(form):
            return False
        if is_symbol(written) and len(form) <= _LONGEST_SYMBOL:
            return form == named.form
        if not is_name and self._only_qualifies(named.form, alias):
            return False
        return uninflected(form) == uninflected(named.form)

    def _only_qualifies(self, form: str, alias: Alias) -> bool:
        """Tell "severe", which names nothing alone, from "obese", another word for obesity."""
        if self._qualified[form] >= max(_FEWEST_QUALIFIED, self._heads[root(form)]):
            is_noun = is_english(f"{form}s") and zipf(form) - zipf(f"{form}s") < _RARE_PLURAL
            return has_adverb(form) and not is_noun
        return alias.preferred and is_adjective(form)


def dangles(last: Word, named: Sequence[Word]) -> bool:
    """Tell an adjective at the end, as in "atrophy of the retinal", whose noun is still to come."""
    if not last.form.endswith(_ADJECTIVE_ENDINGS) or last.form == named[-1].form:
        return False
    is_noun = any(word.form == last.form and after.linking for word, after in pairwise(named))
    return not is_noun and not (last.form.endswith("ic") and _is_classical(named[-1].form))


def has_object(words: Sequence[Word]) -> bool:
    """Tell a verb and its object, as in "increase the platelet count", from a name."""
    return any(
        after.linking and after.form in ARTICLES and not word.linking
        for word, after in pairwise(words)
    )


def _uses(texts: pl.DataFrame) -> dict[str, int]:
    """Count the other concepts that use each word, with or without a final s."""
    words = pl.col("text").str.to_lowercase().str.extract_all(r"\p{L}{3,}")
    flat = texts.with_columns(words).explode("text").drop_nulls()
    counts = flat.group_by(pl.col("text").str.strip_suffix("s")).agg(pl.n_unique("id") - 1)
    return dict(counts.filter(pl.col("id") > 0).iter_rows())


def _is_small_word(word: Word, text: str) -> bool:
    written = text[word.start : word.end]
    return written.isalpha() and not is_symbol(written) and zipf(written) > _FUNCTION_WORD - 1


def _is_function(form: str) -> bool:
    """Tell, among the commonest words, "was" and "can" from "hand" and "head"."""
    return len(form) < _LONGEST_SYMBOL and (is_stop_word(form) or not is_english(form))


def turns_head(words: Sequence[Word], named: Sequence[Word]) -> bool:
    """Tell "cell culture", a culture, from "cultured cell". "Hip dislocation" names the state."""
    if any(word.linking or word.gap for word in (*words[1:], *named[1:])):
        return False
    for noun, other in (words[-1], named[0]), (named[-1], words[0]):
        stem = uninflected(noun.form).removesuffix("e")
        if other.form in (f"{stem}ed", f"{stem}ing"):
            return True
    return False


def _bag(words: Sequence[Word]) -> Bag:
    return tuple(sorted([root(word.form) for word in words if not word.linking]))


def _is_classical(form: str) -> bool:
    """Tell nouns such as "ataxia", whose adjective means the same, from those like "position"."""
    return form.endswith(("ia", "sis", "aly", "phy", "thy", "ism", "oma"))
