"""An agent is five parts: a model, instructions, tools, memory, and a loop with limits."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from agentlib.approval import Approver, Verdict
from agentlib.events import Act, Decide, Delegate, Done, Event, Observe
from agentlib.limits import Limits
from agentlib.loop import loop as usual_loop
from agentlib.messages import Call, Json, sendable
from agentlib.models.base import Model
from agentlib.models.streamed import CallbackError, Hear, Streamed
from agentlib.own_loop import Loop, supervise
from agentlib.run import Run
from agentlib.teams import AgentTool, Member, as_tool, members, take_turns
from agentlib.tools import Tool, on_offer, require_offered, tool_named

if TYPE_CHECKING:
    from pydantic import BaseModel


@dataclass
class Agent:
    model: Model
    instructions: str = "Use the tools to reach the goal, then answer."
    tools: Sequence[Tool] = ()
    _: KW_ONLY
    limits: Limits = field(default_factory=Limits)
    approve: Approver | None = None  # left out, a risky call pauses the run for a person
    require_approval: bool = True  # False lets risky calls run unseen, unless they repeat
    safe_mode: bool = False  # risky calls are written down and not run
    guards: Sequence[Callable[[Call, Run], Any]] = ()  # each may object to a call
    context_tokens: int | None = None  # trim what the model sees to about this size
    state: Callable[[Run], str] | None = None  # worked out each step, and put after the messages
    output: type[BaseModel] | None = None  # the answer must be JSON of this shape
    check: Callable[[Any, Run], Any] | None = None  # may object to the answer
    loop: Loop = field(default=usual_loop, repr=False)  # or one of your own: see own_loop.py
    last_run: Run | None = field(default=None, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not callable(getattr(self.model, "reply", None)):
            raise TypeError(f"`model` must be a model, such as a ChatModel, not {self.model!r}.")
        if not isinstance(self.limits, Limits):
            raise TypeError(f"`limits` must look like Limits(steps=5), not {self.limits!r}.")
        if not callable(self.loop):
            raise TypeError(f"`loop` must be a function of (agent, run, verdict): {self.loop!r}.")
        self.tools = list(self.tools)
        if strays := [each for each in self.tools if not isinstance(each, Tool)]:
            raise TypeError(f"{strays[0]!r} is not a tool; put @tool above its definition.")
        names = [each.name for each in self.tools]
        if len(set(names)) < len(names):
            twice = max(names, key=names.count)
            raise ValueError(f"Two tools are named {twice}; rename one, as in tool(f, name=...).")

    def run(self, goal: str, *, after: Run | None = None, on_text: Hear | None = None) -> Run:
        """Work on a goal until the run ends or needs a person.

        `after` is the last turn of a chat. `on_text` is given the model's text as it is written.
        """
        return self.resume(self.start(goal, after=after), on_text=on_text)

    def resume(
        self, run: Run, verdict: Verdict | None = None, *, on_text: Hear | None = None
    ) -> Run:
        """Carry on a run that is waiting, was interrupted, or failed at the provider."""
        deque(self.events(run, verdict, on_text=on_text), maxlen=0)
        return run

    async def arun(
        self, goal: str, *, after: Run | None = None, on_text: Hear | None = None
    ) -> Run:
        """`run`, leaving your event loop free while the model and async tools work."""
        return await self.aresume(self.start(goal, after=after), on_text=on_text)

    async def aresume(
        self, run: Run, verdict: Verdict | None = None, *, on_text: Hear | None = None
    ) -> Run:
        from asyncio import sleep

        from agentlib.runtime.awaiting import drive

        while run.busy:
            await sleep(0.01)
        return await drive(lambda: self.resume(run, verdict, on_text=on_text))

    def start(self, goal: str, *, after: Run | None = None) -> Run:
        """A run in which nothing has happened yet."""
        if not isinstance(goal, str) or not goal.strip():
            raise ValueError(f"The goal must be some text, not {goal!r}.")
        if not isinstance(after, Run | None):
            raise TypeError(f"`after` must be the Run of the turn before, not {after!r:.80}.")
        team = members(self) if self._leads_a_team else [self]
        models = " and the ".join(dict.fromkeys(each.model.label for each in team))
        budget = self.context_tokens if self.loop is usual_loop else None  # yours trims for itself
        run = Run(sendable(goal), self.system_prompt, models, self.limits, budget)
        return after.followed_by(run) if after else run

    def events(
        self,
        run: Run,
        verdict: Verdict | None = None,
        *,
        on_text: Hear | None = None,
        on_thinking: Hear | None = None,
    ) -> Iterator[Event]:
        """Carry a run on one event at a time. Nothing happens until you ask for the next."""
        if not isinstance(run, Run):
            raise TypeError(f"Only a Run can be carried on, as from Run.load, not {run!r:.80}.")
        if not isinstance(verdict, Verdict | None):
            raise TypeError("Make the verdict with approve, edit, deny or answer(run.waiting_for).")
        self.last_run = run  # an interrupted `run = agent.run(...)` never assigns

        def loop_of(agent: Member) -> Iterator[Event]:
            if on_text is not None:
                agent = copy(agent)
                agent.model = Streamed(agent.model, on_text, on_thinking)
            due = verdict if run.waiting_for else None
            if agent.loop is usual_loop:
                return usual_loop(agent, run, due)
            return supervise(agent.loop, agent, run, due)

        steps: Iterator[Event] = iter(())
        seen = -1
        while True:
            with run.exclusive():
                if seen != len(run.events):  # we have just begun, or somebody else has moved it on
                    is_stale = verdict and run.waiting_for not in (None, verdict.call)
                    if is_stale or run.is_over:
                        return
                    in_a_team = self._leads_a_team or run.conversation.route
                    steps = take_turns(self, run, loop_of) if in_a_team else loop_of(self)
                new = record(run, steps)
                seen = len(run.events)
            yield from new
            if not new or isinstance(new[-1], Done):
                return

    @property
    def system_prompt(self) -> str:
        if self.output is None:
            return sendable(self.instructions)
        from agentlib.runtime.schemas import PlainSchema

        schema = json.dumps(self.output.model_json_schema(schema_generator=PlainSchema))
        return sendable(f"{self.instructions}\nGive your final answer as JSON only: {schema}")

    def definitions(self, run: Run) -> list[Json]:
        """Those of the tools to offer at the run's next step."""
        return list(on_offer(self.tools, run).values())

    def tool_for(self, run: Run, call: Call) -> Tool:
        """If it was not offered, or the call is broken, the ValueError is worded for the model."""
        require_offered(run, call)
        return tool_named(self.tools, call.name)

    def is_risky(self, call: Call) -> bool:
        return any(each.risky and each.name == call.name for each in self.tools)

    def as_tool(self, name: str, description: str) -> Tool:
        """Let another agent give this one a task and get its answer back."""
        return as_tool(self, name, description, hand_off=False)

    def as_hand_off(self, name: str, description: str) -> Tool:
        """Let another agent pass the whole conversation to this one, which then finishes it."""
        return as_tool(self, name, description, hand_off=True)

    @property
    def _leads_a_team(self) -> bool:
        return any(isinstance(each, AgentTool) for each in self.tools)


def record(run: Run, steps: Iterator[Event]) -> list[Event]:
    """Add the loop's next event to the run, and with it any that only this loop knows of."""
    before = len(run.events)
    try:
        for event in steps:
            if isinstance(event, Done):
                run.end(event)
            else:
                run.add(event)
            if not is_half_told(run):
                break
    except CallbackError as carrier:
        raise carrier.args[0] from None
    return run.events[before:]


def is_half_told(run: Run) -> bool:
    match run.last:
        case Decide(reply=reply):
            return not reply.calls  # what was made of the reply comes next
        case Act(delegate=Delegate(hand_off=hand_off)):
            return hand_off  # its result is ready
        case Observe():
            return bool(run.acting)  # so are those of the calls that overlapped with it
    return False
