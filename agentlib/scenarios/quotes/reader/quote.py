"""What reading gives back."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Quote:
    """One supplier's price, and the place that it was read from."""

    supplier: str
    total: Decimal
    currency: str
    file: str
    where: str
    text: str


class QuoteError(ValueError):
    """No cheapest quote can be named safely. The message says which file, and why."""


class NoTotal(QuoteError):
    """Nothing in the lines is labelled as the price."""
