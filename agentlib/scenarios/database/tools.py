"""The agent's two tools."""

from agentlib import Tool, tool
from agentlib.messages import Json, size
from agentlib.scenarios.database.advice import about_error, about_rows
from agentlib.scenarios.database.connection import MOST_ROWS, Database, QueryError, Rows
from agentlib.scenarios.database.schema import create_table

ROWS_SHOWN, ROOM = 30, 6000  # rows, and bytes


def query_tool(database: Database) -> Tool:
    @tool
    def query(sql: str) -> Json:
        """Run one SQLite SELECT statement, and get its rows."""
        try:
            found = database.select(sql)
        except QueryError as error:
            raise QueryError(f"{error} {about_error(database, sql, str(error))}".strip()) from None
        doubt = about_rows(database, sql, found)
        return shown(found) | ({"doubt": doubt} if doubt else {})

    return query


def describe_tool(database: Database) -> Tool:
    @tool
    def describe_table(table: str) -> str:
        """Get the columns of one table, with some of their values."""
        for known in database.tables:
            if known.lower() == table.lower():
                return create_table(database, known)
        raise QueryError(about_error(database, "", f"no such table: {table}."))

    return describe_table


def shown(found: Rows) -> Json:
    rows = found.rows[:ROWS_SHOWN]
    while len(rows) > 1 and size(rows) > ROOM:
        rows.pop()
    result: Json = {"columns": found.columns, "rows": rows}
    if len(rows) < len(found.rows):
        count = f"more than {MOST_ROWS:,}" if len(found.rows) > MOST_ROWS else len(found.rows)
        result["note"] = f"These are only the first {len(rows)} of {count} rows."
    return result
