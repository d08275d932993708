"""Run a loop of your own: `Agent(..., loop=my_loop)`.

This keeps the books, and says so when the events make no sense. Every decision is the loop's: it
gets no limit, approval, trimming or guard that it does not apply itself.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from inspect import isgenerator
from typing import Any, TypeAlias

from agentlib.approval import Verdict, consult
from agentlib.events import Act, Decide, Done, Event, Guardrail, Observe, Reask
from agentlib.limits import worst_case
from agentlib.loop import Parts
from agentlib.messages import Call, Json, Message, Reply, sendable, size
from agentlib.models.base import DEFAULTS, Model, Options
from agentlib.models.normalize import as_reply, normalize
from agentlib.run import Run
from agentlib.runtime.execution import UNKNOWN
from agentlib.runtime.prices import Cost
from agentlib.tools import EDITED, tool_named

Loop: TypeAlias = Callable[[Any, Run, Verdict | None], Iterator[Event]]


class LoopError(Exception):
    """The loop did something that no run can hold. The message says what to change."""


def supervise(loop: Loop, agent: Parts, run: Run, verdict: Verdict | None) -> Iterator[Event]:
    """The loop's events. After a pause it is called again, with the verdict."""
    agent = copy(agent)
    agent.model = meter = Meter(agent.model, run)
    for act in list(run.acting):
        yield Observe(act.call, UNKNOWN.format(f"{act.call.name} was interrupted"), "unknown")
    while True:
        if run.waiting_for and not (verdict := verdict or consult(agent.approve, run.waiting_for)):
            return
        if verdict and verdict.changes:  # a mistyped edit raises, and leaves the run waiting
            tool_named(agent.tools, verdict.call.name).parse(verdict.final)
        if not isgenerator(events := loop(agent, run, verdict)):
            raise LoopError("The loop must be a generator: `yield` each event.")
        resumed = time.monotonic()
        for event in events:
            yield completed(event, agent, run, meter, time.monotonic() - resumed)
            if isinstance(event, Done):
                return
            if isinstance(event, Guardrail):
                break
            resumed = time.monotonic()
        else:
            raise LoopError("The loop returned before the run was over: yield a `Done` first.")
        verdict = None


class Meter(Model):
    """The agent's model, noting what each call was sent and what it cost."""

    def __init__(self, model: Model, run: Run) -> None:
        self.model, self.label, self.price, self.run = model, model.label, model.price, run
        self.decision: Decide | None = None

    def reply(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), options: Options = DEFAULTS
    ) -> Reply:
        if self.decision:
            raise LoopError("The model was called twice in a row: yield `Decide(reply)` for each.")
        require_every_result(self.run)
        started = time.monotonic()
        said = as_reply(self.model.reply(messages, tools, options))
        reply = normalize(said, self.run.conversation.call_ids, tools)
        usage = reply.usage or worst_case(size([messages, tools]), options.max_tokens)
        self.decision = Decide(
            reply,
            Cost.of(usage, self.price, measured=reply.usage is not None),
            tuple(each["function"]["name"] for each in tools),
            time.monotonic() - started if reply.seconds is None else reply.seconds,
        )
        if messages != self.run.messages:
            self.run.sent[self.run.steps + 1] = list(messages)
        return reply


def completed(event: object, agent: Parts, run: Run, meter: Meter, seconds: float) -> Event:
    """The event as the run records it: with its cost, its time, or who approved it."""
    decision, meter.decision = meter.decision, None
    if decision and not isinstance(event, Decide):
        raise LoopError("The model has replied, so the next event must be `Decide(reply)`.")
    match event:
        case Decide():
            if not decision or event.reply is not decision.reply:
                raise LoopError("A `Decide` holds the reply that the model has just given.")
            return decision
        case Guardrail(call=call):
            next_call(run, call)
            if run.waiting_for:
                raise LoopError("The loop was given a verdict on this call, and paused again.")
            return event
        case Act(call=call):
            asked = next_call(run, call)
            if run.acting:
                raise LoopError(f"{call.name} has its `Act` already, and needs its `Observe`.")
            if run.waiting_for:
                return replace(event, approval="approved" if call == asked else "edited")
            return replace(event, approval="waived" if agent.is_risky(call) else "not needed")
        case Observe(call=call, result=str(result)):
            if call != next_call(run, call):
                result += EDITED.format(call)
            return replace(event, result=sendable(result), seconds=seconds)
        case Reask(problem=str()):
            require_every_result(run)
            return event
        case Done(status="done" | "stopped" | "failed", text=str()):
            return event
    raise LoopError(
        f"The loop yielded {event!r:.200}, which is not a well-formed event. A result, a problem "
        "or an answer must be a string."
    )


def next_call(run: Run, call: object) -> Call:
    """The call that an event must be about, as the model asked it."""
    if not run.conversation.pending:
        raise LoopError(f"Every call has its result, but the loop yielded an event for {call}.")
    asked = run.conversation.pending[0]
    if not isinstance(call, Call) or call.id != asked.id:
        raise LoopError(f"{asked} is next and has no result yet, but the event is for {call}.")
    return asked


def require_every_result(run: Run) -> None:
    if run.conversation.pending:
        raise LoopError(
            f"{run.conversation.pending[0]} has no result yet. Every call needs its `Observe` "
            "before the model is called again."
        )
