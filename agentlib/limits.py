"""The rules for when to stop."""

import math
import textwrap
from dataclasses import dataclass

from agentlib.events import Done
from agentlib.runtime.prices import Price, Usage, dollars

SHORTEST_REPLY = 16  # tokens; OpenAI refuses a lower cap

REACHED = {
    "steps": "it reached its step limit of {} without an answer; make the goal narrower or",
    "seconds": "it reached its time limit of {:g} s; use a faster model or",
    "usd": "one more model call could pass its spend limit of {}; shorten the context or",
    "tokens": "one more model call could pass its limit of {:,} tokens; shorten the context or",
    "same_error": "it failed {} times at the same thing ({fault}); mend that or",
}


@dataclass
class Used:
    """How much of its limits a run has used. Usage that was not reported counts at its ceiling."""

    steps: int = 0
    seconds: float = 0.0
    usd: float = 0.0
    tokens: int = 0
    stuck_on: str | None = None  # the error that has reached Limits.same_error


@dataclass(frozen=True)
class Cap:
    """The most that the next reply may hold, and the limit that made it less than usual."""

    tokens: int
    limit: str | None = None


@dataclass(frozen=True)
class Limits:
    """The first five bound a whole run. The last three bound one tool call or one reply."""

    steps: int = 10  # decisions, whether the model or code made them
    seconds: float = 600  # in models and tools; waiting for a person is free
    usd: float = 0.10
    tokens: int = 1_000_000  # still binds when the price is unknown
    same_error: int = 3
    tool_seconds: float = 30
    result_chars: int = 20_000
    reply_tokens: int = 4096

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            whole = name not in ("seconds", "usd", "tool_seconds")
            if not isinstance(value, int if whole else int | float) or not 0 <= value < math.inf:
                kind = "whole" if whole else "finite"
                raise ValueError(f"Limits.{name} must be a {kind} number, 0 or more: {value!r}.")

    def stop(self, name: str, fault: str = "") -> Done:
        value = dollars(self.usd) if name == "usd" else getattr(self, name)
        why = REACHED[name].format(value, fault=textwrap.shorten(fault, 200).rstrip("."))
        return Done("stopped", name, f"The run stopped because {why} raise Limits.{name}.")

    def allowance(self, used: Used, tokens_in: int, price: Price | None) -> Cap | Done:
        """How long the next reply may be, or the end of the run if no reply fits."""
        if used.stuck_on is not None:
            return self.stop("same_error", used.stuck_on)
        if used.steps >= self.steps:
            return self.stop("steps")
        if used.seconds >= self.seconds:
            return self.stop("seconds")
        cap = Cap(self.reply_tokens)
        if (room := self.tokens - used.tokens - tokens_in) < cap.tokens:
            cap = Cap(max(room, 0), "tokens")
        left = self.usd - used.usd
        if price and (most := price.usd(worst_case(tokens_in, cap.tokens))) > left:
            least = price.usd(worst_case(tokens_in, 0))
            share = (left - least) / (most - least) if least < left else 0
            cap = Cap(int(cap.tokens * share), "usd")
        return self.stop(cap.limit) if cap.limit and cap.tokens < SHORTEST_REPLY else cap


def worst_case(tokens_in: int, tokens_out: int) -> Usage:
    """Input costs most when the provider also writes all of it to its cache."""
    return Usage(tokens_in, tokens_out, cache_write=tokens_in)
