"""What a person has said about a quote. It is kept beside the files, until that file changes."""

import json
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from agentlib.documents.currencies import DOLLARS
from agentlib.documents.lines import tidy
from agentlib.runtime.storage import UnreadableFile, require_version, write_atomically

from .amounts import check_unambiguous, currency_of, find_amounts, money
from .errors import QuoteError
from .quote import Reading

FORMAT, FILE = 1, ".agentlib-choices.json"
YOUR_TOTAL, YOUR_NAME, ASIDE = "total confirmed by you", "named by you", "set aside by you"
Choices = dict[str, dict[str, str]]


def choices_file(path: str | Path) -> Path:
    path = Path(path).expanduser()
    return (path if path.is_dir() else path.parent) / FILE


def key(reading: Reading) -> str:
    return f"{reading.file}#{reading.row}#{reading.digest}"


def load(path: str | Path) -> Choices:
    if not (file := choices_file(path)).exists():
        return {}
    try:
        saved = json.loads(file.read_bytes())
        version, choices = saved["version"], {k: dict(v) for k, v in saved["choices"].items()}
        [Decimal(each.get("total", 1)) for each in choices.values()]
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise UnreadableFile(file, "it is damaged; delete it, and answer again.") from error
    require_version(file, version, FORMAT)
    return choices


def keep(path: str | Path, reading: Reading, choice: dict[str, str]) -> None:
    choices = {name: each for name, each in (load(path) | {key(reading): choice}).items() if each}
    saved = json.dumps({"version": FORMAT, "choices": choices})
    try:
        write_atomically(choices_file(path), saved.encode())
    except OSError as error:
        raise QuoteError(
            f"Your answer cannot be kept beside the quotes ({error.strerror}). "
            "Copy them to a folder of your own."
        ) from error


def settle(path: str | Path, reading: Reading, total: str = "", supplier: str = "") -> None:
    """Keep a person's word on the total, such as "1,799" or "£1,799", on the name, or on both."""
    choice = load(path).get(key(reading), {})
    if total := tidy(total):
        choice.pop("aside", None)
        choice |= as_typed(total, reading.currency)
    if (supplier := tidy(supplier)) and supplier != reading.supplier:
        choice["supplier"] = supplier[:100]
    keep(path, reading, choice)


def set_aside(path: str | Path, reading: Reading) -> None:
    """Leave a quote out of the comparison. Its file stays where it is."""
    keep(path, reading, load(path).get(key(reading), {}) | {"aside": "yes"})


def forget(path: str | Path, reading: Reading) -> None:
    keep(path, reading, {})


def as_typed(total: str, currency: str) -> dict[str, str]:
    match find_amounts(total):
        case [amount] if (amount.value or 0) > 0 and amount.end - amount.start == len(total):
            marks = list(amount.marks)
            if marks and not (marks == ["$"] and currency in DOLLARS):
                currency = currency_of(marks)
            check_unambiguous(amount, currency, [])
            return {"total": str(amount.value), "currency": currency}
    example = money(Decimal("1240.50"), currency)
    raise QuoteError(f"Type the total as one amount, such as {example}, not {total!r}.")


def applied(choices: Choices, reading: Reading) -> Reading:
    choice = choices.get(key(reading), {})
    if "supplier" in choice:
        reading = replace(reading, supplier=choice["supplier"], notes=(YOUR_NAME,))
    answered = replace(reading, doubts=(), answered=reading.doubts)
    if "aside" in choice:
        return replace(answered, total=None, is_aside=True, notes=(ASIDE,))
    if "total" not in choice:
        return reading
    total, notes = Decimal(choice["total"]), (YOUR_TOTAL, *reading.notes)
    where = reading.where if total == reading.total else "typed in"
    currency = choice.get("currency", "")
    return replace(answered, total=total, currency=currency, where=where, notes=notes)
