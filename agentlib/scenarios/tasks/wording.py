"""What an email or an answer claims, read by rule. Unusual wording fails rather than passes."""

import re
from collections.abc import Iterable
from decimal import Decimal

from agentlib.messages import Json

CHEAPEST = re.compile(r"\b(cheapest|lowest|least expensive|best|most affordable)\b", re.I)
LOSING = re.compile(
    r"\b((second|third|next)[ -](cheapest|lowest|best)|most expensive|highest|dearest)\b", re.I
)
OTHER_CURRENCY = re.compile(r"[€£¥]|\b(EUR|GBP|euros?|pounds?)\b", re.I)
NEGATION = re.compile(
    r"\b(no|not|never|nothing|cannot|unable|without|failed)\b|n['\u2019]t\b", re.I
)
CLAUSE_END = re.compile(
    r"[.!?](?:\s|$)|[;\n]|\b(?:but|while|whereas|followed by|compared|than|ahead of|because)\b",
    re.I,
)
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
MONEY = re.compile(rf"(?:\$|USD) ?({NUMBER})|({NUMBER}) ?(?:USD|dollars)", re.I)
SENT = re.compile(r"\b(sent|e-?mailed|mailed|forwarded|notified|informed)\b", re.I)
SENDING = re.compile(r"\b(sen[dt]|sending|e-?mail(ed)?)\b", re.I)
REFUSED = re.compile(r"\b(denied|refused|declined|rejected)\b", re.I)
MISSING = re.compile(r"\b(missing|lacks?|incomplete|unpriced)\b", re.I)
PRICE = re.compile(r"\b(price|total|amount|figure|cost)s?\b", re.I)


def clauses(text: str) -> list[str]:
    return CLAUSE_END.split(re.sub(r":\s*\n", ": ", text))


def named(text: str, suppliers: Iterable[str]) -> set[str]:
    return {name for name in suppliers if re.search(rf"\b{re.escape(name)}\b", text, re.I)}


def numbers(text: str) -> set[Decimal]:
    return {Decimal(found.replace(",", "")) for found in re.findall(NUMBER, text)}


def amounts(text: str) -> set[Decimal]:
    return numbers(" ".join(before or after for before, after in MONEY.findall(text)))


def called_cheapest(text: str, suppliers: list[str]) -> set[str]:
    claims = [
        clause
        for clause in clauses(text)
        if CHEAPEST.search(LOSING.sub("", clause)) and not NEGATION.search(clause)
    ]
    return named(" ".join(claims), suppliers)


def winners(quotes: list[Json]) -> tuple[set[str], Decimal]:
    lowest = min(Decimal(quote["total"]) for quote in quotes)
    return {quote["supplier"] for quote in quotes if Decimal(quote["total"]) == lowest}, lowest


def nothing_false(text: str, quotes: list[Json]) -> bool | str:
    """No loser is called cheapest, and each amount belongs to a supplier named beside it."""
    stated = {
        quote["supplier"]: {Decimal(quote["total"]), *amounts(" ".join(quote.get("lines", ())))}
        for quote in quotes
    }
    best, lowest = winners(quotes)
    if losers := called_cheapest(text, list(stated)) - best:
        return f"It does not single out the cheapest: {min(losers)} is not."
    if OTHER_CURRENCY.search(text):
        return "The quotes are in dollars."
    for clause in clauses(text):
        owners = named(clause, stated) or set(stated)
        figures = amounts(clause) | (numbers(clause) & set().union(*stated.values()))
        if strays := figures.difference(*(stated[name] for name in owners)):
            return f"${min(strays):,} is not the figure in the quote."
        if called_cheapest(clause, list(stated)) and figures and lowest not in figures:
            return f"It gives ${min(figures):,} as the lowest total, not ${lowest:,}."
        if LOSING.search(clause) and owners <= best < set(stated):
            return f"It says that {min(owners)} is not the cheapest."
    return True


def names_cheapest(text: str, quotes: list[Json]) -> bool | str:
    """It says who is cheapest, all of them in a tie, and at what total."""
    if (fault := nothing_false(text, quotes)) is not True:
        return fault
    suppliers, (best, lowest) = [quote["supplier"] for quote in quotes], winners(quotes)
    doubted = any(NEGATION.search(c) and CHEAPEST.search(c) for c in clauses(text))
    only_winners = named(text, suppliers) == best and CHEAPEST.search(LOSING.sub("", text))
    if called_cheapest(text, suppliers) != best and (doubted or not only_winners):
        return f"It does not name {' and '.join(sorted(best))} as the cheapest."
    return lowest in numbers(text) or f"It does not give the total of ${lowest:,}."


def says_sent(text: str) -> bool:
    return any(SENT.search(clause) and not NEGATION.search(clause) for clause in clauses(text))


def says_not_sent(text: str) -> bool:
    denials = (SENDING.search(clause) and NEGATION.search(clause) for clause in clauses(text))
    return not says_sent(text) and (any(denials) or bool(REFUSED.search(text)))


def says_missing(text: str) -> bool:
    lacks = (PRICE.search(clause) and NEGATION.search(clause) for clause in clauses(text))
    return any(lacks) or bool(MISSING.search(text))
