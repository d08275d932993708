"""The loop: decide, guard, act, observe, until the model answers or a limit is reached."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from agentlib.approval import Verdict, consult, is_question
from agentlib.dispatch import after_interrupt, claim, dispatch, refusal
from agentlib.endings import conclude, finish
from agentlib.events import Act, Decide, Delegate, Done, Event, Guardrail, Observe
from agentlib.messages import Call
from agentlib.step import call_model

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
    """One step. A reply with calls goes on to `guard`; one without may be the answer."""
    match call_model(agent, run):
        case Done() as ending:  # a limit was reached, or no reply came
            finish(run, ending)
        case Decide() as decision if decision.reply.calls:
            run.add(decision)
        case Decide() as decision:
            conclude(agent, run, decision)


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
        run.add(Observe(call, said.strip(), "denied"))
    elif is_question(tool) != (verdict.choice == "answer"):
        raise ValueError(f"{call.name} needs {'an answer' if is_question(tool) else 'approval'}.")
    elif verdict.choice == "answer":
        run.add(Observe(call, verdict.text))
    else:
        final = tool.spelled_out(replace(call, arguments=call.arguments | verdict.changes))
        if refused := refusal(agent, run, final):  # an edit has to pass the same checks
            run.add(refused)
        else:
            act(agent, run, Act(final, "approved" if final == call else "edited"))


def act(agent: Agent, run: Run, action: Act) -> None:
    """Run the tool, then observe: its result joins the messages."""
    tool = agent.tool_named(action.call.name)
    if tool.risky or tool.key_parameter:
        action = replace(action, key=tool.key(run.id, action.call))
    if tool.risky and (taken := claim(tool, run, action)):
        run.add(taken)
    elif tool.agent is None:
        run.add(action)
        run.add(dispatch(tool, run, action))
    else:  # the tool is another agent, whose steps this same loop will take
        run.add(replace(action, delegate=Delegate(agent.member([tool.name]).brief, tool.hand_off)))
        if tool.hand_off:
            run.add(Observe(action.call, f"You are now {tool.name}. Carry on from here."))
