"""Answer questions about any SQLite file, which the agent can read and cannot change.

run = database_agent("shop.sqlite", model).run("Who spent the most?")
last_query(run)
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from agentlib import Agent, Limits, Model, Run, choose_model
from agentlib.events import Observe
from agentlib.models.base import is_small, thinks
from agentlib.scenarios.database.connection import Database, QueryError
from agentlib.scenarios.database.schema import SAMPLES, create_table, name
from agentlib.scenarios.database.tools import describe_tool, query_tool
from agentlib.scenarios.database.voting import Voting

__all__ = ["database_agent", "last_query"]

SCHEMA_ROOM = 8000  # characters; a larger schema is read a table at a time
INSTRUCTIONS = """\
You answer questions about a SQLite database. Call the query tool with one query that answers the \
whole question.
- Write each column as table.column. Join only the tables that you need.
- If a column already holds what is asked for, use it; do not compute it.
- Dividing two integers drops the fraction, so write CAST(x AS REAL) / y.
- Match text with LIKE '%words%', unless an exact match is asked for.
- Use LIMIT only if the question says how many rows it wants.
- In each row, select the name or id of the thing that the row is about, and every value that is \
asked for.

Examples, on another database:
Question: What is the ratio of the price of the oak desk to the price of the lamp?
SELECT CAST((SELECT price FROM product WHERE name LIKE '%oak desk%') AS REAL) / (SELECT price \
FROM product WHERE name LIKE '%lamp%') AS ratio
Question: What share of the orders were placed after 2019?
SELECT CAST(SUM(orders.year > 2019) AS REAL) / COUNT(*) AS share FROM orders
Question: What is the ratio of customers with over 5 orders to customers with 5 or fewer?
WITH per_customer AS (SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY customer_id) SELECT \
CAST(SUM(n > 5) AS REAL) / SUM(n <= 5) AS ratio FROM per_customer
Question: Which customers have spent the most, from highest to lowest?
SELECT customer.name, SUM(orders.total) AS spent FROM customer JOIN orders ON orders.customer_id \
= customer.id GROUP BY customer.id ORDER BY spent DESC"""


def database_agent(
    path: str | Path,
    model: Model | None = None,
    *,
    votes: int | None = None,
    samples: int = SAMPLES,
    **options: Any,
) -> Agent:
    """`votes` attempts must agree: 2 for a small model, and 0, the plain loop, for any other.

    The model is shown `samples` values of each text column. `options` go to Agent.
    """
    database, model = opened(path), model or choose_model()
    tools, schema = [query_tool(database)], whole_schema(database, samples)
    if schema is None:
        tools.append(describe_tool(database))
        tables = ", ".join(map(name, database.tables))
        schema = f"Call describe_table for each table that you need. The tables are: {tables}."
    limits = Limits()
    if is_small(model):  # it may write one JOIN over and over, for minutes
        room = 2000 if thinks(getattr(model, "settings", {})) else 500
        limits = replace(limits, reply_tokens=room)
    if votes := (2 * is_small(model) if votes is None else votes):
        model, limits = Voting(model, votes), replace(limits, steps=16, same_error=7)
    instructions = f"{INSTRUCTIONS}\n\nThis database:\n{schema}"
    parts: dict[str, Any] = {"instructions": instructions, "tools": tools, "limits": limits}
    return Agent(model, **parts | options)


def last_query(run: Run) -> str | None:
    """The SQL that the answer rests on: the last query that ran."""
    for event in reversed(run.events):
        if isinstance(event, Observe) and (event.call.name, event.outcome) == ("query", "ok"):
            return str(event.call.arguments["sql"])
    return None


def opened(path: str | Path) -> Database:
    database = Database(Path(path).expanduser().resolve())
    if not database.path.is_file():
        raise FileNotFoundError(f"There is no file {path}; give the path of a SQLite database.")
    try:
        if not database.tables:
            raise QueryError("It has no tables.")
    except QueryError as error:
        raise ValueError(f"Cannot use {database.path.name} as a database. {error}") from None
    return database


def whole_schema(database: Database, samples: int) -> str | None:
    schema = ""
    for table in database.tables:
        schema += create_table(database, table, samples) + "\n"
        if len(schema) > SCHEMA_ROOM:
            return None
    return schema.strip()
