"""Read a folder of quotes, and check that they can be compared."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from agentlib.documents.errors import DocumentError
from agentlib.documents.files import read_parts
from agentlib.documents.folders import check_limits, visible
from agentlib.documents.lines import cited, tidy

from . import choices
from .amounts import money
from .errors import QuoteError
from .quote import FILES_NAME, Quote, Reading
from .tables import read_document

BROCHURE = re.compile(r"(?i)brochure|catalog|flyer|leaflet|depliant|d[ée]pliant")


def survey(path: str | Path) -> list[Reading]:
    """Every quote in a folder or a file, each with its doubts, if it has any."""
    files, chosen = quote_files(Path(path).expanduser()), choices.load(path)
    stems = Counter(file.stem.casefold() for file in files)
    readings = []
    for file in files:
        unnamed = tidy(file.stem if stems[file.stem.casefold()] == 1 else file.name)
        for reading in read_file(file):
            if not reading.supplier:
                name = f"{unnamed}, {reading.where}" if reading.row else unnamed
                reading = replace(reading, supplier=name, notes=(FILES_NAME,))
            readings.append(choices.applied(chosen, reading))
    return list(compared(readings))


def read_file(file: Path) -> list[Reading]:
    name = tidy(file.name)
    try:
        return readings_of(name, file.read_bytes())
    except OSError as error:
        return [Reading(name, doubts=(f"cannot be opened ({error.strerror})",))]


@lru_cache(maxsize=16)  # an eval reads the same few files in every trial
def readings_of(name: str, data: bytes) -> list[Reading]:
    try:
        parts = read_parts(name, data, lambda each: not BROCHURE.search(each))
        readings = read_document(parts, name)
    except (DocumentError, QuoteError) as error:
        readings = [Reading(name, doubts=(str(error),))]
    digest = hashlib.sha256(data).hexdigest()[:32]
    return [replace(each, digest=digest) for each in readings]


def compared(readings: list[Reading]) -> Iterator[Reading]:
    """Add the doubts that only the set can raise, and leave out a second copy of a quote."""
    priced = [each for each in readings if each.total]
    counts = Counter(each.currency for each in priced)
    usual = max(priced, key=lambda each: (bool(each.currency), counts[each.currency]), default=None)
    seen: dict[str, Reading] = {}
    for reading in readings:
        if usual and reading.currency != usual.currency:
            reading = in_currency_of(usual, reading)
        first = seen.setdefault(reading.supplier.casefold(), reading) if reading.total else reading
        if first is reading:
            yield reading
        elif not is_copy(reading, first):
            both = f"{cited(first.supplier)}, in {place(first)} and {place(reading)}"
            doubt = f"two rival totals from {both}; set one aside, or rename one"
            yield replace(reading, total=None, doubts=(*reading.doubts, doubt))


def in_currency_of(usual: Reading, reading: Reading) -> Reading:
    """Nothing is converted, so a total in another currency is not even a guess."""
    one, other = (f"{e.currency or 'no currency'} in {place(e)}" for e in (usual, reading))
    doubt = f"the currencies differ: {one}; {other}. Give this total in {usual.currency}"
    doubts = (*reading.doubts, doubt) if reading.total else reading.doubts
    total = None if reading.currency else reading.total
    return replace(reading, total=total, currency=usual.currency, doubts=doubts)


def is_copy(reading: Reading, first: Reading) -> bool:
    is_named = not (first.is_nameless or reading.is_nameless)
    is_same = first.total == reading.total and first.file != reading.file
    return is_named and is_same and not reading.doubts


def read_quotes(path: str | Path) -> list[Quote]:
    """The quotes in a folder or a file. Raises QuoteError while any is in doubt."""
    return comparable(survey(path))


def comparable(surveyed: list[Reading]) -> list[Quote]:
    readings = [each for each in surveyed if not each.is_aside]
    refuse_if([f"{each.file}: {doubt}" for each in readings for doubt in each.doubts[:3]])
    refuse_if([] if readings else ["Every quote is set aside"])
    return [each.quote for each in readings]


def cheapest(quotes: list[Quote]) -> list[Quote]:
    """The quote with the lowest total, or all of them in a tie."""
    if len(currencies := sorted({quote.currency or "none" for quote in quotes})) > 1:
        refuse_if([f"The currencies differ: {', '.join(currencies)}"])
    lowest = min((quote.total for quote in quotes), default=None)
    return [quote for quote in quotes if quote.total == lowest]


def finding(quotes: list[Quote], wording: str = "cheapest at") -> str:
    """The comparison as a sentence: B is cheapest at $1,180."""
    best = cheapest(quotes)
    names = " and ".join(quote.supplier for quote in best)
    verb = "is" if len(best) == 1 else "tie for"
    return f"{names} {verb} {wording} {money(best[0].total, best[0].currency)}."


def listing(quotes: list[Quote], others: Sequence[Reading]) -> list[tuple[str, str, str]]:
    """Supplier, total and source: first those in doubt, then by price, then those set aside."""
    by_price = sorted(quotes, key=lambda quote: quote.total)
    return [
        *((each.supplier, "in doubt", each.file) for each in others if each.doubts),
        *((each.supplier, money(each.total, each.currency), each.source) for each in by_price),
        *((each.supplier, "set aside", each.file) for each in others if each.is_aside),
    ]


def refuse_if(troubles: list[str]) -> None:
    if troubles:
        raise QuoteError(
            " ".join(["No cheapest quote can be named.", *(f"{t}." for t in troubles)])
        )


def quote_files(path: Path) -> list[Path]:
    if not path.exists():
        raise QuoteError(f"{tidy(str(path))}: no such file or folder")
    if not (files := list(visible(path)) if path.is_dir() else [path]):
        raise QuoteError(f"{tidy(str(path))}: the folder has no quotes in it")
    inner = [tidy(each.name) for each in files if not each.is_file()]
    refuse_if([f"{name}: not a file; move quotes out of inner folders" for name in inner])
    try:
        check_limits(files)
    except DocumentError as error:
        refuse_if([str(error)])
    return files


def place(reading: Reading) -> str:
    return f"{reading.file} ({reading.where})"
