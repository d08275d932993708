"""A column of cells as SQLite needs it: to SQL, the text "9" is more than "10"."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial

BLANK = re.compile(r"|-|n/?a|nan|null|#[a-z/0]+[!?]?", re.IGNORECASE)
CURRENCY = re.compile(r"^[$€£] ?| ?[$€£]$")
CODE = re.compile(r"[\w-]*\d[\w-]*")
NUMBERS = {  # by decimal mark. A leading zero, or more digits than a float holds, makes a code
    mark: re.compile(
        rf"-?(0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}([{group} ]\d{{3}})+)([{mark}]\d+)?([eE][+-]\d\d)?"
    )
    for mark, group in (".,", ",.")
}
DATES = "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%d %B %Y"
Reader = Callable[[str], object]


def typed(heading: str, cells: list[str]) -> tuple[str, Sequence[object]]:
    """Its type and its values. One notation must fit every cell."""
    filled = [cell for cell in dict.fromkeys(cells) if not BLANK.fullmatch(cell)]
    as_numbers: list[Reader] = [partial(number, mark) for mark in NUMBERS]
    as_dates: list[Reader] = [partial(date, notation) for notation in DATES]
    for kind, readers, advice in [
        ("NUMERIC", as_numbers, "with no thousands separator, and not with three decimals"),
        ("TEXT", as_dates, "in the form 2026-03-31"),
    ]:
        if fitting := [{e: read(e) for e in filled} for read in readers if fits(read, filled)]:
            if doubtful := [e for e in filled if fitting[0][e] != fitting[-1][e]]:
                raise ValueError(f"{doubtful[0]} in {heading} is ambiguous; save them {advice}")
            if len({sign.strip() for cell in filled for sign in CURRENCY.findall(cell)}) > 1:
                raise ValueError(f"{heading} mixes currencies; give the currency its own column")
            return kind, [fitting[0].get(cell) for cell in cells]
    strays = [cell for cell in filled if not any(fits(read, [cell]) for read in as_numbers)]
    if len(strays) * 2 < len(filled) and not any(map(CODE.fullmatch, strays)):
        odd = repr(strays[0]) if strays else "two decimal marks"
        raise ValueError(f"{heading} holds numbers, and also {odd}; mend that")
    return "TEXT", [cell or None for cell in cells]


def fits(read: Reader, cells: Iterable[str]) -> bool:
    try:
        return bool([read(cell) for cell in cells])
    except ValueError:
        return False


def number(mark: str, cell: str) -> float:
    if not NUMBERS[mark].fullmatch(bare := CURRENCY.sub("", cell)):
        raise ValueError(cell)
    return float(re.sub(rf"[^\d{mark}eE+-]", "", bare).replace(",", "."))


def date(notation: str, cell: str) -> str:
    return datetime.strptime(cell, notation).date().isoformat()
