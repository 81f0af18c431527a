"""Amounts with units."""

import re
from typing import NamedTuple

import polars as pl

from linkwright.text.normalise import fold
from linkwright.text.numerals import NUMBER, in_digits, parse_numbers
from linkwright.text.rewriting import rewrite


class Unit(NamedTuple):
    """A unit, as a multiple of its dimension's base."""

    symbol: str
    dimension: str
    factor: float


# For each dimension: symbol, factor, and other spellings. A spelling may take a plural s.
_METRIC = {
    "mass": "mcg 1e-6 ug microgram, mg 1e-3 milligram, g 1 gr gm gram gramme, kg 1e3 kilo kilogram",
    "length": "nm 1e-9 nanometre, mm 1e-3 millimetre, m 1 metre, km 1e3 kilometre",
    "volume": "ml 1e-3 cc millilitre, l 1 ltr litre",
    "data": "kb 1e3 kilobyte, mb 1e6 megabyte, gb 1e9 gigabyte, tb 1e12 terabyte",
    "frequency": "hz 1 hertz, khz 1e3, mhz 1e6, ghz 1e9",
    "power": "w 1 watt, kw 1e3 kilowatt",
    "voltage": "v 1 volt, kv 1e3",
    "charge": "mah 1e-3, ah 1",
}
_OTHER = {
    "mass": "oz 28.349523125 ounce, lb 453.59237 pound, tonne 1e6",
    "length": "cm 1e-2 centimetre, inch 0.0254 in inches, ft 0.3048 foot feet, yd 0.9144 yard, "
    "mi 1609.344 mile",
    "volume": "cl 1e-2 centilitre, dl 0.1, floz 0.0295735, gal 3.785411784 gallon",
    "time": "ms 1e-3, sec 1 second, min 60 minute, h 3600 hr hour, day 86400",
    "share": "% 1 percent pct",
    "dose": "iu 1",
}


def _units(table: dict[str, str]) -> dict[str, Unit]:
    return {
        spelling: Unit(symbol, dimension, float(factor))
        for dimension, rows in table.items()
        for symbol, factor, *names in map(str.split, rows.split(","))
        for name in (symbol, *names)
        for american in (name, re.sub("tre$", "ter", name))
        for spelling in ((american, american + "s") if len(name) > 1 else (name,))
    }


_METRIC_UNITS = _units(_METRIC)
UNITS = _units(_OTHER) | _METRIC_UNITS
_NAMES = "|".join(sorted(UNITS.keys() - {"%", "in", "ins"}, key=lambda name: (-len(name), name)))
# "In" is a unit only where it touches its number or ends the text: not in "2 in 1".
_AMOUNT = rf"(?:\b|\B\.){NUMBER}(?:[ -]?(?:{_NAMES})\b| ?%|in\b| in\.?$)"
_CURRENCY = r"\p{Sc}|\b(?:us|usd|eur|gbp|jpy|chf|cad|aud|inr|cny|rs|dollars?|euros?)\b"
_EXPONENTS = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_SCALED = rf"\d ?(?:{'|'.join(_EXPONENTS)})\b"
# `unify_amounts` changes no ASCII text without this.
AMOUNT_SIGN = rf"\d[ -]?(?:(?:{_NAMES}|in|per ?cent)\b|%)|\bfl\.? ?oz"
# Beside "fl" and "%", that takes one of these after a digit.
UNIT_WORDS = (UNITS.keys() - {"%"}) | {"per"}


def unify_amounts(folded: pl.Series) -> pl.Series:
    """Close amounts up, with metric ones in the unit that brings them between 1 and 1,000.

    >>> unify_amounts(pl.Series(["0.5 g", "1,000 millilitres", "12 ounces"])).to_list()
    ['500mg', '1l', '12oz']
    """
    texts = _plain_units(folded)
    found = texts.str.extract_all(_AMOUNT).explode().drop_nulls().unique()
    if not len(found):
        return texts
    parts = found.str.extract_groups(r"^(?<number>[\d.,]+)[ -]?(?<unit>[a-z%]+)").struct.unnest()
    values = parts.select(parse_numbers(pl.col("number")), "unit").iter_rows()
    spelled = {
        text: text if value is None else _spelled(value, UNITS[name])
        for text, (value, name) in zip(found, values, strict=True)
    }
    return rewrite(texts, _AMOUNT, lambda text: spelled.get(text, text))


