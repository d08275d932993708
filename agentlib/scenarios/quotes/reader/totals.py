"""Choose the figure that the buyer would pay, or refuse."""

import re
from decimal import Decimal

from . import labels
from .amounts import find_amounts
from .figures import Figure
from .labels import Kind
from .lines import Line, cited
from .quote import NoTotal, QuoteError

MAX_FIGURES = 1_000
STRENGTH = {Kind.SOME_TOTAL: 1, Kind.TOTAL: 2, Kind.GRAND_TOTAL: 3}
SIGN = {Kind.TAX: 1, Kind.CHARGE: 1, Kind.DISCOUNT: -1}
ROUNDING = Decimal("0.01")
# "including $240 VAT" and "was $1,400" do not change a total. An "or" or a new sentence may.
ASIDE = re.compile(
    rf"(?i)(?:{labels.INCLUDED.pattern}|\b(?:was|valid|valido)\b)\.?"
    r"(?:(?!\b(?:or|oppure)\b|\. (?-i:[A-Z][a-z]))[^()+])*"
)


def choose_total(figures: list[Figure], lines: list[Line]) -> Figure:
    """The last total, provided that it accounts for every other figure."""
    if len(figures) > MAX_FIGURES:
        raise QuoteError(f"it is over the limit of {MAX_FIGURES:,} totals, taxes and charges")
    totals = [i for i, figure in enumerate(figures) if figure.kind in STRENGTH and figure.amounts]
    totals = [i for i in totals if not is_instalment(figures[i], figures[:i])]
    last = totals[-1] if totals else only_price(figures, lines)
    above, total, below = figures[:last], figures[last], figures[last + 1 :]
    for i in totals[:-1]:
        if not gives_way(figures[i], figures[i + 1 : last], total):
            raise QuoteError(f"two rival totals, {figures[i]} and {total}")
    if total.kind is Kind.SOME_TOTAL and not any(
        figures[i].value == total.value and figures[i].kind is not total.kind for i in totals
    ):
        raise QuoteError(f'{total} may not be the whole price; if it is, label it "Total"')
    check_one_amount(total)
    check_adds_up(above, total, below)
    check_nothing_left_out(above, total, lines)
    check_not_corrected(total, lines)
    return total


def check_not_corrected(total: Figure, lines: list[Line]) -> None:
    """Refuse a total if a sentence, such as "the price is now $900", gives another."""
    for line in lines:
        if line.in_sheet or "\t" in line.text or labels.SOMEONE_ELSES.search(line.text):
            continue
        if labels.CHANGED.search(line.text) and re.search(r"(?i)total|price|prezzo", line.text):
            sums = [amount.value for amount in find_amounts(line.text) if amount.marks]
            if sums and sums[-1] != total.value:
                raise QuoteError(f"two rival totals, {total} and {cited(line.text)}")


def only_price(figures: list[Figure], lines: list[Line]) -> int:
    """With no total, a price will do if there is nothing to add to it or to multiply it by."""
    priced = [figure for figure in figures if figure.amounts]
    if len(priced) == 1 and priced[0].kind is Kind.PRICE:
        sums = [amount for line in lines for amount in find_amounts(line.text) if amount.marks]
        counted = any(labels.QUANTITY.search(line.text) for line in lines)
        if not counted and all(amount.value == priced[0].value for amount in sums):
            return figures.index(priced[0])
    if partial := [figure for figure in priced if figure.kind is Kind.SUBTOTAL]:
        raise QuoteError(f"no total to pay: {partial[-1]} comes before tax or other costs")
    raise NoTotal('no total found; it needs a label and an amount, as in "Total: $1,240"')


def is_instalment(figure: Figure, above: list[Figure]) -> bool:
    """True for an amount due that is a deposit, or what remains after one."""
    if not labels.DUE.search(figure.label):
        return False
    deposits = [other.value for other in above if other.kind is Kind.DEPOSIT]
    earlier = [other.value for other in above if other.kind in STRENGTH and other.amounts]
    paid = sum(map(abs, deposits))
    if not earlier:
        return bool(paid) and not is_worked_out(figure, above)
    return bool(deposits) and (not paid or figure.value in (paid, max(earlier) - paid))


def adjusted(start: Figure, figures: list[Figure]) -> Decimal:
    return start.value + sum(SIGN.get(figure.kind, 0) * abs(figure.value) for figure in figures)


