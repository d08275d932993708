"""The things that can happen in a run."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from agentlib.messages import Call, Reply
from agentlib.runtime.prices import Cost, Usage

Status: TypeAlias = Literal["done", "waiting", "stopped", "failed"]
Outcome: TypeAlias = Literal[
    "ok",
    "error",  # the call was malformed, or the tool raised
    "blocked",  # one of the agent's guards refused it
    "denied",  # a person refused it
    "repeat",  # it is risky and had already run, so it did not run again
    "dry_run",  # it is risky and safe mode is on
    "unknown",  # it is risky, it began, and nobody saw it end
    "skipped",  # the run ended first
]
UNKNOWN_COST = Cost(Usage(0, 0), None, measured=False)


@dataclass(frozen=True)
class Decide:
    """One step: a reply from the model, or from code that stands in front of it."""

    reply: Reply
    cost: Cost = UNKNOWN_COST
    offered: tuple[str, ...] = ()  # the names of the tools it could choose from
    seconds: float = field(default=0.0, compare=False)
    state: str = ""  # what Agent.state put after the messages
    kind: Literal["decide"] = field(default="decide", repr=False)


@dataclass(frozen=True)
class Reask:
    """A reply was no acceptable answer, so it goes back to the model with its `problem`."""

    problem: str
    kind: Literal["reask"] = field(default="reask", repr=False)


@dataclass(frozen=True)
class Guardrail:
    """The run pauses: `call` waits for a person."""

    call: Call
    repeat: bool = field(default=False, repr=False)  # the same call has been made before
    kind: Literal["guardrail"] = field(default="guardrail", repr=False)


@dataclass(frozen=True)
class Delegate:
    """Another agent takes a task and reports back or, in a hand-off, takes the conversation."""

    system_prompt: str
    hand_off: bool


@dataclass(frozen=True)
class Act:
    """Your code is about to run a tool. It is recorded first, so a crash cannot hide it."""

    call: Call
    approval: Literal["not needed", "approved", "edited", "waived"] = "not needed"
    delegate: Delegate | None = None
    key: str = field(default="", compare=False, repr=False)  # its idempotency key, if it needs one
    # A risky call is known again by these: one as the model asked it, and one as it ran.
    fingerprints: tuple[str, ...] = field(default=(), compare=False, repr=False)
    read_only: bool = field(default=False, repr=False)
    kind: Literal["act"] = field(default="act", repr=False)


@dataclass(frozen=True)
class Observe:
    """A call got its one result, and the result joined the context."""

    call: Call
    result: str
    outcome: Outcome = "ok"
    seconds: float = field(default=0.0, compare=False)  # calls that overlap share their time
    no_effect: bool = field(default=False, repr=False)  # it failed, and surely did nothing
    ongoing: bool = field(default=False, repr=False)  # it timed out, and may still be at work
    elsewhere: Act | None = field(default=None, repr=False)  # another copy of the run did this
    kind: Literal["observe"] = field(default="observe", repr=False)


@dataclass(frozen=True)
class Done:
    """The run ended. `decision` is the step that ended it, if one did."""

    status: Literal["done", "stopped", "failed"]
    cause: str  # "answer", the name of a limit, a reply's ending, or "provider"
    text: str  # the answer if done, otherwise the reason
    decision: Decide | None = None
    kind: Literal["done"] = field(default="done", repr=False)


Event: TypeAlias = Decide | Reask | Guardrail | Act | Observe | Done
