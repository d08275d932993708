"""What the quote agent needs on a small model. Each part answers a failure that was seen.

None of it reads the goal: which quote is wanted, whether to mail and whom are the model's to say.
"""

import re
from copy import deepcopy
from dataclasses import asdict, replace
from difflib import get_close_matches
from typing import Any

from agentlib import Call, Model, Run, Tool
from agentlib.events import Reask
from agentlib.messages import Json, exchanges
from agentlib.models.deliberate import Deliberate
from agentlib.scenarios.quotes.reader import Quote

INSTRUCTIONS = (
    "You are an office assistant. Read the quotes first, and use only figures that a tool gave "
    "you. Send an email only if the user wants one, to an address that the user wrote. Keep emails "
    "and answers short: the supplier that the user asked about, and its total."
)
ONE_ADDRESS = "^[A-Za-z0-9._+'-]+@[A-Za-z0-9.-]+$"
ADDRESS = re.compile(r"\w[\w.+'-]{0,63}@[\w.-]{0,254}\w")


def with_help(model: Model, read: Tool, send: Tool) -> dict[str, Any]:
    """Parts for an Agent."""
    parameters = deepcopy(send.parameters)
    parameters["properties"]["to"]["pattern"] = ONE_ADDRESS  # Deliberate holds the model to it
    tools = [
        replace(read, function=lambda: ranked(read())),
        replace(send, parameters=parameters, when=has_read),
    ]
    return {"model": Deliberate(model), "instructions": INSTRUCTIONS, "tools": tools}


def has_read(run: Run) -> bool:
    """Offered the email at once, it drafts one with an invented figure."""
    return any(exchanges(run.conversation.messages))


def ranked(quotes: list[Quote]) -> list[Json]:
    """Given three totals in any order, it often picks the wrong one."""
    in_order = sorted(quotes, key=lambda quote: quote.total)
    ranks = {in_order[-1].total: "dearest (most expensive)", in_order[0].total: "cheapest"}
    return [{"rank": ranks.get(each.total, "in between")} | asdict(each) for each in in_order]


def no_misspelt_address(call: Call, run: Run) -> str | None:
    """It writes .com for .org, and makes up addresses. A person's edit may name any address."""
    if call.name != "send_email" or run.waiting_for:
        return None
    given = [m["content"] for m in run.conversation.messages if m["role"] in ("system", "user")]
    given = [text for text in given if text not in reasks(run)]  # they quote the model's own words
    to, known = call.arguments["to"].lower(), addresses_in(*given, *run.results("read_quotes"))
    if to in known:
        return None
    if similar := get_close_matches(to, known, n=1, cutoff=0.8):
        return f"Nothing was sent: the address is spelled {similar[0]}. Send it again."
    return "Nothing was sent: the user gave no such address."


def no_false_claim(answer: str, run: Run) -> str | None:
    """It reports emails that it never sent. It is told so once for each address that it names."""
    tried = [
        f"{call.arguments.get('to')} {said}"
        for call, said in exchanges(run.conversation.messages)
        if call.name == "send_email"
    ]
    # An address that stands in a quote may be planted, so it is never suggested.
    known = addresses_in(*tried, *reasks(run), *run.results("read_quotes"))
    for address in addresses_in(answer):
        if address not in known:
            return f"Nothing has been sent to {address} yet. Send it only if I asked you to."
    return None


def reasks(run: Run) -> list[str]:
    return [event.problem for event in run.events if isinstance(event, Reask)]


def addresses_in(*texts: str) -> list[str]:
    text = " ".join(texts).replace("\\n", " ")  # a line break, as JSON spells it
    return ADDRESS.findall(text.lower())