def parse_amounts(cells: pl.Series) -> pl.DataFrame:
    """Read cells that hold one number, with or without a unit or a currency.

    Returns:
        The `number` as written, its `dimension`, and its `value` in that dimension's base unit.
        All are null for other cells. A time such as 3:39 is a duration.

    >>> parse_amounts(pl.Series(["1.5 kg", "$1,200", "3:39", "soon"]))["value"].to_list()
    [1500.0, 1200.0, 219.0, None]
    """
    text = fold(cells)
    text = rewrite(text, _SCALED, _scaled).zip_with(text.str.contains(rf"{_CURRENCY}|\dk$"), text)
    text = rewrite(text, r"^(\d{1,3} )?[1-7][/⁄][2348] ?\p{L}", _decimal)
    text = _plain_units(in_digits(text)).str.replace_all(_CURRENCY, "").str.strip_chars()
    text = text.str.strip_prefix("+").str.replace(r"^\((.*)\)$|^[-−–]\s*(.*)", "-$1$2")
    text = text.str.replace_all(r"[ '’](\d{3})\b", "$1")
    parts = text.str.extract_groups(
        rf"^(?<number>-?\.?{NUMBER}(?:e[-+]?\d+)?)[ -]?(?<unit>[a-z%]*)\.?$"
        r"|^(?:(?<hours>\d+):)?(?<minutes>\d+)(?::|m(?:in)? ?)(?<seconds>[0-5]?\d)(?: ?s|sec)?$"
    ).struct.unnest()
    hours, minutes, seconds = (
        pl.col(name).cast(pl.Float64, strict=False) for name in ("hours", "minutes", "seconds")
    )
    duration = 3600 * hours.fill_null(0) + 60 * minutes + seconds
    units = UNITS | {"": Unit("", "", 1.0), "s": UNITS["sec"]}
    factor, dimension = (
        pl.col("unit").replace_strict(
            {n: getattr(u, field) for n, u in units.items()}, default=None
        )
        for field in ("factor", "dimension")
    )
    number = pl.when(factor.is_not_null()).then(parse_numbers(pl.col("number")))
    return parts.select(
        number=pl.coalesce(number, duration),
        value=pl.coalesce(number * factor, duration),
        dimension=pl.when(duration.is_not_null()).then(pl.lit("time")).otherwise(dimension),
    ).with_columns(pl.when(pl.col("value").is_finite()).then(pl.all()))


def _scaled(text: str) -> str:
    return f"{text[0]}e{_EXPONENTS[text[1:].strip()]}"


def _decimal(text: str) -> str:
    *whole, above, below = map(int, re.findall(r"\d+", text))
    return f"{sum(whole) + above / below} {text[-1]}"


def _plain_units(folded: pl.Series) -> pl.Series:
    return (
        folded.str.replace_all("μ([gl])", "u$1")
        .str.replace_all(r"\bfl\.? ?oz\b", "floz")
        .str.replace_all(r"(\d) ?per ?cent\b", "$1%")
    )


def _spelled(value: float, unit: Unit) -> str:
    if value and (unit.symbol in _METRIC_UNITS or unit.symbol in ("cm", "cl", "dl")):
        value *= unit.factor
        scale = [each for each in _METRIC_UNITS.values() if each.dimension == unit.dimension]
        unit = next((each for each in reversed(scale) if each.factor <= value * 1.000001), scale[0])
        value /= unit.factor
    return f"{value:.12g}{unit.symbol}"
