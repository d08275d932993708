"""The loop: decide, guard, act, observe, until the model answers or a limit is reached."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from agentlib.approval import Verdict, consult, is_question
from agentlib.cost import Cost
from agentlib.deadline import OutOfTime, within
from agentlib.dispatch import after_interrupt, claim, dispatch, refusal
from agentlib.endings import conclude, finish
from agentlib.events import Act, Decide, Delegate, Done, Event, Guardrail, Observe
from agentlib.limits import dearest
from agentlib.memory import with_state
from agentlib.messages import Call, Reply, sendable, size
from agentlib.models.base import ModelError, Options
from agentlib.tools import explain

if TYPE_CHECKING:
    from agentlib.agent import Agent
    from agentlib.run import Run


def loop(agent: Agent, run: Run, verdict: Verdict | None = None) -> Iterator[Event]:
    """Yield each new event. All state is in `run`, so you can stop anywhere and come back."""
    while events := turn(agent, run, verdict):
        yield from events
        if isinstance(events[-1], Done):
            return
        verdict = None


def turn(agent: Agent, run: Run, verdict: Verdict | None) -> list[Event]:
    """Do the one thing that comes next, and return the events that it made."""
    with run.lock:
        agent, seen = agent.member(run.conversation.route), len(run.events)  # itself, if no team
        if run.status in ("done", "stopped"):
            return []
        if not run.conversation.pending:  # every call has its result, so ask the model
            decide(agent, run)
        elif not run.waiting_for:  # check the next call, then act and observe
            guard(agent, run, run.conversation.pending[0])
        else:  # a call is held for a person; with no verdict on it, nothing happens
            verdict = verdict or consult(agent.approve, run.waiting_for)
            if verdict and verdict.call == run.waiting_for:
                obey(agent, run, verdict)
        return run.events[seen:]


def decide(agent: Agent, run: Run) -> None:
    """One step: send the messages and the tool definitions, and get one message back."""
    tools = {each.name: each.definition for each in agent.tools if not each.when or each.when(run)}
    new_tools = [tools[name] for name in tools if name not in (run.conversation.offered or ())]
    state = sendable(agent.state(run)) if agent.state else ""
    tokens_in = run.conversation.token_ceiling + size(new_tools) + len(state.encode())
    cap = run.limits.allowance(run, tokens_in, agent.model.price)
    if isinstance(cap, Done):
        return finish(run, cap)

    messages, started = with_state(run.messages, state), time.monotonic()
    options = Options(max_tokens=cap.tokens, seconds=run.limits.seconds - run.seconds)
    try:
        reply = within(
            options.seconds, lambda: agent.model.reply(messages, list(tools.values()), options)
        )
    except OutOfTime:
        reply = Reply(ending="timed_out")
    except Exception as error:
        why = str(error) if isinstance(error, ModelError) else f"The model raised {explain(error)}"
        return run.add(Done("failed", "provider", why))

    usage = reply.usage or dearest(tokens_in, cap.tokens)
    cost = Cost.of(usage, agent.model.price, measured=reply.usage is not None)
    seconds = time.monotonic() - started if reply.seconds is None else reply.seconds
    decision = Decide(reply, cost, tuple(tools), seconds, state)
    if reply.calls:
        run.add(decision)
    else:
        conclude(agent, run, decision, cap)


def guard(agent: Agent, run: Run, call: Call) -> None:
    """The model only asks. Here code refuses the call, holds it for a person, or lets it by."""
    if isinstance(run.last, Act) and not run.last.delegate:
        run.add(after_interrupt(agent, run, run.last))
    elif run.seconds >= run.limits.seconds:
        finish(run, run.limits.stop("seconds"))
    elif refused := refusal(agent, run, call):
        run.add(refused)
    elif is_question(tool := agent.tool_named(call.name)):
        run.add(Guardrail(call))
    elif not tool.risky:
        act(agent, run, Act(call))
    elif agent.require_approval:
        run.add(Guardrail(tool.spelled_out(call)))
    else:
        act(agent, run, Act(tool.spelled_out(call), "waived"))


def obey(agent: Agent, run: Run, verdict: Verdict) -> None:
    """Go on from what the person chose."""
    call, tool = verdict.call, agent.tool_named(verdict.call.name)
    if verdict.choice == "deny":
        said = f"Denied: a person refused this call, and it was not run. {verdict.text}"
        return run.add(Observe(call, said.strip(), "denied"))
    if is_question(tool) != (verdict.choice == "answer"):
        raise ValueError(f"{call.name} needs {'an answer' if is_question(tool) else 'approval'}.")
    if verdict.choice == "answer":
        return run.add(Observe(call, verdict.text))
    final = tool.spelled_out(replace(call, arguments=call.arguments | verdict.changes))
    if refused := refusal(agent, run, final):
        return run.add(refused)
    act(agent, run, Act(final, "approved" if final == call else "edited"))


def act(agent: Agent, run: Run, action: Act) -> None:
    """Run the tool, then observe: its result joins the messages."""
    tool = agent.tool_named(action.call.name)
    if tool.risky and (taken := claim(tool, run, action.call)):
        run.add(taken)
    elif tool.agent is None:
        run.add(action)
        run.add(dispatch(tool, run, action))
    else:  # the tool is another agent, whose steps this same loop will take
        run.add(replace(action, delegate=Delegate(agent.member([tool.name]).brief, tool.hand_off)))
        if tool.hand_off:
            run.add(Observe(action.call, f"You are now {tool.name}. Carry on from here."))
