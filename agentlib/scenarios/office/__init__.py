"""An office's invented records, and two ways to bring your own: as text, and as a database."""

import re
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from agentlib.runtime.paths import data
from agentlib.scenarios.office.columns import typed
from agentlib.scenarios.quotes.reader.compare import MAX_FILE_BYTES, MAX_FILES
from agentlib.scenarios.quotes.reader.errors import QuoteError
from agentlib.scenarios.quotes.reader.files import FORMATS, read_parts
from agentlib.scenarios.quotes.reader.lines import Line

DOCUMENTS, PURCHASING = data("office", "documents"), data("office", "purchasing")
SUM = re.compile(r"(grand |sub)?totals?:?|sum", re.IGNORECASE)


def read_texts(folder: str | Path) -> dict[str, str]:
    """The text of each document, by its path in the folder. Pictures and the like are left out."""
    return {
        file.relative_to(Path(folder).expanduser()).as_posix(): "\n\n".join(
            "\n".join(line.text for line in part) for part in parts_of(file)
        )
        for file in files_in(folder, FORMATS)
    }


def csv_to_sqlite(folder: str | Path, path: str | Path) -> Path:
    """A new database, with a table for each CSV file in the folder."""
    if (path := Path(path)).exists():
        raise FileExistsError(f"{path} exists already, and is never written over.")
    with tempfile.TemporaryDirectory(dir=path.parent) as draft:
        with closing(sqlite3.connect(Path(draft, "db"))) as db, db:
            for file in files_in(folder, (".csv", ".tsv")):
                try:
                    add_table(db, file.stem, parts_of(file)[0])
                except (ValueError, sqlite3.Error) as error:
                    said = str(error).removeprefix(f"{file.name}: ")
                    raise ValueError(f"{file.name}: {said}") from None
        return Path(draft, "db").rename(path)


def files_in(folder: str | Path, suffixes: Sequence[str]) -> list[Path]:
    if not (folder := Path(folder).expanduser()).is_dir():
        raise FileNotFoundError(f"There is no folder {folder}.")
    files = [file for file in visible(folder) if file.suffix.lower() in suffixes]
    if not 0 < len(files) <= MAX_FILES:
        raise ValueError(f"{folder} needs 1 to {MAX_FILES:,} files in {', '.join(suffixes)}.")
    return files


def visible(folder: Path) -> Iterator[Path]:
    for each in sorted(folder.iterdir()):
        if not each.name.startswith((".", "~$")):
            yield from visible(each) if each.is_dir() and not each.is_symlink() else [each]


def parts_of(file: Path) -> list[list[Line]]:
    try:
        if (size := file.stat().st_size) > MAX_FILE_BYTES:
            raise QuoteError(f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB")
        return read_parts(file.name, file.read_bytes()) if size else [[]]
    except QuoteError as error:
        raise ValueError(f"{file.name}: {error}") from None


def add_table(db: sqlite3.Connection, name: str, lines: list[Line]) -> None:
    lines = [line for line in lines if any(line.cells)]
    if not lines:
        raise ValueError("it has no headings")
    # A title above the headings fills one cell.
    start = next((n for n, line in enumerate(lines) if sum(map(bool, line.cells)) > 1), 0)
    headings, rows = lines[start].cells, lines[start + 1 :]
    for row in rows:
        if any(row.cells[len(headings) :]):
            raise ValueError(f"this has more cells than there are headings: {row}")
        if SUM.fullmatch(next(filter(None, row.cells))):
            raise ValueError(f"a row of totals would be counted twice; remove it: {row}")
    cells = [row.cells + [""] * len(headings) for row in rows]
    columns = {
        quoted(heading or f"column_{n + 1}"): typed(heading, [row[n] for row in cells])
        for n, heading in enumerate(headings)
    }
    if len(columns) < len(headings):
        raise ValueError(f"two columns are headed {Counter(headings).most_common(1)[0][0]}")
    declared = ", ".join(f"{column} {kind}" for column, (kind, _) in columns.items())
    db.execute(f"CREATE TABLE {quoted(name)} ({declared})")
    insert = f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(columns))})"
    db.executemany(insert, zip(*(values for _, values in columns.values()), strict=True))


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
