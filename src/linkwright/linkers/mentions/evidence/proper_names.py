"""Evidence about the names of people, places and bodies, which texts shorten or replace."""

from collections.abc import Sequence

import polars as pl

from linkwright.linkers.mentions.evidence.lexicon import Lexicon, tokens

CAPITALISED = r"^\p{Lu}\p{Ll}"

_PRONOUNS = ("he", "him", "his", "she", "her", "hers", "it", "its", "they", "them", "their")
# How encyclopaedias describe an entry that is about a name, and not about one of its bearers.
_ABOUT_A_NAME = (
    r"(?:may|can|might) (?:also )?refer(?: to)?\s*:|disambiguation page"
    r"|(?:^|\bis an? )(?:\w+ ){0,3}(?:surname|given name|family name)\b"
)
_OPENING = 150  # characters of a description
_NEAR_WORDS, _NEAR_CHARS = 4, 80
_SPAN = ["document", "start", "end"]


def compare_proper_names(
    pairs: pl.DataFrame, texts: Sequence[str], lexicon: Lexicon
) -> pl.DataFrame:
    """Add `pronoun`, `name_entry`, `rest_of_name` and `description_beside`; 0 with no passage."""
    placed = (pl.col("document") >= 0) & pl.col("start").is_not_null()
    rows = pairs.select(*_SPAN, "unit", "surface", "reading", "name", "description")
    rows = rows.with_row_index("pair").filter(placed)
    names = rows.filter(pl.col("surface").str.contains(CAPITALISED))
    about = pl.col("description").str.head(_OPENING).str.contains(_ABOUT_A_NAME).fill_null(False)
    entries = names.with_columns(about=about).filter("about", ~pl.col("about").all().over("unit"))
    rest, described = _beside(names, texts, lexicon)
    zeros = pl.zeros(pairs.height, pl.Float64, eager=True)
    return pairs.with_columns(
        pronoun=zeros.clone().scatter(_pronouns(rows, texts), 1.0),
        name_entry=zeros.clone().scatter(entries["pair"], 1.0),
        rest_of_name=zeros.clone().scatter(rest["pair"], rest["share"]),
        description_beside=zeros.scatter(described["pair"], described["share"]),
    )


def _pronouns(rows: pl.DataFrame, texts: Sequence[str]) -> pl.Series:
    """Return the pairs of pronouns. "IT" is none, nor is "He" within a sentence."""
    rows = rows.filter(pl.col("surface").is_in([*_PRONOUNS, *map(str.title, _PRONOUNS)]))
    opens = _before(rows, texts).str.contains(r"""(?:^|[.!?:\n])[\s"'`“”‘’()]*$""")
    return rows["pair"].filter(opens | rows["surface"].is_in(_PRONOUNS))


def _beside(rows: pl.DataFrame, texts: Sequence[str], lexicon: Lexicon) -> list[pl.DataFrame]:
    """Weigh the `share` of a name's further words, then of a description's names, that are near."""
    units = rows.unique("unit")
    after = [texts[at][end : end + _NEAR_CHARS] for at, _, end in units.select(_SPAN).rows()]
    beside = pl.concat(
        [
            tokens(_before(units, texts)).group_by("row").tail(_NEAR_WORDS),
            tokens(pl.Series(after, dtype=pl.String)).group_by("row").head(_NEAR_WORDS),
        ]
    ).unique()
    beside, own = (
        words.select("word", unit=units["unit"].gather(words["row"]), beside=1.0)
        for words in (beside, tokens(units["reading"]))
    )
    capitalised = pl.col("description").str.head(_OPENING).str.extract_all(r"\p{Lu}\p{Ll}{2,}")
    rows = rows.with_columns(description=capitalised.list.join(" ").fill_null(""))
    # One common word is no whole name.
    share = (pl.col("rarity") * pl.col("beside")).sum() / pl.col("rarity").sum().clip(1)
    shares = []
    for column in ("name", "description"):
        names = rows[column].unique()
        words = lexicon.describe(tokens(names).unique())
        words = words.select("word", "rarity", name=names.gather(words["row"]))
        shares.append(
            rows.select("pair", "unit", name=column)
            .join(words, on="name")
            .join(own, on=["unit", "word"], how="anti")
            .join(beside, on=["unit", "word"], how="left")
            .group_by("pair")
            .agg(share=share.round(9))
        )
    return shares


def _before(rows: pl.DataFrame, texts: Sequence[str]) -> pl.Series:
    spans = rows.select(_SPAN).rows()
    before = [texts[at][max(0, start - _NEAR_CHARS) : start] for at, start, _ in spans]
    return pl.Series(before, dtype=pl.String)
