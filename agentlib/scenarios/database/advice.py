"""Errors that help. SQLite says what is wrong; these sentences say what would be right."""

import re
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from agentlib.scenarios.database.connection import Database, QueryError, Rows
from agentlib.scenarios.database.schema import cut, literal, name, quoted

BAD_NAME = re.compile(r"(no such table|no such column|ambiguous column name): (?:.*\.)?(.+)\.")
# Text in quotes and comments comes first, so that a slash inside one is not taken for a division.
TOKEN = re.compile(r"""'((?:[^']|'')*)'|"[^"]*"|`[^`]*`|\[[^]]*]|--.*|/\*[\s\S]*?\*/|/""")
SEARCH_SECONDS, MOST_SEARCHED, MOST_NAMED = 0.1, 40, 4


def about_error(database: Database, sql: str, error: str) -> str:
    if not (found := BAD_NAME.fullmatch(error)):
        return ""
    fault, missing = found[1], found[2].lower()
    if fault == "no such table":
        similar = get_close_matches(missing, database.tables, n=20, cutoff=0)
        return f"The tables are: {', '.join(map(name, similar))}."
    used = tables_in(database, sql)
    among = used if fault == "ambiguous column name" else database.tables
    homes = [
        f"{name(table)}.{name(column)}"
        for table in among
        for column in database.tables[table]
        if column.lower() == missing
    ][:MOST_NAMED]
    if fault == "ambiguous column name":
        return f"Say which table's column you mean: {' or '.join(homes)}."
    columns = [f"{name(t)} has only: {', '.join(map(name, database.tables[t]))}." for t in used]
    elsewhere = [f"To use {' or '.join(homes)}, JOIN its table."] if homes else []
    return " ".join([*columns, *elsewhere])


def about_rows(database: Database, sql: str, found: Rows) -> str:
    """Two mistakes give no error: a name that is spelled otherwise, and 1 / 2, which is 0."""
    if not any(value for row in found.rows for value in row):
        texts = dict.fromkeys(token[1] for token in TOKEN.finditer(sql) if token[1])
        found_at = [stored_as(database, sql, text) for text in list(texts)[:MOST_NAMED]]
        if advice := " ".join(filter(None, found_at)):
            return advice
    if all(value is None for row in found.rows for value in row):
        return "It found nothing."
    exact = TOKEN.sub(lambda token: "* 1.0 /" if token[0] == "/" else token[0], sql)
    with suppress(QueryError):
        if exact != sql and database.select(exact).rows != found.rows:
            return "Dividing whole numbers dropped the fraction. To keep it, write a * 1.0 / b."
    return ""


def stored_as(database: Database, sql: str, text: str) -> str:
    """Where the database has this text, or text that holds it or is held by it."""
    wanted, quick = text.replace("''", "'").strip("%"), replace(database, seconds=SEARCH_SECONDS)
    used = tables_in(database, sql)
    tables = [*used, *(table for table in database.tables if table not in used)]
    columns = [(t, c) for t in tables for c, kind in database.tables[t].items() if is_text(kind)]
    places = []
    for table, column in columns[:MOST_SEARCHED]:
        search = (
            f"SELECT value FROM (SELECT {quoted(column)} AS value FROM {quoted(table)}) "
            "WHERE instr(lower(value), lower(?1)) "
            "OR length(value) * 2 >= length(?1) AND instr(lower(?1), lower(value)) LIMIT 1"
        )
        with suppress(QueryError):
            for (value,) in quick.select(search, wanted).rows:
                places.append(f"{name(table)}.{name(column)} = {literal(cut(str(value)))}")
    return f"'{text}' is stored as {' and '.join(places[:2])}." if places else ""


def tables_in(database: Database, sql: str) -> list[str]:
    return [t for t in database.tables if re.search(rf"(?<!\w){re.escape(t)}(?!\w)", sql, re.I)]


def is_text(kind: str) -> bool:
    return not re.search("INT|REAL|FLOA|DOUB|BLOB|NUM|DEC|BOOL", kind.upper())
