"""Turn a file of any supported format into lines."""

import csv
import io
import logging
import re
from collections.abc import Callable
from pathlib import PurePath

from charset_normalizer import from_bytes

from .emails import email_parts
from .errors import DocumentError
from .lines import Line, sheet_line, text_lines
from .office import document_lines, workbook_parts

MAX_PAGES = 100
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits wins
FORMATS = (".txt", ".md", ".eml", ".pdf", ".docx", ".csv", ".tsv", ".xlsx")


def is_readable(name: str) -> bool:
    return PurePath(name).suffix.lower() in FORMATS


def read_parts(
    name: str, data: bytes, is_wanted: Callable[[str], bool] = is_readable
) -> list[list[Line]]:
    """A list of lines for each sheet of a workbook or part of an email; one for other files.

    `is_wanted` chooses among an email's attachments, by name.
    """
    suffix = PurePath(name).suffix.lower()
    if suffix not in FORMATS:
        formats = ", ".join(FORMATS)
        raise DocumentError(
            f"not a format that can be read; save it as one of {formats}, or move it"
        )
    if not data:
        raise DocumentError("the file is empty")
    try:
        if suffix == ".eml":
            return email_parts(data, is_wanted, read_parts)
        if suffix in (".xlsx", ".docx"):
            return workbook_parts(data) if suffix == ".xlsx" else [document_lines(data)]
        if suffix == ".pdf":
            return [pdf_lines(data)]
        return [text_lines(decode(data)) if suffix in (".txt", ".md") else csv_lines(decode(data))]
    except (DocumentError, ImportError):
        raise
    except Exception as error:  # The parsers raise errors of many types on a broken file.
        raise DocumentError(f"the file is damaged, locked or not really a {suffix} file") from error


def decode(data: bytes) -> str:
    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=1)
    if not readings:
        raise DocumentError("the file is damaged or is not text; save it as UTF-8")
    return str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding)))


def csv_lines(text: str) -> list[Line]:
    def rows(separator: str) -> list[list[str]]:
        stream = io.StringIO(text, newline="")
        return list(csv.reader(stream, delimiter=separator, skipinitialspace=True))

    # The separator splits the most rows. A comma comes last: it may be a decimal mark.
    best = max(map(rows, "\t;|,"), key=lambda table: sum(len(row) > 1 for row in table))
    return [sheet_line(row, number) for number, row in enumerate(best, 1)]


def pdf_lines(data: bytes) -> list[Line]:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pdf = PdfReader(io.BytesIO(data))
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise DocumentError("the PDF is locked with a password; save a copy without one")
    if len(pdf.pages) > MAX_PAGES:
        raise DocumentError(f"it is over the limit of {MAX_PAGES} pages")
    lines = []
    for number, page in enumerate(pdf.pages, 1):
        text = page.extract_text(extraction_mode="layout") if "/Contents" in page else ""
        if not text.strip() and (page.images or len(pdf.pages) == 1):
            raise DocumentError(f"page {number} has no text, as in a scan")
        lines += text_lines(re.sub(r"\n\s*\n", "\n", text).strip(), f"page {number}, ")
    return lines
