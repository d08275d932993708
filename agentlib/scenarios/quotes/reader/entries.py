"""Find a quote's sums of money, each with the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from agentlib.documents.lines import Line

from .amounts import Amount, find_amounts
from .words import has, is_label, normalized

SENTENCE_END = re.compile(r"(?<!\b\w)[.!?] +(?=[^\W\d])|; ")
ENDS_A_CELL = re.compile(r"(?i)[.T]?$|\t|[.,;] | ?[(+]| (?:inc|ex|plus|iva|vat|tax)")


@dataclass(frozen=True, eq=False)
class Entry:
    """One amount or, in the row of a table, several side by side."""

    line: Line
    label: str  # the words before it, normalized
    tail: str  # the words after it, as far as the next amount or sentence
    amounts: list[Amount]
    value: Decimal  # of the last

    def says(self, *kinds: str) -> bool:
        return has(f"{self.label} {self.tail}", *kinds)


def find_entries(lines: list[Line]) -> Iterator[Entry]:
    headings: list[str] = []
    for line in lines:
        headings = normalized(line.text).split("\t") if is_headings(line) else headings
        over = headings if line.in_sheet or len(line.cells) == len(headings) else []
        groups: list[list[Amount]] = []
        for amount in (each for each in find_amounts(line.text) if is_money(each, line, over)):
            between = normalized(line.text[groups[-1][-1].end : amount.start]) if groups else ""
            is_next_cell = "\t" in between and not is_label(between.strip().split("\t")[-1])
            is_product = has(between, "each", "per") and between.rstrip().endswith(("=", ":"))
            if not (is_next_cell or (is_product and len(between.split()) < 4)):
                groups.append([])
            groups[-1].append(amount)
        ends = [0, *(group[-1].end for group in groups)]
        starts = [*(group[0].start for group in groups), None]
        gaps = [normalized(line.text[end:start]) for end, start in zip(ends, starts, strict=True)]
        for group, before, after in zip(groups, gaps, gaps[1:], strict=False):
            tail = SENTENCE_END.split(after)[0]
            named = [cell for cell in before.split("\t") if re.search(r"[^\W\d]{2}", cell)]
            if not named and line.in_sheet:  # a row's label may stand in any column
                named, tail = [tail.replace("\t", " ")], ""
            label = SENTENCE_END.split("".join(named[-1:]))[-1]
            yield Entry(line, label, tail, group, group[-1].value or Decimal(0))


def is_headings(line: Line) -> bool:
    is_words = "\t" in line.text.strip() and not re.search(r"\d(?![\d.,]* ?%)", line.text)
    return is_words and has(normalized(line.text), "total", "price", "quantity")


def is_money(amount: Amount, line: Line, headings: list[str]) -> bool:
    """With no currency it needs cents, or a label or heading that makes it money."""
    if amount.marks:
        return True
    before, after = line.text[: amount.start], line.text[amount.end :]
    if (
        not amount.value
        or re.search(r"(?:\w[-/]|\d:|[#(])$", before)
        or not ENDS_A_CELL.match(after)
    ):
        return amount.digits in ("0.00", "0,00")
    label = normalized(before.rstrip("\t").rpartition("\t")[2])
    heading = "".join(headings[before.count("\t") :][:1])
    label = re.sub(r"\d ?%|\([^()]*\d[^()]*\)", "", label)
    if is_label(label) and not (re.search(r"\d", after) or has(label, "not_money")):
        return True
    is_priced = has(heading, "total", "price") and before[-1:] in "\t"
    has_cents = amount.digits[-3:-2] in (".", ",")
    return is_priced or (has_cents and not has(heading or label, "not_money", "quantity"))


def laid_out(lines: list[Line]) -> list[Line]:
    """Join a sentence that was wrapped, and put labels beside the amounts that stand under them."""
    result = [Line("", 0)]
    for line, below in zip(lines, [*lines[1:], Line("", 0)], strict=False):
        above = result[-1]
        names, values = ([cell for cell in each.cells if cell] for each in (above, line))
        are_labels = names and all(is_label(normalized(e)) and not e[-1].isdigit() for e in names)
        is_wrapped = line.text[:1].islower() or re.search(r"^.{45,999} [a-zà-ù,']+$", above.text)
        is_prose = names and "\t" not in above.text + line.text and not line.in_sheet
        if (
            are_labels
            and only_amounts(line)
            and not only_amounts(below)
            and len(names) == len(values)
        ):
            result[-1:] = [
                replace(line, text=f"{a}\t{b}") for a, b in zip(names, values, strict=True)
            ]
        elif is_prose and values and is_wrapped and re.fullmatch(r".{0,999}[^.!?]", above.text):
            result[-1] = replace(above, text=f"{above.text} {line.text}")
        elif values or not are_labels:
            result.append(line)
    return [line for line in result if line.text]


def only_amounts(line: Line) -> bool:
    return bool(re.fullmatch(r"[-\s.,'%¤]*\d[-\d\s.,'%¤]*", normalized(line.text)))
