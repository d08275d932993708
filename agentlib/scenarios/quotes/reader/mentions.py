"""Every mention of tax, delivery, a period or a unit must be in the sum, or plainly included."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from agentlib.documents.lines import Line

from .entries import SENTENCE_END, Entry, is_headings
from .sums import Account, ends_in_its_sum, is_tax, multiplied_lines, rates_in
from .words import TOPICS, has, is_only, normalized, pattern

Mention = tuple[str, Literal["included", "left out", "unsaid"]]
PERIOD, UNIT, RATE, COST = "a period", "a price per unit", "a percentage", "a cost"
CLAUSE_END = re.compile(r"[,()\t]| - |\b(?:but|while|whereas|though|ma|mentre)\b")


@lru_cache(maxsize=2**14)
def mentions_in(text: str) -> tuple[Mention, ...]:
    found: list[Mention] = []
    for sentence in SENTENCE_END.split(normalized(text)):
        if has(sentence, "aside") and not has(sentence, *TOPICS):
            continue
        is_priced = "¤" in sentence or has(sentence, "price", "total", "money_talk")
        spoken_of = {
            PERIOD: has(sentence, "period"),
            UNIT: has(sentence, "each") or (is_priced and has(sentence, "per")),
            RATE: rates_in(sentence) and not has(sentence, "instalment", "tax", "including"),
            "an amount in words": has(sentence, "in_words"),
        }
        found += [(topic, "unsaid") for topic in spoken_of if spoken_of[topic]]
        if has(sentence, "discount") and has(sentence, "condition"):
            found.append(("a condition", "left out"))
        found += costs_in(sentence)
    return tuple(found)


def costs_in(sentence: str) -> Iterator[Mention]:
    # "Delivery <tab> Included" is one clause, and so is "VAT (not included)".
    sentence = re.sub(
        r"[\t(]+(?=(?:no[tn] )?(?:incl|compres|free|grat|zero|e[xs][ce]|no$))", " ", sentence
    )
    clauses = CLAUSE_END.split(sentence)
    is_logistics = has(sentence, "when", "no_cost") and not has(sentence, "fee")
    is_conditional = any(has(each, "hedge") and not has(each, *TOPICS, "net") for each in clauses)
    for place, clause in enumerate(clauses):
        topics = [t for t in TOPICS if has(clause, t) or (t == "tax" and has(clause, "net"))]
        costs = topics or [COST] * (has(clause, "fee") and not pattern("fee").fullmatch(clause))
        is_timing = is_logistics and not has(clause, "price", "tax", "net", "duty")
        if has(clause, "left_out") or (costs and has(clause, "hedge") and not is_timing):
            yield from ((topic, "left out") for topic in topics or [COST])
        elif is_included(clauses, place) and not is_conditional:
            yield from ((topic, "included") for topic in costs)
        elif not is_timing:
            yield from ((topic, "unsaid") for topic in costs)


def is_included(clauses: list[str], place: int) -> bool:
    """The clause says so itself, or is a bare item in a list that does."""
    clause, before, after = clauses[place], clauses[:place], clauses[place + 1 :]
    is_item = not re.search(r"\b(?:is|are|will|to be|at|as|è|sono|sarà|di legge)\b|%", clause)
    opens = any(re.search(rf"{pattern('including').pattern}\W+\w", each) for each in before)
    closes = any(re.search(rf"\b(?:and|e)\b.*{pattern('included').pattern}", e) for e in after)
    is_listed = is_item and (opens or (closes and len(clause.split()) < 3))
    return is_listed or has(clause, "included", "including")


def unanswered(
    lines: list[Line], entries: list[Entry], account: Account, supplier: str
) -> Iterator[tuple[Line, str]]:
    """The mentions that the total does not answer, each with its topic."""
    found, heading = [], ""
    for line in lines:
        text = line.text.replace(supplier, " ") if len(supplier) > 3 else line.text
        heading = heading if len(text.split()) < 12 and not re.search(r"[:.]\s", text) else ""
        found += [(line, *each) for each in mentions_in(heading + text)]
        heading = (
            f"{text} "
            if text.endswith(":") and has(text.lower(), "including", "included")
            else heading
        )
    total, summed = account.total, {each.line for each in account.in_sum}
    explained = {each.line for each in entries} - {total.line}
    untaxed = {each.line for each in entries if is_tax(each) and not each.value}
    multiplied = multiplied_lines(entries, account.text)
    added = {topic for line, topic, said in found if line in summed and said != "left out"}
    has_tax = account.has_tax or any(map(ends_in_its_sum, entries))
    has_tax |= (total.line, "tax", "included") in found
    added = added | {"tax"} if has_tax else added - {"tax"}
    covered = (added | {topic for _, topic, said in found if said == "included"}) & {*TOPICS}
    for line, topic, said in found:
        if topic in (UNIT, PERIOD):
            answered = line in multiplied or (
                topic == UNIT and multiplied and line is not total.line
            )
        elif said == "left out":
            is_redone = topic == "tax" and (line is not total.line or line in summed)
            answered = topic in added & covered and (is_redone or line in summed)
        else:
            has_amount = line in (untaxed if topic == "tax" else explained)
            answered = said == "included" or topic in covered or has_amount
        if not answered:
            yield line, topic


def not_understood(lines: list[Line], account: Account) -> Iterator[Line]:
    """Lines that could change the price in words of their own: an item with no price, or prose."""
    total, summed = account.total, {each.line for each in account.in_sum}
    widths, in_table, after_total = {len(each.cells) for each in summed} - {1}, False, False
    for line in lines:
        after_total = line is total.line or (after_total and line.part == total.line.part)
        in_table = line in summed or (in_table and not after_total)
        is_item = in_table and line.cells[0] and len(line.cells) in widths and not is_headings(line)
        last = normalized(line.cells[-1])
        has_price = re.search(r"[\d:]", last) or has(last, "included") or is_only(last)
        sentences = re.split(rf"{SENTENCE_END.pattern}|\t", line.text)
        is_unusual = any(may_matter(each, after_total) for each in sentences)
        if line not in summed and (is_unusual or (is_item and not has_price)):
            yield line


def may_matter(sentence: str, after_total: bool) -> bool:
    """Small print follows the total, so there a sentence must be of an everyday kind. Elsewhere,
    that holds if it speaks of money, or of what someone other than the supplier is yet to do."""
    text, words = normalized(sentence), re.findall(r"(?<![\w@./])[a-zà-ù']+\b(?![@.]\w)", sentence)
    if "¤" in text or len(words) < 4:
        return "¤" not in text and len(words) > 1 and has(text, "reservation")
    is_near_money = after_total or has(text, "money_talk")
    if has(text, "reservation") or (is_near_money and has(text, "partial")):
        return True
    is_about_time = has(text, "when") and not has(text, "condition")
    is_everyday = is_about_time or has(text, "everyday", "instalment", "aside", "included", "tax")
    is_promise = has(text, "we") and not has(text, "hedge", "condition")
    return not is_everyday and (is_near_money or (has(text, "outlook") and not is_promise))
