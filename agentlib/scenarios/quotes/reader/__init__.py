"""Read suppliers' quotes from files, and find the cheapest."""

import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

__all__ = ["Quote", "QuoteError", "cheapest", "money", "read_quotes"]


class QuoteError(ValueError):
    """No cheapest quote can be named safely."""


@dataclass(frozen=True)
class Quote:
    supplier: str
    total: Decimal
    currency: str
    file: str
    where: str
    text: str


def read_quotes(path: str | Path) -> list[Quote]:
    path = Path(path)
    quotes = []
    for file in sorted(path.glob("*.txt")) if path.is_dir() else [path]:
        text = file.read_text(encoding="utf-8").strip()
        supplier = re.search(r"^Supplier: *(.+)", text, re.M)
        totals = list(re.finditer(r"^Total: *\$([\d,]+(?:\.\d\d)?)", text, re.M))
        if len(totals) != 1:
            raise QuoteError(f"{file.name}: expected one total, found {len(totals)}")
        total = Decimal(totals[0][1].replace(",", "")) + Decimal("0.00")
        line = text.count("\n", 0, totals[0].start()) + 1
        name = supplier[1] if supplier else file.stem
        quotes.append(Quote(name, total, "USD", file.name, f"line {line}", text[:600]))
    return quotes


def cheapest(quotes: list[Quote]) -> list[Quote]:
    lowest = min(quote.total for quote in quotes)
    return [quote for quote in quotes if quote.total == lowest]


def money(total: Decimal, currency: str) -> str:
    sign = {"USD": "$", "EUR": "€", "GBP": "£"}.get(currency, f"{currency} ")
    return f"{sign}{total:,}".removesuffix(".00").strip()
