"""Sums of money, however people write them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from babel.numbers import get_currency_precision

from agentlib.documents.currencies import MARK, MEANINGS, SYMBOLS

from .errors import QuoteError

NUMBER = re.compile(r"\d+(?:[.,'’]\d+| \d{3}(?!\d))*+(?:[.,][-–—]{1,2}(?!\d))?")  # noqa: RUF001
BEFORE = re.compile(rf"(?<![^\W\d])(?:({MARK}) ?)??({MARK})\.?\s{{0,3}}([-(]?)$|([$€£]) ?(-?)$")
AFTER = re.compile(
    rf" ?({MARK})(?=\t)|\s{{0,2}}({MARK})(?![^\W\d]|\s?\d+(?![\d%]))(?: ({MARK})\b)?"
)


@dataclass(frozen=True)
class Amount:
    """A number in a line, with the currency marks and the sign around it."""

    digits: str
    marks: tuple[str, ...]
    negative: bool
    start: int
    end: int

    @cached_property
    def value(self) -> Decimal | None:
        """None for a number that is no amount, such as 12.05.2027. Cents have 1 or 2 digits."""
        digits = self.digits.rstrip("-–—").rstrip(".,")  # noqa: RUF001
        found = re.fullmatch(
            r"([1-9]\d{0,2}([ .,'’])(?:\d{2,3}\2){0,3}\d{3}|0|[1-9]\d{0,12})(?:(?!\2)[.,](\d+))?",  # noqa: RUF001
            digits,
        )
        if not found:
            return None
        whole, cents = re.sub(r"\D", "", found[1]), (found[3] or "").rstrip("0").ljust(2, "0")
        return Decimal(f"{'-' * self.negative}{whole}.{cents}")


@lru_cache(maxsize=8192)
def find_amounts(text: str) -> list[Amount]:
    """Every number in a line that is not a percentage or the end of a word."""
    amounts, taken = [], 0
    for number in NUMBER.finditer(text):
        start, end = number.span()
        before = BEFORE.search(text, max(taken, start - 24), start)
        after = AFTER.match(text, end)
        if text[end : end + 2].lstrip(" ").startswith("%"):
            continue
        if not before and text[start - 1 : start].isalpha():
            continue
        around = [part for side in (before, after) if side for part in side.groups() if part]
        start, end = before.start() if before else start, after.end() if after else end
        negative = bool(re.search(r"(?<![-\w])[-−–]$", text[max(0, start - 2) : start]))  # noqa: RUF001
        negative |= "-" in around or "(" in around or text[start - 1 : start] + text[end:] == "()"
        marks = tuple(part for part in around if part not in "-(")
        amounts.append(Amount(number[0], marks, negative, start, end))
        taken = end
    return amounts


def currency_of(marks: list[str]) -> str:
    """The one currency that fits every mark: "$" with "CAD" is CAD. No marks give ""."""
    meanings = [MEANINGS[mark.lower()] for mark in marks]
    for code in meanings[0] if meanings else [""]:
        if all(code in meaning for meaning in meanings):
            return code
    raise QuoteError(f"it mixes currencies ({', '.join(sorted(set(marks)))})")


def check_unambiguous(amount: Amount, currency: str, others: list[Amount]) -> None:
    """1.240 and 1,240 are thousands, unless the currency or the file's other amounts disagree."""
    if found := re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}", amount.digits):
        mark = found[1]
        if (
            get_currency_precision(currency) == 3
            or (mark == "." and currency in ("", "USD", "GBP", "CAD", "AUD", "NZD", "CHF"))
            or any(other.digits[-3:-2] == mark and other.marks for other in others)
        ):
            plain = amount.digits.replace(mark, "")
            raise QuoteError(
                f"{amount.digits} is ambiguous: write {plain} if it means thousands,"
                f" or {amount.digits}0 if it has decimals"
            )


def money(total: Decimal, currency: str) -> str:
    """An amount for people to read: $1,180, €1,180.50, CHF 1,180."""
    symbol = SYMBOLS.get(currency, currency)
    number = f"{total:,.0f}" if total % 1 == 0 else f"{total:,.2f}"
    if total != round(total, 2):
        number = f"{total:,f}"
    return f"{symbol} {number}" if symbol[-1:].isalpha() else symbol + number
