"""What the model is told about the tables."""

import re
import sqlite3
from contextlib import closing, suppress
from functools import cache

from agentlib.scenarios.database.connection import Database, QueryError

SAMPLES, SAMPLE_CHARACTERS, ROWS_SAMPLED = 3, 40, 200


def create_table(database: Database, table: str, samples: int = SAMPLES) -> str:
    """A CREATE TABLE statement, which is the form that models have read most often."""
    keys = database.select('SELECT "from", "table" FROM pragma_foreign_key_list(?)', table).rows
    references = {column: f" REFERENCES {name(target)}" for column, target in keys}
    lines = []
    for column, kind in database.tables[table].items():
        values = ", ".join(map(literal, sample_values(database, table, column, samples)))
        comment = f" -- e.g. {values}" if values else ""
        lines.append(f"  {name(column)} {kind.upper()}{references.get(column, '')},{comment}")
    return "\n".join([f"CREATE TABLE {name(table)} (", *lines, ");"])


def sample_values(database: Database, table: str, column: str, count: int) -> list[str]:
    """Text only: how it is spelled is what a model cannot guess."""
    some = f"SELECT {quoted(column)} AS value FROM {quoted(table)} LIMIT {ROWS_SAMPLED}"
    with suppress(QueryError):
        sql = f"SELECT DISTINCT value FROM ({some}) WHERE typeof(value) = 'text' LIMIT ?"
        return [cut(value) for (value,) in database.select(sql, count).rows]
    return []


def cut(value: str) -> str:
    line = " ".join(value.splitlines())
    return line if len(line) <= SAMPLE_CHARACTERS else f"{line[:SAMPLE_CHARACTERS]}..."


@cache
def name(identifier: str) -> str:
    """In quotes only if it needs them, as `unit price` and `order` do. SQLite knows which."""
    if re.fullmatch(r"[A-Za-z_]\w*", identifier):
        with suppress(sqlite3.Error), closing(sqlite3.connect(":memory:")) as db:
            db.execute(f"CREATE TABLE t ({identifier} TEXT)")
            return identifier
    return quoted(identifier)


def quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
