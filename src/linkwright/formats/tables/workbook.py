"""The XML of a workbook (ECMA-376), for what our reader and writer of cells leave out."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from linkwright.core.errors import InputError
from linkwright.formats.io import limits

# The code name of each sheet that we make starts so. Spreadsheets keep it, and do not show it.
MARK = "Linkwright"

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_BOOK, _LINKS, _TYPES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "[Content_Types].xml"
_FORMULA = re.compile(rb"<(\w+:)?f[ >]")
# A number format that only places a whole number's digits among fixed text.
_PART = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[[^\]$]*\]|([0#])|([-() +])')


class Cell(NamedTuple):
    """A cell that has a value or a formula. Rows and columns count from 0."""

    row: int
    column: int
    is_formula: bool
    value: str | None
    pattern: str | None


class Workbook:
    """An xlsx file that is within the limits."""

    def __init__(self, data: bytes, name: str) -> None:
        self._archive = archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > limits.max_unpacked(len(data)):
            raise InputError(name, limits.EXPANDS_TOO_FAR)
        self._book, self._links = self._xml(_BOOK), self._xml(_LINKS)
        targets = {link.get("Id"): link.get("Target", "") for link in self._links}
        self.members = {
            sheet.get("name", ""): posixpath.join("/xl", targets[key])[1:]
            for sheet in self._book.iterfind("{*}sheets/{*}sheet")
            for attribute, key in sheet.items()
            if attribute.endswith("}id")
        }
        for member in self.members.values():
            # The reader lays a sheet out in full, so one far cell could take all the memory.
            sheet = archive.read(member)
            letters = set(re.findall(rb'c r="([A-Z]{1,3})\d', sheet))
            height = max(map(int, re.findall(rb'row r="(\d{1,9})"', sheet)), default=0)
            if max(map(_column_number, letters), default=0) * height > limits.MAX_SPARSE_CELLS:
                raise InputError(name, limits.TOO_MANY_CELLS)

    @property
    def active(self) -> str:
        """The sheet that was open when the file was saved."""
        view = self._book.find("{*}bookViews/{*}workbookView")
        place = 0 if view is None else int(view.get("activeTab", 0))
        return next(iter(list(self.members)[place:]), "")

    @property
    def is_uncalculated(self) -> bool:
        """Whether the file asks for its formulas to be worked out when it is opened."""
        return self._book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None

    def named(self, name: str) -> str | None:
        """Return a sheet's name as the workbook spells it."""
        return next((own for own in self.members if own.casefold() == name.casefold()), None)

    def is_ours(self, sheet: str) -> bool:
        """Say whether we made a sheet, and nobody has given it formulas since."""
        xml = self._archive.read(self.members[sheet])
        return f'codeName="{MARK}'.encode() in xml[:4096] and not _FORMULA.search(xml)

    def cells(self, sheet: str) -> Iterator[Cell]:
        """Yield a sheet's cells, unless none of them can have a formula or a pattern."""
        xml, patterns = self._archive.read(self.members[sheet]), self._patterns()
        if not patterns and not _FORMULA.search(xml):
            return
        row = -1
        for _, line in etree.iterparse(io.BytesIO(xml), tag="{*}row", resolve_entities=False):
            row, column = int(line.get("r", row + 2)) - 1, -1
            for cell in line.iterchildren("{*}c"):
                letters = cell.get("r", "").rstrip("0123456789").encode()
                column = _column_number(letters) - 1 if letters else column + 1
                parts = {str(part.tag).rpartition("}")[2]: part.text or "" for part in cell}
                kind, value = cell.get("t", "n"), parts.get("v", parts.get("is"))
                if kind == "n":
                    value = value or None
                if value is not None or "f" in parts:
                    pattern = patterns.get(cell.get("s", "0")) if kind == "n" else None
                    yield Cell(row, column, "f" in parts, value, pattern)
            line.clear()

    def with_sheet(self, name: str, xml: bytes) -> bytes:
        """Return the file with one sheet added or replaced, and all else as it was."""
        sheet = self.named(name)
        changed = {self.members[sheet]: xml} if sheet else self._added(name, xml)
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            for member in dict.fromkeys([*self._archive.namelist(), *changed]):
                content = changed.get(member) or self._archive.read(member)
                archive.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)
        return output.getvalue()

    def _added(self, name: str, xml: bytes) -> dict[str, bytes]:
        sheets, types = next(self._book.iterfind("{*}sheets")), self._xml(_TYPES)
        number = 1 + max(int(sheet.get("sheetId", 0)) for sheet in sheets)
        while f"xl/worksheets/{MARK}{number}.xml" in self._archive.namelist():
            number += 1
        key, target = f"{MARK}{number}", f"worksheets/{MARK}{number}.xml"
        _add(sheets, "sheet", {"name": name, "sheetId": str(number), f"{{{_RELATIONS}}}id": key})
        link = {"Id": key, "Type": f"{_RELATIONS}/worksheet", "Target": target}
        _add(self._links, "Relationship", link)
        _add(types, "Override", {"PartName": f"/xl/{target}", "ContentType": _SHEET_TYPE})
        roots = {_BOOK: self._book, _LINKS: self._links, _TYPES: types}
        return {f"xl/{target}": xml} | {
            member: etree.tostring(root, encoding="UTF-8", standalone=True)
            for member, root in roots.items()
        }

    def _patterns(self) -> dict[str, str]:
        """Return the styles that pad or dress a whole number, as `00000` and `"C-"000` do."""
        if "xl/styles.xml" not in self._archive.namelist():
            return {}
        styles = self._xml("xl/styles.xml")
        codes = {
            style.get("numFmtId"): code
            for style in styles.iterfind("{*}numFmts/{*}numFmt")
            if re.search("[0#]", code := style.get("formatCode", "").partition(";")[0])
            and not _PART.sub("", code)
            and "[<" not in code
            and "[>" not in code
        }
        used = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(place): codes[key] for place, key in enumerate(used) if key in codes}

    def _xml(self, member: str) -> etree._Element:
        return etree.fromstring(self._archive.read(member), etree.XMLParser(resolve_entities=False))


def as_shown(digits: str, pattern: str) -> str:
    r"""Return a whole number as a cell with this format shows it.

    >>> as_shown("42", "00000"), as_shown("1234", r'"C"00\-0')
    ('00042', 'C123-4')
    """
    parts = list(_PART.finditer(pattern))
    places, shown = sum(bool(part[3]) for part in parts), ""
    for part in reversed(parts):
        if not part[3]:
            shown = (part[1] or part[2] or part[4] or "") + shown
            continue
        places -= 1
        digits, taken = (digits[:-1], digits[-1:]) if places else ("", digits)
        shown = (taken or part[3].strip("#")) + shown
    return shown.strip()


def _add(parent: etree._Element, tag: str, attributes: dict[str, str]) -> None:
    etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))
