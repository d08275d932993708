"""The symbols, codes and words that stand for a currency."""

import re

from babel import Locale

SYMBOLS = dict(Locale("en").currency_symbols)
# These codes are far more often words, as in "4 TOP DESKS".
CODES = set(SYMBOLS) - {"ALL", "CUP", "GEL", "MOP", "PEN", "TOP", "XXX"}
DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "TWD", "ARS", "CLP", "COP")
# What each mark can mean. The first meaning holds unless the file names another.
MEANINGS: dict[str, tuple[str, ...]] = {
    **{SYMBOLS[code].lower(): (code,) for code in CODES},
    **{code.lower(): (code,) for code in CODES},
    **{f"{code[:2].lower()}$": (code,) for code in DOLLARS},
    **dict.fromkeys(["$", "dollar", "dollars", "dollari"], DOLLARS),
    **dict.fromkeys(["euro", "euros"], ("EUR",)),
    **dict.fromkeys(["pounds", "sterling", "sterline"], ("GBP",)),
    **dict.fromkeys(["fr.", "sfr.", "franchi", "swiss francs"], ("CHF",)),
    **dict.fromkeys(["c$", "can$", "canadian dollars"], ("CAD",)),
    "australian dollars": ("AUD",),
    "us dollars": ("USD",),
    "us $": ("USD",),
    "s$": ("SGD",),
    "zł": ("PLN",),
    "¥": ("JPY", "CNY"),
}
ANY_CASE = {mark for mark in MEANINGS if mark.upper() not in CODES - {"EUR", "USD", "GBP", "CHF"}}
MARK = "(?:(?i:{})|{})".format(
    "|".join(map(re.escape, sorted(ANY_CASE, key=len, reverse=True))), "|".join(sorted(CODES))
)
CURRENCY = re.compile(rf"(?:(?<![^\W\d])|(?=[$€£])){MARK}(?![^\W\d])")
