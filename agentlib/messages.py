"""What passes between the loop and a model. A message is a plain dict, as it is on the wire."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Literal, Self, TypeAlias

from pydantic_core import to_json

from agentlib.runtime.prices import Usage

Json: TypeAlias = dict[str, Any]
Message: TypeAlias = Json
Ending: TypeAlias = Literal[
    "complete", "empty", "call_as_text", "cut_off", "refused", "broken_off", "timed_out"
]

BYTES_PER_TOKEN = 4
HIDDEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
)


@dataclass(frozen=True)
class Call:
    """The model's request that your code run one tool."""

    name: str
    arguments: Json = field(default_factory=dict)
    id: str = ""
    problem: str = field(default="", repr=False)  # why it cannot be run, if it arrived broken
    extra: Json = field(default_factory=dict, repr=False)  # fields the server wants sent back

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return f"{self.name}({arguments})"

    @property
    def wire(self) -> Json:
        function = {"name": self.name, "arguments": json.dumps(self.arguments, ensure_ascii=False)}
        function = self.extra.get("function", {}) | function
        return {**self.extra, "id": self.id, "type": "function", "function": function}


@dataclass(frozen=True)
class Reply:
    """The one message that a model adds: some text, some calls, or both."""

    text: str = ""
    calls: tuple[Call, ...] = ()
    usage: Usage | None = None
    ending: Ending = "complete"
    extra: Json = field(default_factory=dict, repr=False)
    seconds: float | None = field(default=None, repr=False)  # a simulation may say how long it took
    thinking: str = field(default="", repr=False)  # what it wrote on the way; never the answer
    model_calls: int = field(default=1, repr=False)  # 0 if code made it, and asked no model

    def made_from(self, replies: Sequence["Reply"]) -> Self:
        """For code that wraps a model: this reply, charged with the calls that went into it."""
        counts = [astuple(each.usage) for each in replies if each.usage]
        total = Usage(*map(sum, zip(astuple(Usage(0, 0)), *counts, strict=True)))
        usage = total if len(counts) == len(replies) else None
        return replace(self, usage=usage, model_calls=sum(each.model_calls for each in replies))

    @property
    def message(self) -> Message:
        if not self.calls:  # servers refuse a history that holds an empty message
            return {"role": "assistant", "content": self.text or "(no reply)", **self.extra}
        calls = [call.wire for call in self.calls]
        return {"role": "assistant", "content": self.text or None, "tool_calls": calls} | self.extra


def key_for(run_id: str, call: Call) -> str:
    """Made from what is asked, not when: the same after a retry, a resume or a second request."""
    meaning = json.dumps([run_id, call.name, call.arguments], sort_keys=True)
    return hashlib.sha256(meaning.encode()).hexdigest()[:32]


def system(text: str) -> Message:
    return {"role": "system", "content": text}


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def tool_result(call: Call, text: str) -> Message:
    return {"role": "tool", "tool_call_id": call.id, "content": text}


def exchanges(messages: Sequence[Message]) -> Iterator[tuple[Call, str]]:
    """Each call in a history that has been answered, with its result."""
    asked: dict[str, Json] = {}
    for message in messages:
        asked |= {call["id"]: call["function"] for call in message.get("tool_calls") or ()}
        if function := asked.get(call_id := message.get("tool_call_id", "")):
            arguments = json.loads(function["arguments"])
            yield Call(function["name"], arguments, call_id), message["content"]


def size(value: object) -> int:
    """Bytes on the wire. A token is at least one byte, so this is also a ceiling on tokens."""
    return len(to_json(value))


def count_tokens(value: object) -> int:
    """An estimate from the size. Only the model's own tokenizer knows the true count."""
    return -(-size(value) // BYTES_PER_TOKEN)


def sendable(text: str) -> str:
    """Replace what UTF-8 cannot carry, such as the stray bytes of a badly encoded file name."""
    return text.encode("utf-8", "replace").decode("utf-8")


def visible(text: str) -> str:
    """Spell out the characters that could hide or reorder text on a screen."""
    return HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
