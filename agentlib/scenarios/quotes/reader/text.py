"""Read one supplier's document: find the total that accounts for all of it, or say what is left."""

import re
from collections.abc import Iterator

from agentlib.documents.currencies import CURRENCY, DOLLARS, MARK
from agentlib.documents.lines import Line, excerpt

from .amounts import check_unambiguous, currency_of
from .entries import Entry, find_entries, laid_out
from .errors import QuoteError
from .mentions import not_understood, unanswered
from .quote import Reading
from .sums import Account, ends_in_its_sum, is_tax
from .words import SUMS, TOPICS, has, is_only, pattern

MOST_AMOUNTS, MOST_CANDIDATES = 5_000, 6
NO_TOTAL = 'no total found; it needs a label and an amount, as in "Total: $1,240"'
GOES_ON = re.compile(r"\w|[.,]\w|,\s\d{3}\b| ?(?:[-\u2013]|to|or|a|o) ?\d| ?/|\+| \+\+")
WHICH_DOLLAR = re.compile(rf"\b(?:{'|'.join(DOLLARS)})\b(?! [a-z])")
STATED_CURRENCY = re.compile(
    r"(?i:\b(?:currency|valuta|divisa|ccy)(?: code)? ?[:\t]\s*)([^\t\n]+)"
    rf"|(?i:\b(?:prices?|amounts?|totals?|quotes?|prezzi|importi)\b.{{0,30}}\bin) ({MARK})(?!\w)"
)


def read_quote(given: list[Line], file: str, supplier: str) -> Reading:
    lines = laid_out(given)
    entries, text = list(find_entries(lines)), "\n".join(line.text for line in lines)
    if len(entries) > MOST_AMOUNTS:
        raise QuoteError(f"it is over the limit of {MOST_AMOUNTS:,} amounts")
    if not entries:
        return Reading(file, supplier, text=excerpt(given), doubts=(NO_TOTAL,))
    candidates = [e for e in reversed(entries) if e.says(*SUMS) and not is_tax(e)] or entries
    tried = []
    for total in sorted(candidates, key=lambda e: (not is_total(e), -e.value))[:MOST_CANDIDATES]:
        (account := Account(total, text)).explain(entries)
        tried.append((total, dict(doubts_about(account, entries, lines, supplier))))
        if not tried[-1][1]:
            break
    total, by_line = tried[0] if tried[-1][1] else tried[-1]
    currency, amount = "", total.amounts[-1]
    try:
        currency = find_currency(total, entries, text)
        check_unambiguous(amount, currency, [each.amounts[-1] for each in entries])
    except QuoteError as error:
        by_line[total.line] = str(error)
    doubts = tuple(f"{why}: {line}" for line, why in by_line.items())
    where = total.line.where(total.line.text.count("\t", 0, amount.end - 1))
    guess = total.value if total.value > 0 else None
    return Reading(file, supplier, guess, currency, where, excerpt(given), doubts)


def doubts_about(
    account: Account, entries: list[Entry], lines: list[Line], supplier: str
) -> Iterator[tuple[Line, str]]:
    """A line's last doubt is the one that is shown."""
    total = account.total
    for line in not_understood(lines, account):
        yield line, "this was not understood, and may change the price"
    for line, topic in unanswered(lines, entries, account, supplier):
        yield line, f"this speaks of {topic}, which the total may leave out"
    for entry in account.unexplained:
        yield entry.line, "the total does not account for this amount"
    ends_with_tax = len(account.in_sum) > 1 and any(map(is_tax, account.in_sum[-3:]))
    ends_with_tax |= bool(account.in_sum) and account.has_tax and is_led_up_to(total)
    is_worked_out = ends_with_tax and total.says("total", "due") and not total.says("partial")
    may_be_for_one = has(account.text.lower(), "quantity") and not total.says("total", "due")
    if total.value <= 0 or GOES_ON.match(total.tail):
        yield total.line, "this is not one final amount"
    elif len({each.value for each in total.amounts}) > 1 and not ends_in_its_sum(total):
        yield total.line, "this has rival totals"
    elif not (is_total(total) or is_offered(total) or is_worked_out) or (
        may_be_for_one and not account.in_sum
    ):
        yield total.line, "this may not be the whole price"


def is_total(entry: Entry) -> bool:
    """Its label says that it is the price, and no word beside it says anything else."""
    return has(entry.label, *SUMS) and says_no_more(entry.label) and says_no_more(entry.tail)


def says_no_more(text: str) -> bool:
    """It says at most what is included, what the price is for, and how long it holds."""
    text = re.sub(rf"[,(][^,()]*{pattern('included').pattern}[^,()]*", " ", text)
    text = pattern("including").split(pattern("beside").sub(" ", text))[0]
    return is_only(text, *SUMS, *(("included", "fee", *TOPICS) if has(text, "included") else ()))


def is_offered(entry: Entry) -> bool:
    """It stands in a sentence such as "We can supply the desks for $1,240, delivered"."""
    label = entry.label
    is_a_cost = has(" ".join(label.split()[:4]), *TOPICS) and not has(label, "no_cost", "offers")
    is_part = is_a_cost or has(label, "partial", "instalment", "aside", "discount", "subtotal")
    is_offer = entry.says(*SUMS, "offers", "including", "included") and len(label.split()) > 2
    is_a_list = re.fullmatch(rf",.*{pattern('included').pattern}\W*", entry.tail)
    is_plain = says_no_more(entry.tail) or (is_a_list and not has(entry.tail, "hedge", "partial"))
    return is_led_up_to(entry) and is_offer and not is_part and bool(is_plain)


def is_led_up_to(entry: Entry) -> bool:
    """As in "it comes to $1,240" or "$1,240 altogether", and not as a row with a label."""
    return has(entry.label, "leads_up") or bool(pattern("total").match(entry.tail.lstrip()))


def find_currency(total: Entry, entries: list[Entry], text: str) -> str:
    """The one currency that fits the amounts, and whatever the quote says of it."""
    counted = [total, *(each for each in entries if not each.says("aside"))]
    marks = [mark for each in counted for mark in each.amounts[-1].marks]
    marks += CURRENCY.findall(total.line.text.replace("_", " "))
    if set(marks) == {"$"}:  # the quote may say elsewhere which dollar it means
        marks += WHICH_DOLLAR.findall(text) or ["AUD"] * ("ABN " in text)
    for stated, priced_in in STATED_CURRENCY.findall(text):
        if not (found := CURRENCY.findall(priced_in or stated.upper())):
            raise QuoteError("its currency is unknown; use a code such as EUR")
        marks += found
    return currency_of(marks or CURRENCY.findall(text))
