"""Make one quote from the lines of one supplier's document."""

import re

from . import labels
from .amounts import CURRENCY, DOLLARS, MARK, check_unambiguous, currency_of, find_amounts
from .figures import Figure, find_figures
from .lines import Line, cited, shortened
from .quote import Quote, QuoteError
from .totals import STRENGTH, choose_total

TEXT_LENGTH = 600
NAME_LENGTH = 100
NAME_END = re.compile(r"(?i)[,;]? (?:- )?totale?:")
CURRENCY_LABEL = re.compile(
    r"(?i)(?:^|\t)(?:currency|valuta|divisa|ccy)(?: code)? ?[:\t]\s*([^\t]+)"
)
PRICES_IN = re.compile(
    rf"(?i:\b(?:prices?|amounts?|totals?|quotes?|prezzi|importi)\b.{{0,30}}\bin) ({MARK})(?!\w)"
)


def read_quote(lines: list[Line], file: str, unnamed: str) -> Quote:
    """`unnamed` is the supplier if the lines label none."""
    figures = list(find_figures(lines))
    total = choose_total(figures, lines)
    currency = find_currency(total, figures, lines)
    others = [amount for line in lines for amount in find_amounts(line.text)]
    check_unambiguous(total.amounts[-1], currency, others)
    supplier = shortened(find_supplier(lines) or unnamed, NAME_LENGTH)
    return Quote(supplier, total.value, currency, file, total.where, excerpt(lines))


def excerpt(lines: list[Line]) -> str:
    text = "\n".join("  ".join(filter(None, line.cells)) for line in lines)
    return shortened(re.sub(r"\n{3,}", "\n\n", text).strip(), TEXT_LENGTH)


def find_supplier(lines: list[Line]) -> str:
    names = labelled(labels.SUPPLIER, lines)
    if len({name.casefold() for name in names}) > 1:
        raise QuoteError(f"it names two suppliers, {cited(names[0])} and {cited(names[-1])}")
    # "Company:" may just as well head the buyer's address.
    if not names and not any(labels.BUYER.search(line.text) for line in lines):
        names = labelled(labels.COMPANY, lines)
    return names[0] if names else ""


def labelled(label: re.Pattern[str], lines: list[Line]) -> list[str]:
    """The values after a label, on its line or, if a colon ends that, on the next."""
    texts = [line.text for line in lines if line.text]
    pattern = rf"(?im)(?:^|\t){label.pattern}(?: ?:\n(?!.*:)| ?[:=\t]| [-–] )[ \t]*([^\t\n]+)"  # noqa: RUF001
    names = [NAME_END.split(name)[0].strip() for name in re.findall(pattern, "\n".join(texts))]
    return [name for name in names if name and not (labels.is_plain(name) and labels.kind_of(name))]


def find_currency(total: Figure, figures: list[Figure], lines: list[Line]) -> str:
    """The total's own currency, narrowed or supplied by what the rest of the quote says."""
    marks = CURRENCY.findall(total.label.replace("_", " "))
    marks += re.findall(rf"^\s*\(({MARK})\)", total.remark)
    for figure in figures:
        if figure is total or figure.kind in STRENGTH:
            marks += [mark for amount in figure.amounts for mark in amount.marks]
    for line in lines:
        marks += PRICES_IN.findall(line.text)
        for stated in CURRENCY_LABEL.findall(line.text):
            if not (found := CURRENCY.findall(stated.upper())):
                raise QuoteError(f"unknown currency {cited(stated)}; use a code such as EUR")
            marks += found
    elsewhere = [mark for line in lines for mark in CURRENCY.findall(line.text)]
    if set(marks) == {"$"}:
        priced = [m for line in lines for a in find_amounts(line.text) for m in a.marks]
        marks += [mark for mark in priced if currency_of([mark]) in DOLLARS]
    return currency_of(marks or elsewhere)
