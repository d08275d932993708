"""A run is a list of events that only grows. Everything else about it is worked out from them."""

import threading
import uuid
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Self

from agentlib.events import Act, Decide, Delegate, Done, Event, Guardrail, Observe, Reask, Status
from agentlib.limits import Limits, Used
from agentlib.memory import Window
from agentlib.messages import Call, Message, key_for, size, system, tool_result, user
from agentlib.runtime.ledger import Entry, Ledger
from agentlib.runtime.prices import dollars
from agentlib.runtime.run_files import Saveable, ledgers

NOT_FINISHED = "Not finished: the run stopped first."


@dataclass
class Conversation:
    """What one agent has been told so far."""

    window: Window | None  # the part of `messages` that fits, if they are trimmed
    route: tuple[str, ...] = ()  # the tools that lead from the first agent to this one
    messages: list[Message] = field(default_factory=list)
    pending: deque[Call] = field(default_factory=deque)  # asked for, and still without a result
    call_ids: set[str] = field(default_factory=set)  # of the calls that have their result
    parsed: dict[str, Any] = field(default_factory=dict)  # pending calls' arguments, by id
    offered: tuple[str, ...] | None = None  # the tools in its last request, if it has made one
    token_ceiling: int = 0  # sending the messages takes no more tokens than this

    def append(self, message: Message, *, starts_turn: bool = False, pinned: bool = False) -> None:
        self.messages.append(message)
        self.token_ceiling += size(message)
        if "tool_call_id" in message:
            self.call_ids.add(message["tool_call_id"])
        if self.window:
            self.window.add(message, starts_turn=starts_turn, pinned=pinned)

    def context(self) -> list[Message]:
        context = self.window.messages if self.window else list(self.messages)
        context[0] = self.messages[0]  # a hand-off changes it
        return context


@dataclass(frozen=True)
class Made:
    """A risky call that has run."""

    act: Act
    observation: Observe
    effects: int  # how many risky calls had taken effect by its end


