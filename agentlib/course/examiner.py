"""A scripted model that also watches how a learner's code calls it."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from agentlib import Model, ModelError, Price, Reply
from agentlib.course.exercise import fail
from agentlib.messages import Json, Message, count_tokens
from agentlib.models.base import DEFAULTS, Options
from agentlib.models.history import history_fault
from agentlib.models.normalize import Decision, as_reply
from agentlib.runtime.prices import Usage


class Examiner(Model):
    """It keeps its own place in the script, so the history that it is sent may be trimmed."""

    label = "scripted model"

    def __init__(
        self, case: str, script: Sequence[Decision | ModelError], price: Price | None = None
    ) -> None:
        self.case, self.script, self.price = case, script, price
        self.requests: list[list[Message]] = []
        self.offered: list[dict[str, Json]] = []
        self.options: list[Options] = []

    def reply(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), options: Options = DEFAULTS
    ) -> Reply:
        if fault := history_fault(messages):
            why = "After the model's message comes exactly one result for every one of its calls."
            fail(fault, "a history that a server accepts", self.case, why)
        if len(self.requests) == len(self.script):
            why = "The loop went on when it should have ended."
            fail("one more call to the model", "the end of the run", self.case, why)
        decision = self.script[len(self.requests)]
        self.requests.append(deepcopy(list(messages)))
        if not all(isinstance(each, dict) for each in tools):
            why = "A model is sent the tools' definitions: pass each tool's `.definition`."
            fail(repr(tools), "a list of dicts", "the tools in the request", why)
        self.offered.append({each["function"]["name"]: each["function"] for each in tools})
        self.options.append(options)
        if isinstance(decision, ModelError):
            raise decision
        reply = as_reply(decision)
        written = min(count_tokens(reply.message), options.max_tokens)
        return replace(reply, usage=Usage(count_tokens([messages, tools]), written))
