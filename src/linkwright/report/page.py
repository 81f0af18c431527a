"""Templates into one self-contained file."""

from importlib.metadata import version
from importlib.resources import files
from typing import Any

from linkwright.core.errors import import_extra
from linkwright.core.explanations import itemised
from linkwright.core.system.files import PathLike, atomic_file
from linkwright.eval.text import printable

_TONES = {
    **dict.fromkeys(("correct", "fixed", "better", "linked", "known"), "good"),
    **dict.fromkeys(("wrong", "spurious", "outranked", "broken", "worse"), "bad"),
    **dict.fromkeys(("missed", "not linked"), "warn"),
    "unclear": "plain",
}


def render_page(template: str, *, title: str, **values: Any) -> str:
    """Fill a template that extends `base.html`. Every value is escaped."""
    jinja2, markupsafe = import_extra("jinja2", "report"), import_extra("markupsafe", "report")

    def static(name: str) -> Any:
        return markupsafe.Markup((files(__package__) / "static" / name).read_text("utf-8"))

    def visible(value: Any) -> Any:
        is_text = isinstance(value, str) and not isinstance(value, markupsafe.Markup)
        return printable(value) if is_text else value

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(static=static, itemised=itemised, version=version("linkwright"))
    environment.filters.update(number=number, words=words, tone=tone, clipped=clipped)
    return str(environment.get_template(template).render(title=title, **values))


def write_page(template: str, path: PathLike, *, title: str, **values: Any) -> None:
    """Write the page, or leave an older file whole."""
    page = render_page(template, title=title, **values)
    with atomic_file(path) as scratch:
        # A file name in the title may hold bytes that are not text.
        scratch.write_bytes(page.encode("utf-8", "backslashreplace"))


def number(value: float | None, sign: str = "") -> str:
    """Write a count whole, and a score to four places as the terminal does.

    >>> number(12000), number(0.5), number(-0.25, "+"), number(None)
    ('12,000', '0.5000', '−0.2500', '–')
    """
    if value is None:
        return "–"
    digits = format(value, f"{sign}," if isinstance(value, int) else f"{sign},.4f")
    return digits.replace("-", "−")


def words(name: str) -> str:
    """Write a name from the code as a heading.

    >>> words("macro_f1"), words("label_length"), words("MRR")
    ('Macro F1', 'Label length', 'MRR')
    """
    spaced = " ".join("F1" if word == "f1" else word for word in name.split("_"))
    return spaced[:1].upper() + spaced[1:]


def tone(outcome: str) -> str:
    """Return the CSS class that colours an outcome."""
    return _TONES.get(outcome, "other")


def clipped(text: str, length: int = 200) -> str:
    """Cut long text, and show that it was cut."""
    return text if len(text) <= length else f"{text[: length - 1]}…"