@dataclass(repr=False)
class Run(Saveable):
    goal: str
    system_prompt: str
    model: str  # which kind of model decided, in words: every view shows it
    limits: Limits
    context_tokens: int | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex, compare=False)
    events: list[Event] = field(default_factory=list)
    # A chat's earlier turns: the messages of each, and their risky calls' fingerprints by run id.
    history: list[list[Message]] = field(default_factory=list)
    made_before: dict[str, list[str]] = field(default_factory=dict, compare=False)

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012  # a stray key in a file is damage

    def __post_init__(self) -> None:
        self.ledger = ledgers.setdefault(self.id, Ledger(self.id))
        self.lock, self.busy = threading.RLock(), False
        self.sent: dict[int, list[Message]] = {}  # by step, if not the history; never saved
        self.recount()

    def __repr__(self) -> str:
        said = "\n ".join(filter(None, [self.answer, self.reason]))
        totals = f"steps: {self.steps}, cost: {dollars(self.usd)}, {self.model}"
        return f"<Run {self.status}: {said}\n {totals}>"

    # How it stands

    @property
    def last(self) -> Event | None:
        return self.events[-1] if self.events else None

    @property
    def status(self) -> Status:
        return self.last.status if isinstance(self.last, Done) else "waiting"

    @property
    def is_over(self) -> bool:
        """A run that is waiting, or that failed at the provider, can still be carried on."""
        return self.status in ("done", "stopped")

    @property
    def answer(self) -> str | None:
        return self.last.text if isinstance(self.last, Done) and self.status == "done" else None

    @property
    def reason(self) -> str | None:
        """Why there is no answer, or what to check before you trust it."""
        match self.last:
            case Done(status="done"):
                return f"First check {self.doubt}." if self.doubt else None
            case Done(text=text):
                return text
            case Guardrail(call=call):
                return f"{call.name} is waiting for a person; pass a verdict to agent.resume."
            case Act(call=call, delegate=None):
                return f"{call.name} was interrupted and its outcome is unknown; resume the run."
        return "The run has not finished; agent.resume carries it on."

    @property
    def doubt(self) -> str | None:
        names = " and ".join(dict.fromkeys(self._unknown.values()))
        return f"{names}, whose outcome is unknown" if names else None

    @property
    def waiting_for(self) -> Call | None:
        """The call that a person must approve, edit, deny or answer."""
        return deepcopy(self.last.call) if isinstance(self.last, Guardrail) else None

    @property
    def steps(self) -> int:
        return self.used.steps

    @property
    def model_calls(self) -> int:
        """Usually one a step. Code that wraps the model may make several, or none."""
        return sum(decision.reply.model_calls for decision in self.decisions)

    @property
    def seconds(self) -> float:
        return self.used.seconds

    @property
    def tokens(self) -> int:
        return self.used.tokens

    @property
    def usd(self) -> float | None:
        """None if any call's usage or price is unknown."""
        return self.used.usd if self._priced else None

    @property
    def conversation(self) -> Conversation:
        """That of the agent now at work. There is only one unless agents are used as tools."""
        return self.conversations[-1]

    @property
    def messages(self) -> list[Message]:
        """What the model sees if it is called now."""
        return self.conversation.context()

    @property
    def pending(self) -> list[Call]:
        """The calls that have been asked for and have no result yet."""
        return list(self.conversation.pending)

    @property
    def observations(self) -> list[Observe]:
        return [event for event in self.events if isinstance(event, Observe)]

    def pending_calls(self) -> Iterator[Call]:
        """The first call that has no result, again and again until every call has one."""
        while self.conversation.pending:
            yield self.conversation.pending[0]

    def results(self, name: str) -> list[str]:
        """What the tool of this name has returned, each time it ran without an error."""
        return list(self._results[name])

    def upto(self, count: int) -> Self:
        """The run as it stood after its first `count` events."""
        past = replace(self, events=self.events[:count])
        past.sent = self.sent.copy()
        return past

    def followed_by(self, run: Self) -> Self:
        """`run`, as the next turn of this chat."""
        first = self.conversations[0]
        if first.pending and self.status == "waiting":
            raise ValueError(f"That run has not ended, so no turn can follow it. {self.reason}")
        turn = first.messages[1 + sum(map(len, self.history)) :]
        turn += [tool_result(call, NOT_FINISHED) for call in first.pending]
        made = self.made_before | ({self.id: list(self.made)} if self.made else {})
        return replace(run, history=[*self.history, turn], made_before=made)

    # How each event changes it

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """One caller at a time moves the run on: a click may come while a cell is running."""
        with self.lock:
            if self.busy:
                raise RuntimeError("This run is being carried on already; wait until that returns.")
            try:
                self.busy = True
                yield
            except KeyboardInterrupt:
                parsed = self.conversation.parsed
                self.recount()  # the interrupt may have fallen between an event and its totals
                self.conversation.parsed = parsed
                raise
            finally:
                self.busy = False

    def add(self, event: Event) -> None:
        self.events.append(event)
        self._count(event)

    def end(self, done: Done) -> None:
        """Add the last event, first giving a result to every call that still lacks one."""
        unanswered = [call for each in reversed(self.conversations) for call in each.pending]
        if unanswered and done.status != "failed":  # a failed run can be resumed
            if done.decision:
                self.add(done.decision)
            done = replace(done, decision=None)
            for call in unanswered:
                self.add(Observe(call, NOT_FINISHED, "skipped"))
        if self.doubt and done.status != "done":
            done = replace(done, text=f"{done.text.rstrip('.')}, but first check {self.doubt}.")
        self.add(done)

    def recount(self) -> None:
        self.conversations: list[Conversation] = []
        self._begin((), self.system_prompt, self.history, self.goal)
        self.used, self._priced = Used(), True
        self.decisions: list[Decide] = []
        self.acting: deque[Act] = deque()  # on the record, and still without a result
        self.made: dict[str, Made] = {}  # the latest risky call with each fingerprint
        self.effects = 0  # how many risky calls have taken effect, or may have
        self.ongoing: Act | None = None  # a risky call that timed out and may still be at work
        self._unknown: dict[str, str] = {}  # tools' names, by the key of the call
        self._streaks: dict[str, set[int]] = defaultdict(set)
        self._results: dict[str, list[str]] = defaultdict(list)
        for event in self.events:
            self._count(event)

    def _begin(
        self, route: tuple[str, ...], prompt: str, history: list[list[Message]], goal: str
    ) -> None:
        new = Conversation(None if self.context_tokens is None else Window(self.context_tokens))
        new.append(system(prompt), pinned=True)
        new.messages += (message for turn in history for message in turn)
        new.call_ids = {each["tool_call_id"] for each in new.messages if "tool_call_id" in each}
        if new.window:
            new.window.add_chat(history)
        new.append(user(goal), starts_turn=True, pinned=True)
        new.route, new.token_ceiling = route, size(new.context())
        self.conversations.append(new)

    def _count(self, event: Event) -> None:
        match event:
            case (Decide() as decision) | Done(decision=Decide() as decision):
                self._decide(decision)
            case Reask(problem=problem):
                self.conversation.append(user(problem))
                self._went_wrong("the answer", problem)
            case Act(call=call, delegate=Delegate() as delegate):
                self._delegate(call, delegate)
            case Act():
                self.acting.append(event)
            case Observe():
                self._observe(event)

    def _decide(self, event: Decide) -> None:
        self.decisions.append(event)
        self.used.steps += 1
        self.used.seconds += event.seconds
        self.used.tokens += event.cost.tokens
        self.used.usd += event.cost.usd or 0
        self._priced &= event.cost.measured and event.cost.usd is not None
        conversation = self.conversation
        conversation.offered, conversation.token_ceiling = event.offered, event.cost.usage.input
        if event.reply.ending not in ("broken_off", "timed_out"):
            conversation.append(event.reply.message, starts_turn=True)
        conversation.pending += event.reply.calls

    def _observe(self, event: Observe) -> None:
        if not self.conversation.pending:  # an agent used as a tool is reporting back
            self.conversations.pop()
        asked = self.conversation.pending.popleft()
        self.conversation.append(tool_result(asked, event.result))
        self.conversation.parsed.pop(asked.id, None)
        self.used.seconds += event.seconds
        act = self.acting.popleft() if self.acting else event.elsewhere
        if act and act.fingerprints and not event.no_effect:
            self._note_risky(act, event)
        if event.outcome != "ok":
            return self._went_wrong(key_for("", asked), event.result)
        self._results[asked.name].append(event.result)
        if self._streaks:
            self._streaks.pop(key_for("", asked), None)

    def _note_risky(self, act: Act, event: Observe) -> None:
        self.effects += event.outcome != "error" and not act.read_only
        self.made |= dict.fromkeys(act.fingerprints, Made(act, event, self.effects))
        self.ongoing = act if event.ongoing else None
        self._unknown.pop(act.key, None)
        if event.outcome == "unknown":
            self._unknown[act.key] = act.call.name

    def _went_wrong(self, what: str, error: str) -> None:
        self._streaks[what].add(self.steps)
        if len(self._streaks[what]) >= self.limits.same_error:
            self.used.stuck_on = error

    def _delegate(self, call: Call, delegate: Delegate) -> None:
        conversation, route = self.conversation, (*self.conversation.route, call.name)
        if delegate.hand_off:
            conversation.route, conversation.offered = route, None
            conversation.messages[0] = system(delegate.system_prompt)
            conversation.token_ceiling += size(conversation.messages[0])
        else:
            self._begin(route, delegate.system_prompt, [], call.arguments["task"])

    # For the ledger

    @property
    def pause_name(self) -> str:
        return f"{len(self.events)}:{key_for(self.id, self.conversation.pending[0])}"

    def settled(self) -> dict[str, Entry]:
        past, entries = self.upto(0), dict[str, Entry]()
        for event in self.events:
            if isinstance(event, Observe) and event.outcome == "denied":
                entries[past.pause_name] = "denied", event.result
            elif isinstance(event, Act) and event.fingerprints:
                entries[past.pause_name] = "approved", event.key
                entries[event.key] = "begun", ""
            elif isinstance(event, Observe) and event.outcome == "ok" and past.acting:
                entries[past.acting[0].key] = "done", event.result
            past.add(event)
        return {name: entry for name, entry in entries.items() if name}
