"""Quote runs that wander, on a simulated clock, for finding out what limits do."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from agentlib import Agent, Limits, Model, Price, Reply, Run, Tool, tool
from agentlib.loop import loop as usual_loop
from agentlib.messages import Json, Message
from agentlib.models.base import DEFAULTS, Options
from agentlib.own_loop import Loop
from agentlib.scenarios.quotes import GOAL, INSTRUCTIONS, simulated_model
from agentlib.tools import as_text

PACES = (2, 3, 4, 6, 9)  # seconds that a reply usually takes, from a quiet server to a busy one
WRONG_ARGUMENT = 0.4


class SlowModel(Model):
    """Another model, with an invented duration for each reply. Nobody waits for it.

    Durations are whole seconds, so the real milliseconds that tools take never tip a limit.
    """

    def __init__(self, model: Model, *, seed: int = 0) -> None:
        self.model, self.seed, self.price = model, seed, model.price
        self.label = f"{model.label}, on a simulated clock"
        self._pace, self._elapsed = random.Random(seed).choice(PACES), 0

    def clock(self) -> int:
        """Use it in place of time.monotonic. It moves only when the model replies."""
        return self._elapsed

    def reply(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), options: Options = DEFAULTS
    ) -> Reply:
        reply = self.model.reply(messages, tools, options)
        dice = random.Random(f"clock:{self.seed}:{len(messages)}")
        seconds = dice.randint(self._pace // 2, self._pace * 3 // 2)
        if seconds >= options.seconds:  # the caller hangs up, and is billed all the same
            reply = Reply(usage=reply.usage, ending="timed_out")
            seconds = math.ceil(options.seconds)
        self._elapsed += seconds
        return replace(reply, seconds=seconds)


def wandering_runs(
    count: int, limits: Limits, price: Price, reread: float, loop: Loop = usual_loop
) -> list[Run]:
    """Run number n always has the same quotes, server and luck, so only the arguments differ."""
    runs = []
    for seed in range(count):
        model = simulated_model(
            seed=seed, price=price, reread=reread, wrong_argument=WRONG_ARGUMENT
        )
        agent = Agent(
            SlowModel(model, seed=seed),
            INSTRUCTIONS,
            practice_tools(seed),
            limits=limits,
            require_approval=False,
            loop=loop,
        )
        runs.append(agent.run(GOAL))
    return runs


@cache
def practice_tools(seed: int) -> list[Tool]:
    """Between two and twelve invented quotes, and an email that goes nowhere."""
    dice = random.Random(f"quotes:{seed}")
    suppliers = "ABCDEFGHIJKL"[: dice.randint(2, 12)]
    about = "Quote for 4 office desks, delivered and assembled. Valid for 30 days."
    quotes = as_text(
        [{"supplier": name, "total": dice.randint(1000, 1500), "text": about} for name in suppliers]
    )
    return [replace(read_quotes, function=lambda: quotes), send_email]


@tool
def read_quotes() -> str:
    """Read the supplier quotes: who offers what total."""
    return "[]"


@tool(risky=True)
def send_email(to: str, subject: str, body: str) -> str:
    """Send one email. It cannot be taken back."""
    return f"Message sent to {to} (simulated: nothing was written or sent)."
