"""The one shape that every format is turned into: lines of cells, each knowing its place."""

import re
import unicodedata
from dataclasses import dataclass, field

from .errors import DocumentError

MAX_LINES = 50_000
MAX_LINE_LENGTH = 10_000
MAX_COLUMNS = 200
HEADER = "header, "  # the source of a line that is about the file, such as an email's subject
MARKUP = re.compile(r"~~[^~]+~~|[*`\\]|^[\s>#•]+|^[-+] |(?<!\w)_+|(?<!_)_++(?!\w)")


@dataclass(frozen=True)
class Line:
    text: str  # without markup; a tab stands between two cells
    number: int
    source: str = ""  # such as "page 2, "
    in_sheet: bool = False
    part: int = 0  # which sheet or attachment
    written: str = field(default="", compare=False)  # with every character and every decimal

    def __str__(self) -> str:
        place = f"{self.source}{'row' if self.in_sheet else 'line'} {self.number}"
        return f"{cited(self.text)} ({place})"

    def __post_init__(self) -> None:
        if self.number > MAX_LINES:
            raise DocumentError(f"it is over the limit of {MAX_LINES:,} lines")
        if len(self.text) > MAX_LINE_LENGTH or self.text.count("\t") >= MAX_COLUMNS:
            limits = f"{MAX_LINE_LENGTH:,} characters or {MAX_COLUMNS} columns"
            raise DocumentError(f"line {self.number} is over the limit of {limits}")

    @property
    def cells(self) -> list[str]:
        return self.text.split("\t")

    def where(self, column: int = 0) -> str:
        if self.in_sheet:
            return f"{self.source}cell {column_name(column)}{self.number}"
        return f"{self.source}line {self.number}"


def column_name(column: int) -> str:
    high, low = divmod(column, 26)
    return (column_name(high - 1) if high else "") + chr(ord("A") + low)


def tidy(text: str) -> str:
    """One line with plain spaces, and no character that is invisible or steers a terminal."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def cited(text: str) -> str:
    """A piece of a file, fit to stand in a message."""
    return f'"{shortened(tidy(text), 120)}"'


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def text_lines(text: str, source: str = "") -> list[Line]:
    """Plain text or Markdown. A bar, a tab, a wide gap or a row of dots ends a cell."""
    lines = []
    for number, written in enumerate(re.split(r"\r\n?|\n", text), 1):
        raw = MARKUP.sub("", written).strip()
        cells = (
            raw.strip("|").split("|") if "|" in raw else re.split(r"\s?\.{4,}\s*|\s{2,}|\t", raw)
        )
        if not re.fullmatch(r"[-=:| ]+", raw):
            lines.append(Line("\t".join(map(tidy, cells)), number, source, written=written))
    return lines


def sheet_line(cells: list[str], number: int, source: str = "", written: str = "") -> Line:
    text = "\t".join(map(tidy, cells)).rstrip("\t")
    return Line(text, number, source, in_sheet=True, written=written or text)


def excerpt(lines: list[Line]) -> str:
    text = "\n".join("  ".join(filter(None, e.cells)) for e in lines[:200] if e.source != HEADER)
    return shortened(re.sub(r"\n{3,}", "\n\n", text).strip(), 600)
