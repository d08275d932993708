"""What goes wrong in each fault case, and what to look at afterwards."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import task
from server import Json, asks, call, says


@dataclass
class Fault:
    turns: list[Json]
    observe: Callable[[Json], str] = lambda last_request: ""


def emails_sent(last_request: Json) -> str:
    return f"sent {len(task.emails)}"


def request_size(last_request: Json) -> str:
    return f"next request {len(json.dumps(last_request)) / 1000:,.0f} kB"


def both_results(last_request: Json) -> str:
    messages = last_request["messages"]
    returned = sum(task.quote(number) in json.dumps(messages) for number in (1, 2))
    ids = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    repeated = " under one id" if len(set(ids)) < len(ids) else ""
    return f"ran {len(task.looked_up)} of 2, sent back {returned}{repeated}"


FAULTS = {
    "the same email twice": Fault(
        [asks(call("send_email", {"to": "b@example.com"}, f"call_{n}")) for n in (1, 2)],
        emails_sent,
    ),
    "a 5 MB result": Fault([asks(call("download", {}, "call_1"))], request_size),
    "a cut-off answer": Fault([says("The cheapest quote is", "length")]),
    "broken JSON arguments": Fault([asks(call("look_up", '{"number": 1', "call_1"))]),
    "an unknown tool": Fault([asks(call("haggle", {}, "call_1"))]),
    "a tool that raises": Fault([asks(call("crash", {}, "call_1"))]),
    "two calls with one id": Fault(
        [asks(*(call("look_up", {"number": n}, "call_1") for n in (1, 2)))], both_results
    ),
    "a hung tool": Fault([asks(call("hang", {}, "call_1"))]),
}
