"""Find the labelled amounts in a quote's lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from . import labels
from .amounts import CURRENCY, Amount, find_amounts
from .labels import Kind, kind_of
from .lines import Line, cited

# Where a second label starts in one line: "Subtotal: $1,000  Tax: $240  Total: $1,240".
NEXT_LABEL = re.compile(
    r"(?i)(?:(?<=[\t;])|(?<=[.,!/-] )|(?<=[\d€] ))(?<!sub\t)(?<!sub\. )"
    r"(?=(?:grand |net |sub-?)?totale?\b[^\t:.]{0,30}[:\t]"
    r"|(?<=\t)(?:vat|iva|tax|shipping)[ \d%()]*:)"
)


@dataclass(frozen=True)
class Figure:
    kind: Kind
    label: str
    amounts: list[Amount]  # side by side after the label; most often one
    remark: str  # what follows them
    where: str
    text: str

    @property
    def value(self) -> Decimal:
        return (self.amounts[-1].value if self.amounts else None) or Decimal(0)

    def __str__(self) -> str:
        return f"{cited(self.text)} ({self.where})"


def find_figures(lines: list[Line]) -> Iterator[Figure]:
    lines = [line for line in lines if line.text]
    for index, line in enumerate(lines):
        if beneath := figures_beneath(line, lines[index + 1 : index + 3]):
            yield from beneath
            continue
        column = 0
        for piece in NEXT_LABEL.split(line.text):
            if figure := read_figure(piece, line, column):
                yield figure
            column += piece.count("\t")


def figures_beneath(line: Line, following: list[Line]) -> list[Figure]:
    """Labels on one line, with their amounts on the next and no more amounts below those."""
    if [only_amounts(below.text) for below in following] not in ([True], [True, False]):
        return []
    names = [cell for cell in line.cells if cell]
    values = [(column, cell) for column, cell in enumerate(following[0].cells) if cell]
    if len(names) != len(values) or not all(map(is_heading, names)):
        return []
    figures = [
        read_figure(f"{name.rstrip(':')}: {cell}", following[0], column)
        for name, (column, cell) in zip(names, values, strict=True)
    ]
    return [figure for figure in figures if figure]


def only_amounts(text: str) -> bool:
    return bool(re.fullmatch(r"[-\s.,'%]*\d[-\d\s.,'%]*", CURRENCY.sub("", text)))


def is_heading(cell: str) -> bool:
    return kind_of(cell) is not None and not amounts_after_label(cell)


def read_figure(text: str, line: Line, column: int) -> Figure | None:
    """Split text that starts in this column of the line into label, amounts and remark."""
    if not labels.KNOWN.search(text.replace("_", " ")):
        return None
    amounts = amounts_after_label(text)
    label = text[: amounts[0].start] if amounts else re.split(r"[:\t]", text.strip())[0]
    remark = text[amounts[-1].end :] if amounts else text.strip()[len(label) :]
    kind = kind_of(label)
    has_currency = any(amount.marks for amount in amounts)
    if kind is None or not (has_currency or kind is Kind.SOME_TOTAL or labels.is_plain(label)):
        return None
    if kind in (Kind.TOTAL, Kind.GRAND_TOTAL, Kind.PRICE):
        if labels.LEFT_OUT.search(remark) or re.match(r"(?i)\W*net(?:to)?\b(?! \d)", remark):
            kind = Kind.SUBTOTAL
        elif labels.includes(remark, labels.TAX):
            kind = Kind.GRAND_TOTAL
    if has_currency and not line.in_sheet and amounts[-1].marks:
        amounts = [amount for amount in amounts if amount.marks or not amount.digits.isdigit()]
    if amounts:
        column += text.count("\t", 0, text.rindex(amounts[-1].digits, 0, amounts[-1].end))
    return Figure(kind, label, amounts, remark, line.where(column), text)


def amounts_after_label(text: str) -> list[Amount]:
    """The first run of amounts, passing over numbers in the label: "Total (4 desks): $1,240"."""
    run: list[Amount] = []
    for amount in find_amounts(text):
        if run and text[run[-1].end : amount.start].strip(" \t"):
            break
        if run or amount.marks or stands_alone(amount, text):
            run.append(amount)
    return run


def stands_alone(amount: Amount, text: str) -> bool:
    """True unless the number counts something, or is part of a date, a code or the label."""
    before, after = text[: amount.start], text[amount.end :]
    if amount.value is None or re.search(r"(?:\d[-/:]|[#(])$", before) or len(amount.digits) > 16:
        return False
    if amount.digits.isdigit() and len(amount.digits) > 8:
        return False
    return bool(re.match(r"(?i)\.?$|\t|[.,;] | ?[(+]|  ?(?:\d+%|inc|ex|plus|iva|vat|tax)", after))
