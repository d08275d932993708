"""A person's verdict on a call. It names the call it is about, so it can cover no other."""

from collections.abc import Awaitable, Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from pydantic_core import to_jsonable_python

from agentlib.events import Act, Observe
from agentlib.messages import Call, Json, sendable
from agentlib.repeats import identified, settle, settle_denial
from agentlib.run import Run
from agentlib.runtime.maybe_async import awaited
from agentlib.tools import Parsed, Tool


@dataclass(frozen=True)
class Verdict:
    call: Call
    choice: Literal["approve", "deny", "answer"]
    changes: Json = field(default_factory=dict, repr=False)  # they may hold a secret
    text: str = ""

    @property
    def final(self) -> Call:
        """The call with the person's changes in it."""
        return replace(self.call, arguments=self.call.arguments | self.changes)


Approver: TypeAlias = Callable[[Call], bool | Verdict | Awaitable[bool | Verdict | None] | None]


def approve(call: Call) -> Verdict:
    return Verdict(call, "approve")


def edit(call: Call, /, **changes: object) -> Verdict:
    """Approve the call with some of its arguments changed."""
    plain = {
        n: v.get_secret_value() if hasattr(v, "get_secret_value") else v for n, v in changes.items()
    }
    return Verdict(call, "approve", changes=to_jsonable_python(plain))


def deny(call: Call, reason: str = "") -> Verdict:
    return Verdict(call, "deny", text=sendable(reason))


def answer(call: Call, text: str) -> Verdict:
    """Reply to the agent's `ask_user` question."""
    return Verdict(call, "answer", text=sendable(text))


def consult(approver: Approver | None, call: Call) -> Verdict | None:
    """Ask the agent's `approve` function. None means that the run must wait for a person."""
    said = awaited(approver(deepcopy(call))) if approver else None
    if isinstance(said, bool):
        if call.name == ask_user.name:
            return None  # yes or no does not answer a question
        return approve(call) if said else deny(call)
    if said is None or isinstance(said, Verdict):
        return said if said and said.call == call else None
    # Going by truthiness would let the string "no" approve.
    raise TypeError(f"`approve` must return True, False, None or a verdict, not {said!r}.")


def obey(
    run: Run, asked: Parsed, verdict: Verdict, check: Callable[[Parsed, bool], Observe | None]
) -> Act | Observe:
    """What follows from a person's choice: the act that they approved, or the call's result."""
    call, question = verdict.call, is_question(asked.tool)
    if verdict.choice == "deny":
        said = f"Denied: a person refused this call, and it was not run. {verdict.text}"
        denied = Observe(call, said.strip(), "denied")
        return denied if question else settle_denial(run, denied)
    if question != (verdict.choice == "answer"):
        raise ValueError(f"{call.name} needs {'an answer' if question else 'approval'}.")
    if question:
        return Observe(call, verdict.text)
    shown = asked.changed_to(call.arguments)  # a default such as a fresh id stays as it was shown
    final = shown.changed_to(verdict.changes)
    final.require_secrets()
    edited = final is not shown and final.values != shown.values
    if refusal := check(final if edited else asked, edited):  # an edit passes the same checks
        return refusal
    act = Act(final.call, "edited" if edited else "approved")
    action = settle(run, identified(run, act, asked, final if edited else asked), asked.tool)
    run.conversation.parsed[call.id] = final
    return action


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
