"""Tables: one row a supplier, or one supplier's line items. Both end in `text.read_quote`."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from . import labels
from .amounts import CURRENCY
from .figures import amounts_after_label, find_figures, is_heading, only_amounts
from .labels import Kind, kind_of
from .lines import Line, cited
from .quote import NoTotal, Quote, QuoteError
from .text import excerpt, read_quote
from .totals import STRENGTH

MAX_NOTES = 100
SUMMARY = labels.any_of("average|mean|min|minimum|max|maximum|lowest|cheapest|media|minimo|massimo")
NOTE = re.compile(
    r"(?i)#|\*|(?:notes?|nota|source|fonte|generated|exported|(?:all )?prices|prezzi)\b"
)


@dataclass(frozen=True)
class Row:
    supplier: str
    header: list[str]
    line: Line


def read_document(parts: list[list[Line]], file: str, unnamed: str) -> list[Quote]:
    """The quotes in a file, whose parts are its sheets, or its body and attachments."""
    quotes: list[Quote] = []
    rest: list[Line] = []
    for part in map(with_price_heading, parts):
        rows, notes = split_table(part)
        if len({row.supplier for row in rows}) > 1 or (rows and not has_total(notes)):
            quotes += read_rows(rows, notes, file)
        else:
            rest += without_counts(
                [line for line in part if not rows or supplier_column(line) is None]
            )
            unnamed = rows[0].supplier if rows else unnamed
    if quotes and has_total(rest):
        raise QuoteError("it has both a table of suppliers and a separate quote")
    try:
        return quotes or [read_quote(rest, file, unnamed)]
    except NoTotal as error:
        if not any(line.in_sheet for line in rest):
            raise
        # Under "Name" and "Total", suppliers look just like line items.
        advice = 'if each row is a supplier, head the columns "Supplier" and "Total"'
        raise QuoteError(f"{error}; {advice}") from None


def with_price_heading(lines: list[Line]) -> list[Line]:
    """Read "Quote" beside "Company" as "Price" if it heads money, not the quotes' numbers."""
    for index, line in enumerate(lines):
        cells = line.cells
        for column, (left, heading) in enumerate(pairwise(cells), 1):
            is_name = labels.SUPPLIER.fullmatch(left) or labels.COMPANY.fullmatch(left)
            if is_name and labels.OFFER.fullmatch(labels.words_of(heading)):
                below = [c for row in lines[index + 1 :] for c in row.cells[column:][:1] if c]
                is_money = all(CURRENCY.search(f"{heading} {cell}") for cell in below)
                if below and is_money and supplier_column(line) is None and not has_total(lines):
                    cells[column] = labels.OFFER.sub("Price", heading.replace("_", " "))
                    line = replace(line, text="\t".join(cells))
                return [*lines[:index], line, *lines[index + 1 :]]
    return lines


def has_total(lines: list[Line]) -> bool:
    return any(figure.kind in STRENGTH and figure.amounts for figure in find_figures(lines))


def supplier_column(line: Line) -> int | None:
    """The supplier's column, if this line heads a table of suppliers and their prices."""
    cells = [cell.rstrip(": ") for cell in line.cells]
    for name in (labels.SUPPLIER, labels.COMPANY):
        for column, cell in enumerate(cells):
            if name.fullmatch(cell) and not amounts_after_label(line.text):
                priced = any(kind_of(other) not in (None, Kind.SOME_TOTAL) for other in cells)
                return column if priced else None
    return None


def split_table(lines: list[Line]) -> tuple[list[Row], list[Line]]:
    """The suppliers' rows, and the lines around them: titles, sums and footnotes."""
    rows, notes = [], []
    header: list[str] = []
    column, after_gap = 0, False
    for line in lines:
        filled = [cell for cell in line.cells if cell]
        name = "".join(line.cells[column : column + 1])
        if not filled:
            pass
        elif (found := supplier_column(line)) is not None:
            header, column = line.cells, found
        elif not header or is_footnote(line, after_gap) or is_summary(name or filled[0]):
            notes.append(line)
        else:
            rows.append(Row(name, header, line))
        after_gap = not filled
    return rows, notes


def is_footnote(line: Line, after_gap: bool) -> bool:
    """A lone cell is a supplier with no total, unless it reads like a remark."""
    text = line.text.strip()
    is_sentence = after_gap and len(text.split()) > 3
    return "\t" not in text and bool(is_sentence or not line.in_sheet or NOTE.match(text))


def is_summary(name: str) -> bool:
    return bool(SUMMARY.fullmatch(name)) or (is_heading(name) and labels.is_plain(name))


def read_rows(rows: list[Row], notes: list[Line], file: str) -> list[Quote]:
    if len(notes) > MAX_NOTES:
        raise QuoteError(f"its table has over the limit of {MAX_NOTES} lines around it")
    remarks = [note for note in notes if not amounts_after_label(note.text)]
    quotes, troubles = [], []
    for row in rows:
        try:
            quotes.append(read_row(row, remarks, file))
        except QuoteError as error:
            troubles.append(f"row {row.line.number} ({cited(row.supplier)}): {error}")
    if troubles:
        raise QuoteError("; ".join(troubles))
    return quotes


def read_row(row: Row, remarks: list[Line], file: str) -> Quote:
    """Read a row as a small quote, in which each cell is a line labelled by its heading."""
    if not row.supplier:
        raise QuoteError("it names no supplier")
    if any(row.line.cells[len(row.header) :]):
        raise QuoteError("it has more cells than the header; put quotation marks around 1,240")
    cells = [
        replace(row.line, text="\t" * column + f"{heading.rstrip(':')}: {cell}")
        for column, (heading, cell) in enumerate(zip(row.header, row.line.cells, strict=False))
        if cell or kind_of(heading) in STRENGTH
    ]
    quote = read_quote(remarks + cells, file, row.supplier)
    return replace(quote, text=excerpt([row.line]))


def without_counts(lines: list[Line]) -> list[Line]:
    """Blank the numbers under "Qty" and "Unit price", which a total row often sums as well."""
    counts: set[int] = set()
    result = []
    for line in lines:
        numbers = {i for i, cell in enumerate(line.cells) if only_amounts(cell)}
        if not numbers:
            counts |= {
                i
                for i, cell in enumerate(line.cells)
                if labels.MEASURE.match(cell) and not labels.TOTAL.search(cell)
            }
        elif line.in_sheet and numbers - counts:
            cells = ["" if i in numbers & counts else cell for i, cell in enumerate(line.cells)]
            line = replace(line, text="\t".join(cells))
        result.append(line)
    return result
