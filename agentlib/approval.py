"""A person's verdict on a call. It names the call it is about, so it can cover no other."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from pydantic_core import to_jsonable_python

from agentlib.messages import Call, Json, sendable
from agentlib.tools import Tool


@dataclass(frozen=True)
class Verdict:
    call: Call
    choice: Literal["approve", "deny", "answer"]
    changes: Json = field(default_factory=dict)
    text: str = ""


Approver: TypeAlias = Callable[[Call], bool | Verdict | None]


def approve(call: Call) -> Verdict:
    return Verdict(call, "approve")


def edit(call: Call, /, **changes: object) -> Verdict:
    """Approve the call with some of its arguments changed."""
    return Verdict(call, "approve", changes=to_jsonable_python(changes))


def deny(call: Call, reason: str = "") -> Verdict:
    return Verdict(call, "deny", text=sendable(reason))


def answer(call: Call, text: str) -> Verdict:
    """Reply to the agent's `ask_user` question."""
    return Verdict(call, "answer", text=sendable(text))


def consult(approver: Approver | None, call: Call) -> Verdict | None:
    """Ask the agent's `approve` function. None means that the run must wait for a person."""
    said = approver(deepcopy(call)) if approver else None
    if isinstance(said, bool):
        if call.name == ask_user.name:
            return None  # yes or no does not answer a question
        return approve(call) if said else deny(call)
    if said is None or isinstance(said, Verdict):
        return said
    # Going by truthiness would let the string "no" approve.
    raise TypeError(f"`approve` must return True, False, None or a verdict, not {said!r}.")


def is_question(tool: Tool) -> bool:
    return tool.function is ask_user.function


def _no_code_can_answer(question: str) -> str:
    raise TypeError("ask_user pauses a run for a person, so only an Agent can run it.")


ask_user = Tool(
    name="ask_user",
    description="Ask the user one question, and wait for the answer.",
    parameters={
        "type": "object",
        "properties": {"question": {"type": "string"}},
        "required": ["question"],
    },
    function=_no_code_can_answer,
)
