"""The rows of the table. Each takes a file, a model and a question, and gives its final SQL."""

import re
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from peers import peer

from agentlib import Agent, Limits, ModelError, Run
from agentlib.events import Reask
from agentlib.messages import system, user
from agentlib.models.base import Options
from agentlib.models.live import LiveModel
from agentlib.scenarios.database import database_agent, last_query
from agentlib.scenarios.database.connection import Database
from agentlib.scenarios.database.tools import shown

ONE_CALL = "Write one SQLite query that answers the user's question. Reply with the SQL only."
FENCED = re.compile(r"```\w*\n(.*?)(?:```|\Z)", re.DOTALL)
REFLECT = (
    "Check your query against the question: its tables, joins, conditions and columns. If it is "
    "wrong, call query with a better one. If it is right, give the same answer."
)
ONE_STEP = Limits(steps=1, reply_tokens=500)
THINKING = {
    "reasoning_effort": "high",
    "reasoning_budget_tokens": 400,
    "reasoning_budget_message": "\n\nI will call the tool now.\n",
}


def one_call(path: Path, model: LiveModel, question: str) -> str:
    """The baseline: no tools and no loop. Its first statement counts, whatever follows it."""
    tables = Database(path).select("SELECT sql FROM sqlite_master").rows
    prompt = "\n".join([ONE_CALL, "", *(f"{sql};" for (sql,) in tables)])
    text = model.reply([system(prompt), user(question)], (), Options(300)).text
    return (found[1] if (found := FENCED.search(text)) else text).partition(";")[0]


def final_query(agent: Agent, question: str) -> str | None:
    run = agent.run(question)
    if run.status == "failed" and "no longer fits" not in str(run.reason):
        raise ModelError(run.reason)  # a server that is down must not count as a wrong answer
    return last_query(run)


def ours(path: Path, model: LiveModel, question: str, **options: Any) -> str | None:
    return final_query(database_agent(path, small(model), **options), question)


def small(model: LiveModel) -> LiveModel:
    """The same limits, whichever server runs the model."""
    model = copy(model)
    model.is_small = True
    return model


def thinking(path: Path, model: LiveModel, question: str) -> str | None:
    model = copy(model)
    model.settings = model.settings | THINKING
    return ours(path, model, question, votes=0, limits=replace(ONE_STEP, reply_tokens=700))


def bare_errors(path: Path, model: LiveModel, question: str) -> str | None:
    agent, database = database_agent(path, small(model), votes=0), Database(path)
    agent.tools = [replace(agent.tools[0], function=lambda sql: shown(database.select(sql)))]
    return final_query(agent, question)


def reflect_once(answer: str, run: Run) -> str | None:
    return None if any(isinstance(event, Reask) for event in run.events) else REFLECT


ROWS: dict[str, Callable[[Path, LiveModel, str], str | None]] = {
    "one call": one_call,
    "one step, no sample values": partial(ours, votes=0, samples=0, limits=ONE_STEP),
    "one step": partial(ours, votes=0, limits=ONE_STEP),
    "one step, thinking": thinking,
    "loop, bare errors": bare_errors,
    "loop, errors that help": partial(ours, votes=0),
    "loop, reflection": partial(ours, votes=0, check=reflect_once),
    "fresh attempts": partial(ours, votes=1),
    "voting (the default)": partial(ours, votes=2),
}
for library in ("openai-agents", "pydantic-ai", "smolagents", "smolagents CodeAgent"):
    ROWS[library] = partial(peer, library, our_parts=False)
    ROWS[f"{library}, our prompt and tool"] = partial(peer, library, our_parts=True)
