"""Dates as people and spreadsheets save them, rewritten as 2026-03-31, which SQL can sort."""

import re
from datetime import datetime, timedelta

NOTATIONS = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%Y/%m/%d", "%Y-%m-%d"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
)
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# It also matches 31/03/26, which no notation fits, since that could be 1926.
DATE = re.compile(
    rf"""(?ix) ( \d{{4}} [-/] \d\d? [-/] \d\d?
               | \d\d? [-/.] \d\d? [-/.] \d{{4}}
               | \d\d? / \d\d? / \d\d
               | \d\d? [-\ ] {MONTH} [-\ ] \d{{2,4}}
               | {MONTH} \ \d\d?, \ \d{{4}}
               ) ([T\ ] \d\d?:\d\d [-+:.\d]* (Z|\ [AP]M)?)?"""
)

# A spreadsheet keeps a date as a count of days, its serial, and saves that if the format is lost.
DAY_ZERO = datetime(1899, 12, 30)
SERIAL = re.compile(r"[1-9]\d{4}([.,]\d+)?")
RECENT_SERIALS = range(36_526, 51_136)  # the years 2000 to 2039
HEADS_DATES = re.compile(r"^date\b|(?<!to )\b(date|dob|birthday|deadline|timestamp)$")
HEADS_NUMBERS = re.compile(
    r"[$€£]|\b(number|no|id|code|zip|postcode|count|quantity|qty|amount|total|sum|value|price"
    r"|cost|budget|balance|salary|income|revenue|sales|usd|eur|gbp)s?\b"
)


def are_serials(heading: str, cells: list[str]) -> bool:
    """46112 is 31 March 2026, or a salary. Only the heading can say which."""
    if not (cells and all(map(SERIAL.fullmatch, cells))):
        return False
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[$€£]", heading)).lower()
    if HEADS_DATES.search(words):
        return True
    if HEADS_NUMBERS.search(words) or any(int(cell[:5]) not in RECENT_SERIALS for cell in cells):
        return False
    raise ValueError(
        f"{cells[0]} in {heading} may be how a spreadsheet counts the date "
        f'{from_serial(cells[0][:5])}; end the heading with "date" or with "number"'
    )


def from_serial(cell: str) -> str:
    seconds = round(float(cell.replace(",", ".")) * 24 * 60 * 60)
    return sortable(DAY_ZERO + timedelta(seconds=seconds))


def from_text(notation: str, cell: str) -> str:
    time = {1: " %H:%M", 2: " %H:%M:%S"}.get(cell.count(":"), "")
    if cell.upper().endswith(("AM", "PM")):
        time = time.replace("%H", "%I") + " %p"
    return sortable(datetime.strptime(cell, notation + time))


def from_iso(cell: str) -> str:
    if not DATE.fullmatch(cell):  # Python also takes 20260331
        raise ValueError(cell)
    return sortable(datetime.fromisoformat(cell))


def sortable(moment: datetime) -> str:
    return str(moment).removesuffix(" 00:00:00")
