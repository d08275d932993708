"""The visible sheets of an .xlsx file, with each number as Excel shows it."""

import io
import re
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from .amounts import CURRENCY
from .lines import MAX_COLUMNS, MAX_LINES, Line, column_name, sheet_line, tidy
from .quote import QuoteError

MAX_UNPACKED_BYTES = 50_000_000
COLUMNS = {column_name(column) for column in range(MAX_COLUMNS)}
BUILT_IN_FORMATS = {"9": "%", "10": "%", **dict.fromkeys("5678", "$")}


def workbook_parts(data: bytes) -> list[list[Line]]:
    archive = ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise QuoteError(f"unpacked, it is over the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    parts = []
    for name in names:
        formats = dict(number_formats(archive, name))
        source = f"sheet {tidy(name)}, " if len(names) > 1 else ""
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        lines = []
        for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1):
            cells = [
                shown(value, formats.get(f"{column_name(column)}{number}", ""))
                for column, value in enumerate(row)
            ]
            lines.append(sheet_line(cells, number, source))
        parts.append(lines)
    return parts


def shown(value: object, number_format: str) -> str:
    text = str(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in number_format:
            return f"{value * 100:g}%"
        cents = Decimal(f"{value:.15g}").quantize(Decimal("0.01"), ROUND_HALF_UP)
        text = str(cents).removesuffix(".00")
    # In a format, [$€-410] is a euro sign, and [$-410] only a language.
    marks = CURRENCY.findall(re.sub(r'\[\$([^-\]]*)[^\]]*\]|_.|["\\]', r"\1", number_format))
    is_bare_number = re.fullmatch(r"-?\d[\d\s.,']*", text)
    return f"{marks[0]} {text}" if marks and is_bare_number else text


def number_formats(archive: ZipFile, sheet: str) -> Iterator[tuple[str, str]]:
    """Each filled cell's format. A currency often stands only there, and calamine omits it."""

    def find(member: str, path: str) -> list[Element]:
        present = f"xl/{member}" in archive.namelist()
        return fromstring(archive.read(f"xl/{member}")).findall(path) if present else []

    custom = find("styles.xml", "{*}numFmts/*")
    codes = BUILT_IN_FORMATS | {f.attrib["numFmtId"]: f.attrib["formatCode"] for f in custom}
    styles = [codes.get(xf.get("numFmtId", ""), "") for xf in find("styles.xml", "{*}cellXfs/*")]
    entry = next(s for s in find("workbook.xml", "{*}sheets/*") if s.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = next(r for r in find("_rels/workbook.xml.rels", "*") if r.get("Id") == link)
    for cell in find(f"worksheets/{PurePosixPath(target.attrib['Target']).name}", ".//{*}c[@r]"):
        place = cell.attrib["r"]
        column = place.rstrip("0123456789")
        if len(cell) and (column not in COLUMNS or int(place[len(column) :]) > MAX_LINES):
            limits = f"{MAX_LINES:,} rows and {MAX_COLUMNS} columns"
            raise QuoteError(f"cell {place} is past the limit of {limits}")
        if cell.find("{*}f") is not None and not cell.findtext("{*}v") and cell.get("t") != "str":
            raise QuoteError(f"the formula in cell {place} has no result; save the file in Excel")
        if styles:
            yield place, styles[int(cell.get("s", 0))]
