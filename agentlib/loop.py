"""The loop: decide, guard, act, observe, until the model answers or a limit is reached."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any, Protocol

from pydantic_core import ValidationError

from agentlib.approval import Approver, Verdict, ask_user, consult, is_question, obey
from agentlib.events import Act, Decide, Done, Event, Guardrail, Observe, Reask
from agentlib.limits import Cap, worst_case
from agentlib.memory import AGAIN, with_state
from agentlib.messages import Call, Json, Message, Reply, key_for, sendable, size
from agentlib.models.base import Model, ModelError, Options
from agentlib.models.normalize import as_reply, normalize
from agentlib.repeats import execute_once, identified, is_repeat, settle, too_soon
from agentlib.run import NOT_FINISHED, Run
from agentlib.runtime.deadline import within
from agentlib.runtime.errors import explain, shorten
from agentlib.runtime.jobs import OutOfTime
from agentlib.runtime.maybe_async import awaited
from agentlib.runtime.prices import Cost
from agentlib.tools import (
    BadCall,
    Parsed,
    Tool,
    as_text,
    execute,
    masked,
    on_offer,
    parsed,
    require_offered,
)

if TYPE_CHECKING:
    from pydantic import BaseModel


def loop(agent: Parts, run: Run, verdict: Verdict | None = None) -> Iterator[Event]:
    """Yield each event. The caller adds it to `run` before asking for the next, so `run` holds
    all the state: you can stop at any event, and carry on later with a new loop."""
    if run.acting:  # it stopped last time with a tool about to run, or running
        yield from act(agent, run)
    while True:
        if not run.conversation.pending:  # every call has its result
            request = prepare(agent, run)
            if request.limit_reached:
                yield request.limit_reached
                return
            decision = call_model(agent, run, request)
            yield from judge(agent, run, decision)  # calls to make, an answer, or a re-ask
            if isinstance(run.last, Done):
                return

        for call in run.pending_calls():
            if refusal := guard(agent, run, call):
                yield refusal
                continue
            if pause := pause_for(agent, run, call):
                yield pause
            if run.waiting_for:
                verdict = verdict or consult(agent.approve, run.waiting_for)
                if verdict is None:  # a person will decide, and resume the run
                    return
            yield from announce(agent, run, call, verdict)  # the Act is on the record first
            observations = act(agent, run)
            yield from observations  # each result joins the messages
            verdict = None  # it covered that call and no other


class Parts(Protocol):
    """What the loop needs of an agent. agent.py says what each is for."""

    model: Model
    tools: Sequence[Tool]
    approve: Approver | None
    require_approval: bool
    safe_mode: bool
    guards: Sequence[Callable[[Call, Run], Any]]
    state: Callable[[Run], str] | None
    output: type[BaseModel] | None
    check: Callable[[Any, Run], Any] | None

    def is_risky(self, call: Call) -> bool: ...


# Decide


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    tools: dict[str, Json]  # definitions, by name
    state: str
    tokens_in: int  # at most
    cap: Cap  # on the reply
    limit_reached: Done | None


def prepare(agent: Parts, run: Run) -> Request:
    tools = on_offer(agent.tools, run)
    state = sendable(agent.state(run)) if agent.state else ""
    new_tools = [tools[name] for name in tools if name not in (run.conversation.offered or ())]
    messages = with_state(run.messages, state) if state else run.messages
    tokens_in = run.conversation.token_ceiling + size(new_tools)
    tokens_in += size(messages[-1]) if state else 0
    if most_read := getattr(agent.model, "most_read", None):  # its step may be several requests
        tokens_in = most_read(tokens_in)
    cap = run.limits.allowance(run.used, tokens_in, agent.model.price)
    if isinstance(cap, Done):
        return Request(messages, tools, state, tokens_in, Cap(0), limit_reached=cap)
    return Request(messages, tools, state, tokens_in, cap, limit_reached=None)


def call_model(agent: Parts, run: Run, request: Request) -> Decide | Done:
    """One step. The result is the model's decision, or the run's end if none came."""
    model, messages, tools = agent.model, request.messages, list(request.tools.values())
    cap = request.cap
    options = Options(max_tokens=cap.tokens, seconds=run.limits.seconds - run.seconds)
    started = time.monotonic()
    try:
        said = within(
            options.seconds, lambda: model.reply(messages, tools, options), owner=run.id, aside=True
        )
        reply = normalize(as_reply(said), run.conversation.call_ids, tools)
    except OutOfTime:
        reply = Reply(ending="timed_out")
    except Exception as error:
        why = str(error) if isinstance(error, ModelError) else f"The model raised {explain(error)}"
        return Done("failed", "provider", sendable(why))
    if secretive := {each.name for each in agent.tools if each.takes_secrets}:
        calls = (masked(agent.tools, run, c) if c.name in secretive else c for c in reply.calls)
        reply = replace(reply, calls=tuple(calls))

    usage = reply.usage or worst_case(request.tokens_in, cap.tokens)
    cost = Cost.of(usage, model.price, measured=reply.usage is not None)
    seconds = time.monotonic() - started if reply.seconds is None else reply.seconds
    decision = Decide(reply, cost, tuple(request.tools), seconds, request.state)
    if reply.ending == "timed_out":
        return replace(run.limits.stop("seconds"), decision=decision)
    if reply.ending == "cut_off" and cap.limit and usage.output >= cap.tokens:
        return replace(run.limits.stop(cap.limit), decision=decision)
    return decision


BAD_ENDINGS: dict[str, Done] = {
    "cut_off": Done(
        "stopped",
        "cut_off",
        "The model's reply was cut off, so it was not used; ask for less, or raise "
        "Limits.reply_tokens.",
    ),
    "refused": Done(
        "stopped", "refused", "The model refused to go on; reword the goal or the instructions."
    ),
    "broken_off": Done(
        "failed",
        "provider",
        "The server broke off in the middle of the reply; resume the run to try again.",
    ),
}
NO_ANSWER = {
    "empty": "Your reply was empty. Call a tool or give your answer.",
    "call_as_text": "You wrote a tool call as text, so nothing ran. Call the tool, or answer.",
}
CODE_FENCE = re.compile(r"\A```\w*\n|```\Z")


def judge(agent: Parts, run: Run, decision: Decide | Done) -> list[Event]:
    """A reply with no calls is not always an answer."""
    if isinstance(decision, Done) or decision.reply.calls:
        return [decision]
    if ending := BAD_ENDINGS.get(decision.reply.ending):
        return [replace(ending, decision=decision)]
    answer, problem = decision.reply.text, NO_ANSWER.get(decision.reply.ending)
    if not problem:
        answer, problem = examine(agent, run, answer)
    return [decision, Reask(problem)] if problem else [Done("done", "answer", answer, decision)]


def examine(agent: Parts, run: Run, answer: str) -> tuple[str, str | None]:
    """The answer in its final form, and what is wrong with it, if anything."""
    value: object = answer
    if agent.output:
        try:
            typed = agent.output.model_validate_json(CODE_FENCE.sub("", answer.strip()))
        except ValidationError as error:
            return answer, f"Your answer has the wrong shape. {explain(error)} {AGAIN}"
        value, answer = typed, typed.model_dump_json(by_alias=True)
    if agent.check and (objection := awaited(agent.check(value, run))):
        return answer, sendable(f"Your answer was not accepted. {objection} {AGAIN}")
    return answer, None


# Guard, act and observe


def guard(agent: Parts, run: Run, call: Call) -> Observe | None:
    """The model only asks. This is the result of a call that must not run, or None if it may."""
    if run.waiting_for:  # it passed before its pause, and is checked again once approved
        return None
    if run.seconds >= run.limits.seconds:
        return Observe(call, NOT_FINISHED, "skipped")
    try:
        require_offered(run, call)
        asked = parsed(agent.tools, run, call)
    except BadCall as error:
        return Observe(call, shorten(f"Error: {error}", run.limits.result_chars), "error")
    return objection(agent, run, asked)


def objection(agent: Parts, run: Run, asked: Parsed, edited: bool = False) -> Observe | None:
    for check in agent.guards:
        if why := awaited(check(deepcopy(asked.call), run)):
            return Observe(asked.call, f"Blocked: {as_text(why)}", "blocked")
    if asked.tool.risky and agent.safe_mode:
        said = f"Safe mode: nothing was done. It would be {asked.call}"
        return Observe(asked.call, said, "dry_run")
    return too_soon(run, asked, agent.tools, edited) if asked.tool.risky else None


def pause_for(agent: Parts, run: Run, call: Call) -> Guardrail | None:
    """A question waits for a person. So does a risky call, and a repeat even if that is waived."""
    if run.waiting_for:
        return None
    asked = parsed(agent.tools, run, call)
    if asked.tool.function is ask_user.function:
        return Guardrail(call)
    repeat = asked.tool.risky and is_repeat(run, asked)
    if repeat or (asked.tool.risky and agent.require_approval):
        return Guardrail(asked.call, repeat)
    return None


def announce(agent: Parts, run: Run, call: Call, verdict: Verdict | None) -> Iterator[Event]:
    """An Act for what is about to run, or else the result that says why nothing will."""
    asked = parsed(agent.tools, run, call)
    if verdict:
        yield obey(run, asked, verdict, partial(objection, agent, run))
    elif asked.tool.risky:
        yield settle(run, identified(run, Act(asked.call, "waived"), asked, asked), asked.tool)
    else:
        others = alongside(agent, run) if asked.tool.async_function else []
        for each in (call, *others):
            safe = parsed(agent.tools, run, each)
            yield Act(each, key=key_for(run.id, safe.meaning) if safe.tool.key_parameter else "")


def alongside(agent: Parts, run: Run) -> list[Call]:
    """The calls that can overlap with an async one: up to the last async call before any that is
    risky, needs a person or another agent, or is refused."""
    safe = {t.name: t for t in agent.tools if type(t) is Tool and not (t.risky or is_question(t))}
    calls = list(takewhile(lambda c: c.name in safe, islice(run.conversation.pending, 1, None)))
    while calls and not safe[calls[-1].name].async_function:
        calls.pop()
    return list(takewhile(lambda call: not guard(agent, run, call), calls))


def act(agent: Parts, run: Run) -> list[Observe]:
    """Run each tool whose Act is on the record and has no result yet."""
    if not run.acting:
        return []
    first, asked = run.acting[0], parsed(agent.tools, run, run.conversation.pending[0])
    if first.approval != "not needed":  # a risky call runs alone, and as it was approved
        return [execute_once(run, first, asked.changed_to(first.call.arguments), agent.safe_mode)]
    return execute(run, [(each, parsed(agent.tools, run, each.call)) for each in run.acting])
