"""A file holds one supplier's quote, or a table with a row for each. A row is read as a quote."""

from dataclasses import replace
from decimal import Decimal

from agentlib.documents.lines import Line, excerpt, shortened

from .entries import find_entries
from .errors import QuoteError
from .mentions import mentions_in
from .names import find_supplier
from .quote import Reading
from .text import NO_TOTAL, is_total, read_quote
from .words import SUMS, has, is_only, normalized, pattern

MAX_NOTES, NAME_LENGTH = 100, 100
ADVICE = f'{NO_TOTAL}; if each row is a supplier, head the columns "Supplier" and "Total"'
Row = tuple[str, list[str], Line]  # the supplier, the headings and the line


def read_document(parts: list[list[Line]], file: str) -> list[Reading]:
    """`parts` are the file's sheets, or an email's body and attachments."""
    readings, rest, supplier = list[Reading](), list[Line](), ""
    for number, part in enumerate(parts):
        rows, notes = split_table(part)
        if len({row[0] for row in rows}) > 1 or (rows and not has_total(notes)):
            readings += read_rows(rows, notes, file)
        else:  # any rows are one supplier's line items
            rest += [replace(line, part=number) for line in part]
            supplier = rows[0][0] if rows else supplier
    if readings and not has_total(rest):
        return readings
    reading = read_quote(rest, file, shortened(supplier or find_supplier(rest), NAME_LENGTH))
    if reading.doubts and rest and rest[0].in_sheet and not has_total(rest):
        reading = replace(reading, total=None, doubts=(ADVICE,))
    return [*readings, reading]


def has_total(lines: list[Line]) -> bool:
    return any(map(is_total, find_entries(lines)))


def split_table(lines: list[Line]) -> tuple[list[Row], list[Line]]:
    """The suppliers' rows, and the lines around them: titles, sums and footnotes."""
    rows, notes, column, headings = list[Row](), list[Line](), 0, list[str]()
    for place, line in enumerate(lines):
        filled = [cell for cell in line.cells if cell]
        name = "".join(line.cells[column : column + 1])
        # A lone cell is a supplier with no total, unless it reads like a remark.
        is_prose = not line.in_sheet or len(line.text.split()) > (5 if lines[place - 1].text else 3)
        is_remark = len(filled) == 1 and (is_prose or has(filled[0].lower(), "note"))
        if filled[1:] and (found := headings_of(line, lines, place)):
            column, headings = found
        elif filled and (not headings or is_remark or is_summary(name or filled[0], line, rows)):
            notes.append(line)
        elif filled:
            rows.append((name, headings, line))
    return rows, notes


def headings_of(line: Line, lines: list[Line], place: int) -> tuple[int, list[str]] | None:
    """The supplier's column and the headings, if this line heads a table of suppliers."""
    cells = [cell.rstrip(": ") for cell in line.cells]
    said = [normalized(cell) for cell in cells]
    columns = [n for kind in ("supplier", "company") for n, e in enumerate(said) if has(e, kind)]
    if not columns or any(find_entries([line])):
        return None
    if has(" ".join(said), *SUMS, "subtotal"):
        return columns[0], cells
    beside, below = columns[0] + 1, [row for row in lines[place + 1 :] if row.text]
    under = [" ".join(line.cells[beside:][:1] + row.cells[beside:][:1]) for row in below]
    if under and all(pattern("title").match(e) and "¤" in e for e in map(normalized, under)):
        cells[beside] = (
            f"Price {cells[beside]}"  # "Quote" heads prices here, not the quotes' numbers
        )
        return None if has_total(below) else (columns[0], cells)
    return None


def is_summary(name: str, line: Line, rows: list[Row]) -> bool:
    """A firm may be called Total Packaging, or even Total. A sum is no less than its rows."""
    name = normalized(name)
    if has(name, "summary"):
        return is_only(name, "summary", *SUMS)
    sums = "total", "subtotal", "tax", "due"
    if not (rows and has(name, *sums) and is_only(name, *sums)):
        return False
    is_one_firm = rows[0][0] == rows[-1][0] and (len(rows) > 1 or name != "total")
    mine, last = (largest(each) for each in (line, rows[-1][2]))
    return is_one_firm or (has(name, "total") and not 0 < mine < last)


def largest(line: Line) -> Decimal:
    return max((each.value for each in find_entries([line])), default=Decimal(0))


def read_rows(rows: list[Row], notes: list[Line], file: str) -> list[Reading]:
    if len(notes) > MAX_NOTES:
        raise QuoteError(f"its table has over the limit of {MAX_NOTES} lines around it")
    notes = [e for e in notes if not is_summary(next(filter(None, e.cells)), e, rows)]
    own = {name: [e for e in notes if len(name) > 2 and name in e.text] for name, _, _ in rows}
    named = {note for each in own.values() for note in each}
    # Notes that say the same about costs and currencies are read once, not once each.
    gists = {
        (mentions_in(e.text), "¤" in normalized(e.text), bool(largest(e))): e
        for e in notes
        if e not in named
    }
    shared = [replace(note, part=1) for gist, note in gists.items() if any(gist)]
    return [
        replace(read_row(row, own[row[0]] + shared, file), row=number)
        for number, row in enumerate(rows, 1)
    ]


def read_row(row: Row, notes: list[Line], file: str) -> Reading:
    """Each cell becomes a line labelled by its heading: the amounts, the total, then the rest."""
    name, headings, line = row
    cells = [
        replace(line, text="\t" * column + f"{heading}: {cell}")
        for column, (heading, cell) in enumerate(zip(headings, line.cells, strict=False))
        if cell and not has(normalized(heading), "supplier", "company")
    ]
    cells.sort(
        key=lambda e: (
            not largest(e),
            has_total([e]) and has(e.text.lower(), "total", "due"),
            -largest(e),
        )
    )
    reading = read_quote(cells + notes, file, shortened(name, NAME_LENGTH))
    if any(line.cells[len(headings) :]):
        doubt = f"this has more cells than the header; put quotation marks around 1,240: {line}"
        reading = replace(reading, total=None, doubts=(doubt,))
    elif not reading.where:
        reading = replace(reading, doubts=(f"no total found: {line}",), where=line.where())
    return replace(reading, text=excerpt([line]))
