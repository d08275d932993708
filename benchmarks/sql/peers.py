"""Other agent libraries on the same questions, through a relay that treats all of them alike."""

import asyncio
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from agentlib import ModelError, ScriptedModel
from agentlib.models.live import LiveModel
from agentlib.scenarios.database import database_agent
from agentlib.scenarios.database.connection import Database
from agentlib.scenarios.database.tools import shown
from agentlib.tools import as_text

STEPS, REPLY_TOKENS = 8, 500
PLAIN = (
    "You answer questions about a SQLite database. List its tables, describe those that you need, "
    "and run one query that answers the whole question. Then give the answer."
)
os.environ.update(
    OPENAI_AGENTS_DISABLE_TRACING="1", PYDANTIC_AI_NO_VERSION_CHECK="1", HF_HUB_OFFLINE="1"
)


def peer(library: str, path: Path, model: LiveModel, question: str, our_parts: bool) -> str | None:
    """Its last query that ran. It need not have reached an answer."""
    database, ours, ran = Database(path), database_agent(path, ScriptedModel([])), [None]

    def list_tables() -> str:
        """List the tables of the database."""
        return ", ".join(database.tables)

    def describe_table(table: str) -> str:
        """Get the columns of one table.

        Args:
            table: The table's name.
        """
        if table not in database.tables:
            raise ValueError(f"no such table: {table}")
        return ", ".join(f"{name} {kind}" for name, kind in database.tables[table].items())

    def query(sql: str) -> str:
        """Run one SQLite SELECT statement, and get its rows.

        Args:
            sql: The statement.
        """
        result = ours.tools[0](sql) if our_parts else shown(database.select(sql))
        ran.append(sql)
        return as_text(result)

    tools = [query] if our_parts else [list_tables, describe_table, query]
    with relay(model) as url:
        run = build(library, url, ours.instructions if our_parts else PLAIN, tools)
        with suppress(Exception):  # each library has its own error for a run that it gives up
            run(question)
    return ran[-1]


def build(
    library: str, url: str, instructions: str, tools: list[Callable[..., str]]
) -> Callable[[str], object]:
    asyncio.set_event_loop(asyncio.new_event_loop())
    if library == "openai-agents":
        import agents
        from openai import AsyncOpenAI

        model = agents.OpenAIChatCompletionsModel("m", AsyncOpenAI(base_url=url, api_key="none"))
        # Left alone, it tells the model that a tool failed, and not why.
        made = [agents.function_tool(each, failure_error_function=tell) for each in tools]
        agent = agents.Agent(name="analyst", instructions=instructions, model=model, tools=made)
        return lambda question: agents.Runner.run_sync(agent, question)
    if library == "pydantic-ai":
        import pydantic_ai
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        model = OpenAIChatModel("m", provider=OpenAIProvider(base_url=url, api_key="none"))
        made = [pydantic_ai.Tool(retrying(each), max_retries=STEPS) for each in tools]
        return pydantic_ai.Agent(model, instructions=instructions, tools=made).run_sync
    import smolagents

    kind = smolagents.CodeAgent if "CodeAgent" in library else smolagents.ToolCallingAgent
    return kind(
        tools=[smolagents.tool(each) for each in tools],
        model=smolagents.OpenAIModel("m", api_base=url, api_key="none"),
        instructions=instructions,
        verbosity_level=smolagents.LogLevel.OFF,
    ).run


def tell(context: object, error: Exception) -> str:
    return f"Error: {error}"


def retrying(function: Callable[..., str]) -> Callable[..., str]:
    """pydantic-ai ends a run at a tool's error, unless the tool asks for another try."""
    from functools import wraps

    from pydantic_ai import ModelRetry

    @wraps(function)
    def tool(**arguments: str) -> str:
        try:
            return function(**arguments)
        except ValueError as error:
            raise ModelRetry(str(error)) from None

    return tool


@contextmanager
def relay(model: LiveModel) -> Iterator[str]:
    """It sets the model, the temperature and both caps, and changes nothing else in a request."""
    alike = {"model": model.name, "max_tokens": REPLY_TOKENS} | model.settings
    steps, trouble = iter(range(STEPS)), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if next(steps, None) is None:
                return self.send_error(400)  # no client retries this
            try:
                response = model.post(model.path, request | alike, 1800)
            except ModelError as error:
                trouble.append(error)
                return self.send_error(400)
            head = {"id": "reply", "object": "chat.completion", "created": 1, "model": model.name}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(head | response).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
    if trouble and "no longer fits" not in str(trouble[0]):
        raise trouble[0]  # a server that is down must not count against the library
