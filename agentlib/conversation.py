"""What one agent has been told so far, worked out from the events of a run."""

from collections import deque
from dataclasses import dataclass, field

from agentlib.events import Decide
from agentlib.messages import Call, Message, size


@dataclass
class Conversation:
    route: tuple[str, ...] = ()  # the tools that lead from the first agent to this one
    messages: list[Message] = field(default_factory=list)
    pending: deque[Call] = field(default_factory=deque)  # asked for, and still without a result
    offered: tuple[str, ...] | None = None  # the tools in its last request, if it has made one
    token_ceiling: int = 0  # sending `messages` takes no more tokens than this

    def append(self, *messages: Message) -> None:
        self.messages += messages
        self.token_ceiling += size(messages)

    def hear(self, decision: Decide) -> None:
        self.offered = decision.offered
        self.token_ceiling = decision.cost.usage.input
        if decision.reply.ending not in ("broken_off", "timed_out"):
            self.append(decision.reply.message)
        self.pending += decision.reply.calls

    def hand_over(self, route: tuple[str, ...], instructions: Message) -> None:
        self.route, self.offered = route, None
        self.messages[0] = instructions
        self.token_ceiling += size(instructions)
