"""An office's invented records, and two ways to bring your own: as text, and as a database."""

import sqlite3
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from agentlib.documents.files import FORMATS
from agentlib.documents.folders import check_limits, parts_of, visible
from agentlib.documents.lines import Line
from agentlib.runtime.paths import data
from agentlib.scenarios.database.schema import quoted
from agentlib.scenarios.office.columns import typed
from agentlib.scenarios.office.rows import columns_in

DOCUMENTS, PURCHASING = data("office", "documents"), data("office", "purchasing")
OTHER_TABLES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
OTHER_TEXTS = (".doc", ".rtf", ".odt", ".pages", ".html", ".htm", ".msg", ".ppt", ".pptx")


def read_texts(folder: str | Path) -> dict[str, str]:
    """The text of each document, by its path in the folder. Pictures and the like are left out."""
    return {
        file.relative_to(Path(folder).expanduser()).as_posix(): "\n\n".join(
            "\n".join(line.written for line in part) for part in parts_of(file)
        )
        for file in files_in(folder, FORMATS, OTHER_TEXTS + OTHER_TABLES)
    }


def csv_to_sqlite(folder: str | Path, path: str | Path) -> Path:
    """A new database, with a table for each CSV file in the folder."""
    if (path := Path(path)).exists():
        raise FileExistsError(f"{path} exists already, and is never written over.")
    with tempfile.TemporaryDirectory(dir=path.parent) as draft:
        with closing(sqlite3.connect(Path(draft, "db"))) as db, db:
            for file in files_in(folder, (".csv", ".tsv"), OTHER_TABLES):
                [lines] = parts_of(file)
                try:
                    add_table(db, file.stem, lines)
                except (ValueError, sqlite3.Error) as error:
                    raise ValueError(f"{file.name}: {error}") from None
        return Path(draft, "db").rename(path)


def files_in(folder: str | Path, suffixes: Sequence[str], akin: Sequence[str]) -> list[Path]:
    """A file `akin` to these must have been converted, or answers would miss part of the data."""
    if not (folder := Path(folder).expanduser()).is_dir():
        raise FileNotFoundError(f"There is no folder {folder}.")
    found = list(visible(folder, recursive=True))
    files = [file for file in found if file.suffix.lower() in suffixes]
    read = {file.with_suffix("") for file in files}
    if unread := [
        e.name for e in found if e.suffix.lower() in akin and e.with_suffix("") not in read
    ]:
        raise ValueError(
            f"{', '.join(unread[:5])} would be left out; move each away, or save it under the same "
            f"name as one of {', '.join(suffixes)}."
        )
    if not files:
        raise ValueError(f"{folder} has no file that ends in {', '.join(suffixes)}.")
    check_limits(files)
    return files


def add_table(db: sqlite3.Connection, name: str, lines: list[Line]) -> None:
    found = columns_in(lines)
    headings = [heading or f"column_{n}" for n, (heading, *_) in enumerate(found, 1)]
    columns = {
        quoted(heading): typed(heading, cells)
        for heading, (_, *cells) in zip(headings, found, strict=True)
    }
    if len(columns) < len(headings):
        raise ValueError(f"two columns are headed {Counter(headings).most_common(1)[0][0]}")
    declared = ", ".join(f"{column} {kind}" for column, (kind, _) in columns.items())
    db.execute(f"CREATE TABLE {quoted(name)} ({declared})")
    insert = f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(columns))})"
    db.executemany(insert, zip(*(values for _, values in columns.values()), strict=True))
