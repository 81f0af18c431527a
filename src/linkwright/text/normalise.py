"""Text normalisation, for one string and for a column."""

import html
import re
import unicodedata

import polars as pl

_GAPS = re.compile(r"[\s_]+")
_CHARACTER_REFERENCE = r"&#?\w+;"
# A lone space is left unmatched, which saves most of the replacing.
_BETWEEN_WORDS = r"[^\p{L}\p{M}\p{N}]{2,}|[^\p{L}\p{M}\p{N} ]"
# Only the accents of alphabets: in Indic scripts and kana a mark makes another letter.
_ACCENTS = "[\u0300-\u036f]"
# Letters that Unicode does not decompose, though people type them without the mark.
_PLAIN_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}


def exact_key(text: str) -> str:
    """Return what is left of a name when case, Unicode form and underscores do not count.

    Stored indexes hold hashes of these keys.

    >>> exact_key(" Point_Out") == exact_key("point out")
    True
    """
    if text.isascii():
        return " ".join(text.lower().replace("_", " ").split())
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return _GAPS.sub(" ", folded).strip()


def local_name(name: str) -> str:
    """Return the last part of an IRI, and any other name whole."""
    return re.split("[/#]", name.rstrip("/#"))[-1] if "://" in name else name


def fold(texts: pl.Series) -> pl.Series:
    """Lower the case, decode HTML references and drop accents. Null becomes empty."""
    texts = texts.fill_null("")
    escaped = texts.filter(texts.str.contains(_CHARACTER_REFERENCE)).unique()
    if len(escaped):
        texts = texts.replace(escaped, [html.unescape(text) for text in escaped])
    plain = texts.str.len_bytes() == texts.str.len_chars()
    if plain.all():
        return texts.str.to_lowercase()
    return texts.str.to_lowercase().scatter(
        (~plain).arg_true(), _fold_unicode(texts.filter(~plain))
    )


def fold_word(word: str) -> str:
    """Do as `fold` does, for one word."""
    if word.isascii():
        return word.lower()
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", word).lower())
    return unicodedata.normalize("NFC", "".join(_PLAIN_LETTERS.get(each, each) for each in bare))


def _fold_unicode(texts: pl.Series) -> pl.Series:
    return (
        texts.str.replace_all("[™®©]", " ")
        .str.normalize("NFKD")
        .str.to_lowercase()
        .str.replace_all(_ACCENTS, "")
        .str.replace_many(_PLAIN_LETTERS)
        .str.normalize("NFC")
    )


def words(texts: pl.Series) -> pl.Series:
    """Fold texts and reduce them to their words, separated by single spaces.

    >>> words(pl.Series(["Caf&eacute; M\u00fcller-Thurgau!"])).to_list()
    ['cafe muller thurgau']
    """
    return bare_words(fold(texts))


def bare_words(folded: pl.Series) -> pl.Series:
    """Do as `words` does, for texts that are already folded."""
    return folded.str.replace_all(_BETWEEN_WORDS, " ").str.strip_chars()
