"""The quote agent: its goal, its instructions and its two tools."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from agentlib import Agent, Limits, Model, Tool, tool
from agentlib.messages import size
from agentlib.models.base import is_small
from agentlib.runtime.paths import data
from agentlib.scenarios.quotes import reader
from agentlib.scenarios.quotes.mail import Address, Line, Outbox
from agentlib.scenarios.quotes.reader import Quote
from agentlib.scenarios.quotes.small_model import no_false_claim, no_misspelt_address, with_help
from agentlib.scenarios.quotes.smtp import Smtp

GOAL = "Find the cheapest supplier quote and email a summary to manager@example.com."
INSTRUCTIONS = (
    "You are an office assistant. Read the quotes before you compare them. "
    "Use only figures that a tool gave you. Send at most one email, then say what you did."
)
ROOM = Limits.result_chars // 2  # for the quotes in one tool result


def quote_tools(folder: str | Path | None = None, outbox: Outbox | None = None) -> list[Tool]:
    """`read_quotes` and `send_email`, working on this folder and this outbox."""
    source = data("quotes") if folder is None else Path(folder).absolute()
    post = outbox or Outbox("outbox", Smtp.configured())

    @tool
    def read_quotes() -> list[Quote]:
        """Read the supplier quotes: who offers what total."""
        return shortlist(reader.read_quotes(source))

    @tool(risky=True)
    def send_email(to: Address, subject: Line, body: str) -> str:
        """Send one email. It cannot be taken back."""
        return post.send(to, subject, body)

    return [read_quotes, send_email]


def build_quote_agent(
    model: Model, folder: str | Path | None = None, outbox: Outbox | None = None, **options: Any
) -> Agent:
    """`options` go to Agent."""
    parts = quote_parts(model, *quote_tools(folder, outbox))
    if is_small(model):
        parts |= {"guards": [no_misspelt_address], "check": no_false_claim}
    return Agent(**parts | options)


def quote_parts(model: Model, read: Tool, send: Tool) -> dict[str, Any]:
    if is_small(model):
        return with_help(model, read, send)
    return {"model": model, "instructions": INSTRUCTIONS, "tools": [read, send]}


def shortlist(quotes: list[Quote]) -> list[Quote]:
    """All the quotes if they fit. Otherwise both ends, so that a cut never drops the winner."""
    if size(quotes) <= ROOM:
        return quotes
    in_order = sorted(quotes, key=lambda quote: quote.total)
    count = max(10, len(reader.cheapest(quotes)))
    note = f"Among the {min(count, len(quotes))} cheapest of {len(quotes):,} quotes."
    best = [replace(quote, text=note) for quote in in_order[:count]]
    last = [replace(quote, text="No quote is higher.") for quote in in_order[count:][-1:]]
    if size(best + last) > ROOM:
        total = reader.money(best[0].total, best[0].currency)
        raise reader.QuoteError(f"Too many suppliers to list tie for the cheapest, at {total}.")
    return best + last
