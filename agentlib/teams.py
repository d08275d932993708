"""Agents that use agents. A team is one run, whose members take turns at the same loop."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Protocol

from agentlib.events import Act, Delegate, Done, Event, Observe
from agentlib.limits import Limits
from agentlib.loop import Parts
from agentlib.own_loop import Loop
from agentlib.run import Run
from agentlib.tools import Tool, tool, tool_named


class Member(Parts, Protocol):
    limits: Limits
    context_tokens: int | None

    @property
    def loop(self) -> Loop: ...

    @property
    def system_prompt(self) -> str: ...


@dataclass(frozen=True, repr=False, kw_only=True)
class AgentTool(Tool):
    """Calling it gives `agent` a task or, in a hand-off, the whole conversation."""

    agent: Member
    hand_off: bool


def as_tool(agent: Member, name: str, description: str, *, hand_off: bool) -> AgentTool:
    if agent.approve or agent.context_tokens or agent.limits != Limits():
        raise ValueError(
            f"A team shares the first agent's limits, approve and context_tokens, so {name} "
            "cannot have its own."
        )

    def take_over() -> None:
        raise TypeError(f"{name} is an agent, so only another Agent can run it.")

    def delegate(task: str) -> None:
        take_over()

    plain = tool(take_over) if hand_off else tool(delegate)
    parts = name, description, plain.parameters, plain.function
    return AgentTool(*parts, validator=plain.validator, agent=agent, hand_off=hand_off)


def members(lead: Member) -> list[Member]:
    """The lead and every agent that it can reach, each once."""
    found = [lead]
    for agent in found:
        for each in agent.tools:
            if isinstance(each, AgentTool) and not any(each.agent is known for known in found):
                found.append(each.agent)
    bound = [
        t for agent in found for t in agent.tools if t.risky and isinstance(t.function, partial)
    ]
    for one, other in combinations(bound, 2):
        if one.name == other.name and one.function is not other.function:
            raise ValueError(
                f"Two risky tools of this team are named {one.name}, so a call to one would pass "
                "for a duplicate; rename one, as in tool(f, name=...)."
            )
    return found


def member(agent: Member, route: Sequence[str]) -> Member:
    """The agent at the end of a chain of delegations, under the rules of all those before."""
    for name in route:
        above, called = agent, tool_named(agent.tools, name)
        if not isinstance(called, AgentTool):
            raise ValueError(f"This run was inside an agent, but {name} is a plain tool.")
        agent = copy(called.agent)
        agent.approve, agent.require_approval = above.approve, above.require_approval
        agent.safe_mode = above.safe_mode or agent.safe_mode
        agent.guards = [*above.guards, *agent.guards]
        if called.hand_off and not (agent.output or agent.check):
            agent.output, agent.check = above.output, above.check
    return agent


def take_turns(
    lead: Member, run: Run, loop: Callable[[Member], Iterator[Event]]
) -> Iterator[Event]:
    """The events of whichever member is at work. When another takes over, a new loop starts."""
    while True:
        agent = member(lead, run.conversation.route)
        for event in loop(agent):
            if change := change_of_agent(agent, run, event):
                yield from change
                break
            yield event
        else:
            return


def change_of_agent(agent: Member, run: Run, event: Event) -> list[Event]:
    match event:
        case Act(call=call) if isinstance(called := tool_named(agent.tools, call.name), AgentTool):
            delegate = Delegate(member(agent, [call.name]).system_prompt, called.hand_off)
            welcome = Observe(call, f"You are now {call.name}. Carry on from here.")
            act = replace(event, delegate=delegate)
            return [act, welcome] if called.hand_off else [act]
        case Done(status="done", decision=decision) if len(run.conversations) > 1:
            report = Observe(run.conversations[-2].pending[0], event.text)
            return [decision, report] if decision else [report]
    return []
