"""Servers that share an API still differ in their parameters. This is the last step to the wire.

It comes after a recording has hashed the request, so a change here spoils no recording.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self
from urllib.parse import urlsplit

from agentlib.messages import Json
from agentlib.models.strict import strict_format
from agentlib.runtime.catalogue import OPENAI_HOSTS, REJECT_EFFORT_NONE

CHAT, RESPONSES = "/chat/completions", "/responses"
FIXED_REASONING = re.compile(rf"(ft:|\w+/)?({'|'.join(REJECT_EFFORT_NONE)})")

Habit = Literal["max_completion_tokens", "reasoning_off", "stream_usage", "strict_schema"]
PARAMETERS: dict[Habit, set[str]] = {
    "max_completion_tokens": {"max_tokens", "max_completion_tokens"},
    "reasoning_off": {"reasoning_effort", "reasoning"},
    "stream_usage": {"stream_options"},
    "strict_schema": {"response_format", "text"},
}
UNSUPPORTED = r"unsupported|not supported|unrecognized|unknown|not permitted|instead"
OBJECTIONS: dict[Habit, str] = {
    "max_completion_tokens": rf"^(?=.*({UNSUPPORTED})).*max_(completion_)?tokens",
    "reasoning_off": r"\breasoning(_effort)?\b|think value",
    "stream_usage": r"stream_options|include_usage",
    "strict_schema": r"\bstrict\b|invalid.(json.)?schema",
}


@dataclass(frozen=True)
class Dialect:
    habits: frozenset[Habit]
    settings: frozenset[str]  # the parameters that the user chose
    is_ollama: bool

    @classmethod
    def of(cls, url: str, settings: Iterable[str], is_ollama: bool) -> Self:
        """A first guess, from the address."""
        habits: set[Habit] = {"stream_usage", "reasoning_off" if is_ollama else "strict_schema"}
        if f".{urlsplit(url).hostname}".endswith(OPENAI_HOSTS):
            habits |= {"max_completion_tokens", "reasoning_off"}
        return cls(frozenset(habits), frozenset(settings), is_ollama)

    def alternatives(self, error: object) -> Iterator[Self]:
        """This dialect with one habit reversed, for each that a server's error objects to."""
        words = repr(error)[:4000].lower()
        for habit, objection in OBJECTIONS.items():
            if self.is_ours(habit) and re.search(objection, words):
                yield replace(self, habits=self.habits ^ {habit})

    def is_ours(self, habit: Habit) -> bool:
        return self.settings.isdisjoint(PARAMETERS[habit])

    def has(self, habit: Habit) -> bool:
        return habit in self.habits and self.is_ours(habit)

    def translate(self, path: str, request: Json, streaming: bool) -> Json:
        body = request | {"stream": True} if streaming else dict(request)
        if "chat_template_kwargs" not in body:  # not for llama.cpp, which alone has these
            body = {name: value for name, value in body.items() if "reasoning_budget" not in name}
        return self.for_chat(body) if path == CHAT else self.for_responses(body)

    def for_chat(self, body: Json) -> Json:
        if "max_completion_tokens" in self.habits and "max_tokens" in body:
            body.setdefault("max_completion_tokens", body.pop("max_tokens"))
        if self.stops_reasoning(body, needed_for={"tools", "temperature"}):
            body["reasoning_effort"] = "none"
        if self.has("stream_usage") and body.get("stream"):
            body["stream_options"] = {"include_usage": True}
        if self.has("strict_schema") and "json_schema" in body.get("response_format", ()):
            shape = strict_format(body["response_format"]["json_schema"])
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        return body

    def for_responses(self, body: Json) -> Json:
        body.pop("seed", None)  # this API has none, but a seed still tells recordings apart
        if self.stops_reasoning(body, needed_for={"temperature"}):
            body["reasoning"] = {"effort": "none"}
        if self.has("strict_schema") and "text" in body:
            body["text"] = {"format": strict_format(body["text"]["format"])}
        return body

    def stops_reasoning(self, body: Json, needed_for: set[str]) -> bool:
        """Thinking fills Ollama's small context. OpenAI refuses some parameters beside it."""
        if not self.has("reasoning_off"):
            return False
        is_needed = not needed_for.isdisjoint(body)
        return self.is_ollama or (is_needed and not FIXED_REASONING.match(body["model"]))
