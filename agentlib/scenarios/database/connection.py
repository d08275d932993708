"""A SQLite file that can only be read, by queries that cannot run for long."""

import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

MOST_ROWS = 1000
LONGEST_VALUE = 10_000_000  # bytes
MOST_CHARACTERS = 300  # of one value, in a result
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION}
READING |= {sqlite3.SQLITE_RECURSIVE}
READING_PRAGMAS = {"table_info", "table_xinfo", "table_list", "foreign_key_list", "data_version"}


class QueryError(ValueError):
    """The query did not run. The message is for its author."""


@dataclass(frozen=True)
class Rows:
    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]  # at most MOST_ROWS, and one more if there are more


@dataclass(frozen=True)
class Database:
    path: Path
    seconds: float = 5  # for one query

    def select(self, sql: str, *parameters: object) -> Rows:
        deadline = time.monotonic() + self.seconds
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)) as db:
                db.text_factory = lambda raw: raw.decode(errors="replace")
                db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
                db.set_authorizer(only_reading)
                db.set_progress_handler(lambda: time.monotonic() > deadline, 100)
                cursor = db.execute(sql, parameters)
                rows = [
                    tuple(map(shortened, row))
                    for _, row in zip(range(MOST_ROWS + 1), cursor, strict=False)
                ]
        except sqlite3.Error as error:
            raise QueryError(self.explained(error)) from None
        if cursor.description is None:
            raise QueryError("That is not a query. Write one SELECT statement.")
        return Rows(tuple(column[0] for column in cursor.description), rows)

    def explained(self, error: sqlite3.Error) -> str:
        match getattr(error, "sqlite_errorname", ""):
            case "SQLITE_AUTH" | "SQLITE_READONLY":
                return "This database can only be read. Write one SELECT statement."
            case "SQLITE_INTERRUPT":
                return f"The query was stopped after {self.seconds:g} s. Make it do less work."
        return f"{str(error).rstrip('.')}."

    @cached_property
    def tables(self) -> dict[str, dict[str, str]]:
        """The type of each column of each table and view."""
        listed = self.select(
            "SELECT name FROM pragma_table_list WHERE type != 'shadow' "
            "AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY name"
        ).rows
        if len(listed) > MOST_ROWS:
            raise QueryError(f"It has more than {MOST_ROWS:,} tables.")
        return {name: self.columns_of(name) for (name,) in listed}

    def columns_of(self, table: str) -> dict[str, str]:
        sql = "SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1"
        try:
            return dict(self.select(sql, table).rows)
        except QueryError:  # a view of a table that has gone must not hide the other tables
            return {}


def only_reading(action: int, subject: str | None, *_: object) -> int:
    """The file is opened read-only too, but that would still allow ATTACH and VACUUM INTO."""
    allowed = (
        action in READING
        or (action == sqlite3.SQLITE_PRAGMA and str(subject).lower() in READING_PRAGMAS)
        or (action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master")  # virtual tables ask
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def shortened(value: object) -> object:
    if isinstance(value, bytes):
        return f"[{len(value):,} bytes]"
    if isinstance(value, str) and len(value) > MOST_CHARACTERS:
        return f"{value[:MOST_CHARACTERS]}[{len(value) - MOST_CHARACTERS:,} more characters]"
    return value
