"""Tell a table's records from the other rows that people put in a spreadsheet."""

import re

from agentlib.documents.lines import Line
from agentlib.scenarios.office.columns import BLANK, filled_in, kind_of

EMPTY = re.compile(r"[-\u2013\u2014\s]*")
SUM = re.compile(r"(grand |sub)?totals?:?|sum", re.IGNORECASE)
UNIT = re.compile(r"(\D|(?<=[a-z])[23]|1?,?000)*")  # kg, m2, $000: no digit that counts anything
YEAR = re.compile(r"(19|20)\d\d")


def columns_in(lines: list[Line]) -> list[list[str]]:
    """Each column's heading, followed by its cell in each record."""
    lines = [line for line in lines if not EMPTY.fullmatch(line.text)]
    if not lines:
        raise ValueError("it has no headings")
    # A title above the headings fills one cell.
    start = next((n for n, line in enumerate(lines) if sum(map(bool, line.cells)) > 1), 0)
    rows, width = lines[start:], len(lines[start].cells)
    for row in rows[1:]:
        if len(row.cells) > width:
            raise ValueError(
                f"this has more cells than the headings in row {rows[0].number}: {row}"
            )
        if SUM.fullmatch(next(filter(None, row.cells))):
            raise ValueError(f"a row of totals would be counted twice; remove it: {row}")
    cells = [row.cells + [""] * width for row in rows]
    columns = [[row[n] for row in cells] for n in range(width)]
    if lacks_headings(columns):
        raise ValueError(f"this looks like a record; put a row of headings above it: {rows[0]}")
    if has_units(columns):
        raise ValueError(
            "this has words where the rows below have numbers or dates; if they are units, "
            f'move them into the headings, as in "weight (kg)": {rows[1]}'
        )
    return columns


def lacks_headings(columns: list[list[str]]) -> bool:
    """Every column of numbers is headed by a number, and not a year; and so for dates."""
    return {
        kind_of(heading) == kind_of(filled_in(cells)[0]) and not YEAR.fullmatch(heading)
        for heading, *cells in columns
        if are_values(cells)
    } == {True}


def has_units(columns: list[list[str]]) -> bool:
    """Above the numbers and dates, the first row has words and no value of its own."""
    firsts = [column[1] for column in columns if are_values(column[2:])]
    return all(map(UNIT.fullmatch, firsts)) and any(
        kind_of(cell) == "text" and not BLANK.fullmatch(cell) for cell in firsts
    )


def are_values(cells: list[str]) -> bool:
    filled = filled_in(cells)
    return bool(filled) and all(kind_of(cell) != "text" for cell in filled)
