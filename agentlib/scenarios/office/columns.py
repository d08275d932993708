"""A column of cells as SQLite needs it: to SQL, the text "9" is more than "10"."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Literal

from agentlib.scenarios.office.dates import (
    DATE,
    NOTATIONS,
    are_serials,
    from_iso,
    from_serial,
    from_text,
)

BLANK = re.compile(r"|-|n/?a|nan|null|#[a-z/0]+[!?]?", re.IGNORECASE)
CURRENCY = re.compile(r"^[$€£] ?| ?[$€£]$")
CODE = re.compile(r"[\w-]*\d[\w-]*")
NUMBERS = {  # by decimal mark. A leading zero, or more digits than a float holds, makes a code
    mark: re.compile(
        rf"-?(0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}([{group} ]\d{{3}})+)([{mark}]\d+)?([eE][+-]\d\d)?"
    )
    for mark, group in (".,", ",.")
}
DATE_ADVICE = "save only dates there, in the form 2026-03-31"
NUMBER_ADVICE = "save only numbers there, with no thousands separator, and not with three decimals"
Kind = Literal["number", "date", "text"]
Reader = Callable[[str], object]


def typed(heading: str, cells: list[str]) -> tuple[str, Sequence[object]]:
    """Its type and its values. One notation must fit every cell."""
    filled = filled_in(cells)
    if are_serials(heading, filled):
        return "TEXT", values(heading, cells, [from_serial], DATE_ADVICE)
    kinds = {cell: kind_of(cell) for cell in filled}
    words = [cell for cell in filled if kinds[cell] == "text"]
    if words and (len(words) * 2 >= len(filled) or any(map(CODE.fullmatch, words))):
        return "TEXT", [cell or None for cell in cells]
    if "date" in kinds.values():
        as_dates = [partial(from_text, notation) for notation in NOTATIONS]
        return "TEXT", values(heading, cells, [from_iso, *as_dates], DATE_ADVICE)
    if len({sign.strip() for cell in filled for sign in CURRENCY.findall(cell)}) > 1:
        raise ValueError(f"{heading} mixes currencies; give the currency its own column")
    as_numbers = [partial(number, mark) for mark in NUMBERS]
    return "NUMERIC" if filled else "TEXT", values(heading, cells, as_numbers, NUMBER_ADVICE)


def values(heading: str, cells: list[str], readers: Sequence[Reader], advice: str) -> list[object]:
    """Each reader knows one notation. Those that fit the column must agree."""
    filled = filled_in(cells)
    readings = [{cell: read(cell) for cell in filled} for read in readers if fits(read, filled)]
    if not readings:
        misfits = ([cell for cell in filled if not fits(read, [cell])] for read in readers)
        raise ValueError(f"{min(misfits, key=len)[0]!r} does not fit in {heading}; {advice}")
    if doubtful := [cell for cell in filled if readings[0][cell] != readings[-1][cell]]:
        raise ValueError(f"{doubtful[0]} in {heading} is ambiguous; {advice}")
    return [readings[0].get(cell) for cell in cells]


def filled_in(cells: Iterable[str]) -> list[str]:
    """The different cells, without those that mean none."""
    return [cell for cell in dict.fromkeys(cells) if not BLANK.fullmatch(cell)]


def kind_of(cell: str) -> Kind:
    if any(notation.fullmatch(CURRENCY.sub("", cell)) for notation in NUMBERS.values()):
        return "number"
    return "date" if DATE.fullmatch(cell) else "text"


def fits(read: Reader, cells: Iterable[str]) -> bool:
    try:
        for cell in cells:
            read(cell)
    except ValueError:
        return False
    return True


def number(mark: str, cell: str) -> float:
    if not NUMBERS[mark].fullmatch(bare := CURRENCY.sub("", cell)):
        raise ValueError(cell)
    return float(re.sub(rf"[^\d{mark}eE+-]", "", bare).replace(",", "."))
