"""A model is anything with one method: given the messages, add one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from agentlib.limits import Limits
from agentlib.messages import Json, Message, Reply
from agentlib.runtime.prices import Price


class ModelError(Exception):
    """No reply came. The message is one plain sentence that includes the fix."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # what Jupyter shows: our call stack would only bury the sentence


@dataclass(frozen=True)
class Options:
    max_tokens: int = Limits.reply_tokens
    seconds: float = Limits.seconds
    schema: Json | None = None  # hold the reply's text to this JSON Schema, if the server can
    on_text: Callable[[str], object] | None = None  # stream: give it each piece as it arrives
    on_thinking: Callable[[str], object] | None = None  # while streaming, the same for thinking


DEFAULTS = Options()


class Model(Protocol):
    """Subclass this and write `reply`."""

    label: str = "custom model"  # begins with its kind: scripted, simulated, recorded or live
    price: Price | None = None

    def reply(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), options: Options = DEFAULTS
    ) -> Reply: ...

    def __repr__(self) -> str:
        return f"<{self.label}>"


def is_small(model: Model) -> bool:
    """True of the local model and its recordings, to which the scenarios give more help."""
    return bool(getattr(model, "is_small", False))


def thinks(settings: Json) -> bool:
    """Do these settings, or does this request, ask a model to think before it replies?"""
    return bool(settings.get("reasoning_effort", "none") != "none")