def is_worked_out(total: Figure, figures: list[Figure]) -> bool:
    """True if a subtotal, with the taxes, charges and discounts after it, makes the total."""
    return any(
        abs(adjusted(figure, figures[i:]) - total.value) <= ROUNDING
        for i, figure in enumerate(figures)
        if figure.kind in (Kind.SUBTOTAL, Kind.PRICE) and figure.amounts
    )


def gives_way(earlier: Figure, between: list[Figure], total: Figure) -> bool:
    """True if an earlier total is the same sum, or a step on the way to this one."""
    if earlier.value == total.value or abs(adjusted(earlier, between) - total.value) <= ROUNDING:
        return True
    discounted = any(figure.kind is Kind.DISCOUNT for figure in between)
    stronger = STRENGTH[total.kind] > STRENGTH[earlier.kind]
    return stronger and (total.value > earlier.value or discounted)


def check_one_amount(total: Figure) -> None:
    """Refuse a range, a choice, a rate, a sum that is left to do, and a price of nothing."""
    *parts, last = values = [amount.value for amount in total.amounts]
    if last is None or None in parts or re.match(r"\w|[.,]\w|,\s\d{3}\b", total.remark):
        raise QuoteError(f"the amount in {total} cannot be read")
    if last <= 0:
        raise QuoteError(f"the total is not above zero: {total}")
    rest = ASIDE.sub(" ", total.remark)
    if (
        (len(set(values)) > 1 and (len(parts) < 2 or sum(filter(None, parts)) != last))
        or any(amount.marks for amount in find_amounts(rest))
        or re.search(r"(?i)\+|\b(?:plus|più|oltre|less)\b|^\s*(?:[-–]|to|or|a|o)\s*\d|^\s*/", rest)  # noqa: RUF001
        or labels.PARTIAL.search(" ".join(re.split(r"\. ", rest)[0].split()[:2]))
    ):
        raise QuoteError(f"{total} is not one final amount")


def check_adds_up(above: list[Figure], total: Figure, below: list[Figure]) -> None:
    """Refuse a total that is less than its subtotal, or that has more costs listed after it."""
    others = above + below
    if not any(figure.kind is Kind.DISCOUNT or figure.value < 0 for figure in others):
        for figure in others:
            if figure.kind is Kind.SUBTOTAL and figure.value > total.value:
                raise QuoteError(f"{total} is less than {figure}, with no discount to explain it")
    counted = {(figure.kind, abs(figure.value)) for figure in above}
    for figure in below:
        if figure.kind in STRENGTH and not figure.amounts and is_unfilled(figure):
            raise QuoteError(f"{figure} has no amount, and {total} may not be final")
        if is_extra(figure, total) and (figure.kind, abs(figure.value)) not in counted:
            if not is_worked_out(total, others):
                raise QuoteError(f"{figure} follows {total}, which may not include it")
            return


def is_unfilled(figure: Figure) -> bool:
    is_label = figure.kind is Kind.GRAND_TOTAL or figure.remark.startswith(":")
    if labels.MEASURE.search(figure.remark):
        return False
    return is_label and figure.kind is not Kind.SOME_TOTAL and labels.is_plain(figure.label)


def is_extra(figure: Figure, total: Figure) -> bool:
    """True for a tax, a charge or a discount that may change what the buyer pays."""
    if figure.kind not in SIGN or labels.COUNTED.search(figure.text):
        return False
    if figure.kind is Kind.TAX and labels.includes(total.text, labels.TAX):
        return False
    if re.search(r"(?i)\b(?:optional|opzionale|free|gratis|gratuit\w)\b", figure.text):
        return False
    if not figure.amounts:
        return bool(re.search(r"[1-9]\d? ?%", figure.text))
    amount = figure.amounts[-1]
    is_days = re.search("(?i)delivery|consegna", figure.label) and figure.value <= 30
    return bool(figure.value) and not (is_days and amount.digits.isdigit() and not amount.marks)


def check_nothing_left_out(above: list[Figure], total: Figure, lines: list[Line]) -> None:
    """Refuse a total if the quote says "prices exclude VAT", and never adds the VAT."""
    for line in lines:
        for said in labels.LEFT_OUT.finditer(line.text):
            kind = Kind.TAX if labels.TAX.search(said[0]) else Kind.CHARGE
            words = labels.ADJUSTMENTS[kind].search(said[0])
            if not words or labels.includes(total.text, labels.any_of(words[0])):
                continue
            added = any(figure.kind is kind and figure.amounts for figure in above)
            grown = any(f.kind is Kind.SUBTOTAL and 0 < f.value < total.value for f in above)
            if not (added or (kind is Kind.TAX and grown)):
                raise QuoteError(f"{total} may leave a cost out: the quote says {cited(said[0])}")
