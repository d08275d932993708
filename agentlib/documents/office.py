"""Excel and Word files. Both are archives of XML."""

import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal
from html import unescape
from itertools import groupby
from typing import Any
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from .currencies import CURRENCY
from .errors import DocumentError
from .lines import HEADER, Line, sheet_line, text_lines, tidy

MAX_UNPACKED_BYTES = 50_000_000
UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def unpacked(data: bytes) -> ZipFile:
    archive = ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise DocumentError(f"unpacked, it is over the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
    return archive


def workbook_parts(data: bytes) -> list[list[Line]]:
    """The visible sheets, with each number as Excel shows it. Empty cells cost nothing."""
    from openpyxl import load_workbook

    archive = unpacked(data)
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and (found := UNCALCULATED.search(archive.read(name))):
            raise DocumentError(
                f"the formula in cell {found[1].decode()} has no result; save the file in Excel"
            )
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        parts = []
        for sheet in sheets:
            sheet.reset_dimensions()  # or every row is padded to the widest
            source = f"sheet {tidy(sheet.title)}, " if len(sheets) > 1 else ""
            lines = (row_line(row, n, source) for n, row in enumerate(sheet.iter_rows(), 1))
            parts.append(
                [next(same) for _, same in groupby(lines, lambda line: line.text and line.number)]
            )
    # A number that was turned into text can lose its format, while the workbook keeps it.
    styles = b"".join(archive.read(n) for n in archive.namelist() if n == "xl/styles.xml")
    formats = re.findall(r'formatCode="([^"]*)"', styles.decode())
    marks = {mark for each in formats for mark in marks_in(unescape(each))}
    written = {mark for part in parts for line in part for mark in CURRENCY.findall(line.text)}
    if len(marks) == 1 and written <= marks:
        return [[*part, Line(f"Currency: {min(marks)}", 0, HEADER)] for part in parts]
    return parts


def row_line(row: Sequence[Any], number: int, source: str) -> Line:
    if not row:  # thousands may lie above one stray cell
        return Line("", number, source, in_sheet=True)
    rounded = [shown(cell.value, cell.number_format, to_cents) for cell in row]
    exact = [shown(cell.value, cell.number_format, str) for cell in row]
    return sheet_line(rounded, number, source, "\t".join(exact).rstrip("\t"))


def to_cents(digits: str) -> str:
    return str(Decimal(digits).quantize(Decimal("0.01"), ROUND_HALF_UP)).removesuffix(".00")


def marks_in(number_format: str) -> list[str]:
    """In a format, [$€-410] is a euro sign, and [$-410] only a language."""
    return CURRENCY.findall(re.sub(r'\[\$([^-\]]*)[^\]]*\]|_.|["\\]', r"\1", number_format))


def shown(value: object, number_format: str | None, rounding: Callable[[str], str]) -> str:
    if value is None:
        return ""
    text, number_format = str(value), number_format or ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in number_format:
            return f"{value * 100:g}%"
        text = rounding(f"{value:.15g}")
    marks = marks_in(number_format)
    return f"{marks[0]} {text}" if marks and re.fullmatch(r"-?\d[\d\s.,']*", text) else text


def document_lines(data: bytes) -> list[Line]:
    """The page's header, the body, and then the footer and notes, where small print lives."""
    archive = unpacked(data)
    names = [
        n
        for part in ("header", "document", "foot", "endnotes")
        for n in archive.namelist()
        if re.fullmatch(rf"word/{part}\w*\.xml", n)
    ]
    if "word/document.xml" not in names:
        raise LookupError
    return text_lines(
        "\n".join("".join(words_in(fromstring(archive.read(n)))).strip() for n in names)
    )


def words_in(element: Element) -> Iterator[str]:
    tag = element.tag.rpartition("}")[2]
    struck = element.find("{*}rPr/{*}strike") if tag == "r" else None
    if tag in ("pPr", "Fallback", "moveFrom") or (
        struck is not None and not {"0", "false"} & {*struck.attrib.values()}
    ):
        return
    inner = "".join(word for child in element for word in words_in(child))
    if tag == "tr":
        cells = ["".join(words_in(cell)).strip() for cell in element.findall("{*}tc")]
        is_figures = any(re.fullmatch(r"\D{0,4}[\d.,' ]+\D{0,4}", cell) for cell in cells)
        inner = (
            "|".join(" ".join(c.split()) for c in cells)
            if is_figures or "\n" not in "".join(cells)
            else "\n".join(cells)
        )
    yield {"t": element.text or "", "tab": "\t", "br": "\n"}.get(tag, inner) + "\n" * (
        tag in ("p", "tr")
    )
