"""Explain every amount in a quote by its total: as a line that adds up to it, or a part of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import permutations

from agentlib.documents.lines import Line

from .entries import Entry
from .words import SUMS, TOPICS, has, is_label, is_only

ROUNDING = Decimal("0.025")
MOST_WAYS = 200  # with more ways than this to add the lines up, a match would prove nothing
USUAL_TAX_RATES = [Decimal(rate) / 1000 for rate in (50, 81, 100, 150, 190, 200, 210, 220, 240)]
COUNTS = (
    "one two three four five six seven eight nine ten uno due tre quattro cinque sei sette otto"
)
Way = tuple[Decimal, Decimal]  # the sum so far, and what it was at the last subtotal


def close(one: Decimal, other: Decimal) -> bool:
    return abs(one - other) <= ROUNDING


@lru_cache(maxsize=64)
def rates_in(text: str) -> list[Decimal]:
    found = re.findall(r"(\d{1,3}(?:[.,]\d{1,3})?) ?(?:%|per ?cent)", text)
    return sorted({Decimal(rate.replace(",", ".")) / 100 for rate in found})[:20]


@lru_cache(maxsize=64)
def factors_in(text: str) -> list[Decimal]:
    """Each count in the text, with and without any discount that is there."""
    counts = [n.replace(",", ".") for n in re.findall(r"(?<![\d.,])\d{1,5}(?:[.,]\d\d?)?\b", text)]
    counts += [place % 10 + 1 for place, word in enumerate(COUNTS.split()) if word in text.lower()]
    shares = [Decimal(1), *(1 - rate for rate in rates_in(text))]
    return [Decimal(count) * share for count in counts[:30] for share in shares]


def products(unit: Decimal, *texts: str) -> list[Decimal]:
    return [unit * factor for text in texts for factor in factors_in(text)]


def is_tax(entry: Entry) -> bool:
    """As in "VAT 20%", "Total VAT" or "plus $40 tax", and not "Total incl. VAT"."""
    named = " ".join([re.sub(r"^\W*(?:plus|più|oltre)", "", entry.label), *entry.tail.split()[:1]])
    is_about_more = has(named, "including", "included", "left_out", "hedge", "subtotal")
    return has(" ".join(named.split()[:3]), "tax") and not is_about_more


@dataclass
class Account:
    """What each amount is to this total."""

    total: Entry
    text: str  # the whole quote, in which a rate or a quantity may stand anywhere
    in_sum: list[Entry] = field(default_factory=list)
    unexplained: list[Entry] = field(default_factory=list)
    has_tax: bool = False

    def explain(self, entries: list[Entry]) -> None:
        total = self.total
        before = {e for e in entries[: entries.index(total)] if e.line.part == total.line.part}
        shares = [each for each in entries if self.is_share(each)]
        if not close(sum((each.value for each in shares), Decimal(0)), total.value):
            shares = [each for each in shares if has(each.line.text.lower(), "instalment")]
        others = [e for e in entries if e not in (total, *shares) and not self.is_aside(e)]
        above, below = [e for e in others if e in before], [e for e in others if e not in before]
        for lines, rest in ((above, below), (below, above)):  # the lines may follow their total
            if not self.in_sum and any(self.adds_up(lines, column) for column in range(-4, 4)):
                self.in_sum, others = lines, rest
        left = total.value  # after the instalments so far
        told = {each.value for each in self.in_sum if each.says("tax", "subtotal")}
        for entry in others:
            is_told = entry.value in told and entry.says("tax", "subtotal")
            named = " ".join([entry.label, *entry.tail.split()[:5]])
            is_instalment = has(named, "instalment") and not entry.says("fee", "hedge")
            may_be_paid = self.in_sum or not (entry in before or total.says("due"))
            if is_instalment and may_be_paid and abs(entry.value) < left:
                left -= abs(entry.value)
            elif not (
                is_told or entry.value == left < total.value or self.is_within(entry, total.value)
            ):
                self.unexplained.append(entry)
        self.has_tax |= any(is_tax(each) and each.value for each in entries)

    def is_share(self, entry: Entry) -> bool:
        """It is the percentage of the total that its line names, and no cost or discount."""
        fits = any(close(self.total.value * r, abs(entry.value)) for r in rates_in(entry.line.text))
        return fits and not entry.says("hedge", "fee", "discount", "tax")

    def is_aside(self, entry: Entry) -> bool:
        """It is the total again, or nothing that the buyer pays."""
        in_prose = "\t" not in entry.line.text
        if entry.value == self.total.value:
            return entry.says(*SUMS) or (
                in_prose and entry.says("filler") and not is_label(entry.label)
            )
        is_item = not in_prose and entry.line.number < self.total.line.number
        return not entry.value or (entry.says("aside") and not (is_item or entry.says(*TOPICS)))

    def is_within(self, entry: Entry, whole: Decimal) -> bool:
        """It is said to be part of `whole`, or is exactly the tax that is in it, or the rest."""
        ends_included = has(entry.tail, "included") and is_only(entry.tail, "included")
        if (ends_included or has(entry.label, "of_which")) and not entry.says("hedge", "left_out"):
            return 0 < entry.value < whole / 2
        nets = [whole / (1 + rate) for rate in rates_in(self.text)]
        parts = [whole - net for net in nets] if is_tax(entry) else nets
        return entry.says("tax", "subtotal") and any(close(part, entry.value) for part in parts)

    def adds_up(self, lines: list[Entry], column: int) -> bool:
        """Do they make the total, if a row of several amounts counts as the one in this column?"""
        ways = {(Decimal(0), Decimal(0))}
        if not lines or (column != -1 and all(len(each.amounts) == 1 for each in lines)):
            return False
        for place, entry in enumerate(lines):
            value = (entry.amounts[column:] or entry.amounts)[0].value or Decimal(0)
            near = lines[max(place - 8, 0) : place], lines[place + 1 : place + 2]
            ways = {new for way in ways for new in self.steps(way, entry, value, *near)}
            if len(ways) > MOST_WAYS:
                return False
        if any(close(sum_, self.total.value) for sum_, _ in ways):
            return True
        # The tax may be shown as a rate alone, or only be implied by "net" or "including tax".
        is_implied = self.total.says("tax") or lines[-1].says("net")
        rates = rates_in(self.text) or USUAL_TAX_RATES * is_implied
        self.has_tax = any(
            close(sum_ * (1 + r), self.total.value) for sum_, _ in ways for r in rates
        )
        return self.has_tax

    def steps(
        self, way: Way, entry: Entry, value: Decimal, above: list[Entry], below: list[Entry]
    ) -> Iterator[Way]:
        """Each thing that one line can be: added, taken off, a subtotal, or counted elsewhere."""
        sum_, section = way
        is_plain = is_label(entry.label)
        if is_plain and has(entry.label, "instalment"):
            return
        beside = [each.value for each in below if each.line is entry.line]
        is_unit = entry.says("each", "per")
        multiples = products(value, entry.line.text, self.text if is_unit else "")
        is_multiplied = any(close(multiple, amount) for amount in beside for multiple in multiples)
        if is_multiplied and is_unit:
            yield way
            return
        if not (is_plain and entry.says("discount") and value > 1):
            yield sum_ + value, section
        if entry.says("discount"):
            yield sum_ - value, section
        is_a_sum = not entry.label or has(entry.label, *SUMS, "subtotal", "tax")
        if (is_a_sum or len(above) > 1) and (
            close(sum_, value) or (is_a_sum and close(sum_ - section, value))
        ):
            yield sum_, sum_
        is_repeated = is_a_sum and any(each.value == value for each in above)
        if is_multiplied or is_repeated or self.is_within(entry, sum_):
            yield way
        if is_unit and len(entry.amounts) == 1:
            yield from ((sum_ + multiple, section) for multiple in multiples)


def multiplied_lines(entries: list[Entry], text: str) -> set[Line]:
    """The lines with a unit price that is also shown times its quantity."""
    found, values = set(), {each.value for each in entries}
    for entry in entries:
        row = [each.value or Decimal(0) for each in entry.amounts]
        if (len(row) == 1 and entry.says("each", "per")) or "@" in entry.line.text:
            others = (each for each in products(row[0], entry.line.text, text) if each not in row)
            found |= {entry.line for product in others if product in values}
        for unit, amount in permutations(row[:6], 2):
            found |= {entry.line for each in products(unit, entry.line.text) if close(each, amount)}
    return found


def ends_in_its_sum(row: Entry) -> bool:
    """As in: net, tax, gross."""
    *_, net, tax, gross = [0, 0, *(each.value or 0 for each in row.amounts)]
    return bool(net + tax == gross and 0 < 3 * tax < net)
