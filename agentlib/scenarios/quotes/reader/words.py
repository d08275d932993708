"""Which kinds of word a text holds. The kinds and their words are in words.toml."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from agentlib.documents.currencies import CURRENCY

KNOWN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
SUMS = "total", "due", "price"
TOPICS = "tax", "delivery", "fitting", "packing", "duty"
LABELS = *SUMS, *TOPICS, "fee", "subtotal", "discount", "instalment"


@cache
def pattern(kind: str) -> re.Pattern[str]:
    choices = (KNOWN["words"] | KNOWN["rewrites"])[kind].replace("\n", "|")
    return re.compile(rf"(?<![^\W\d])(?:{choices})(?:(?![^\W\d])|(?<=\W))")


@lru_cache(maxsize=2**14)
def normalized(text: str) -> str:
    text = CURRENCY.sub("¤", text.replace("_", " ")).lower().replace("\u2019", "'")
    for said in KNOWN["rewrites"]:
        text = pattern(said).sub(said, text)
    return re.sub(" +", " ", text)


@lru_cache(maxsize=2**14)
def has(text: str, *kinds: str) -> bool:
    return any(pattern(kind).search(text) for kind in kinds)


@lru_cache(maxsize=2**14)
def is_only(text: str, *kinds: str) -> bool:
    """Is every word of one of these kinds, or mere filler?"""
    for kind in ("filler", *kinds):
        text = pattern(kind).sub(" ", text)
    return not re.search(r"[^\W\d]", text)


def is_label(text: str) -> bool:
    """Does it name a sum or a cost, and nothing else?"""
    text = re.sub(r"\([^()]*\)", " ", text)
    return has(text, *LABELS) and is_only(
        text, *LABELS, "including", "included", "left_out", "hedge"
    )
