"""A stand-in for a language model: a few readable rules that see only what a real model sees."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from agentlib.memory import speaker
from agentlib.messages import BYTES_PER_TOKEN, Call, Json, Message, Reply, count_tokens, exchanges
from agentlib.models.base import DEFAULTS, Model, ModelError, Options
from agentlib.models.history import history_fault
from agentlib.models.normalize import Decision, as_reply, with_own_ids
from agentlib.runtime.catalogue import OPENAI_DEFAULT
from agentlib.runtime.prices import Price, Usage

OUT_OF_SCENARIO = (
    "I am a simulation, not a language model, and I only know how to {}. To ask anything else, "
    "connect a real model: set AGENTLIB_MODEL as lesson 00 shows."
)


@dataclass(frozen=True)
class Scene:
    """One request, as a policy sees it."""

    messages: Sequence[Message]
    tools: dict[str, Json]  # each definition's "function" part, by name
    dice: random.Random  # the same seed and the same point in a conversation give the same throws

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def said_by(self, role: str) -> list[str]:
        return [m["content"] for m in self.messages if speaker(m) == role and m.get("content")]

    def results(self, name: str) -> list[tuple[Call, str]]:
        return [(call, result) for call, result in exchanges(self.messages) if call.name == name]


class SimulatedModel(Model):
    """Tokens are counted from the real size of each request, and priced as the default model's."""

    def __init__(
        self, policy: Callable[[Scene], Decision], *, seed: int = 0, price: Price | None = None
    ) -> None:
        self.policy, self.seed = policy, seed
        self.price = price or Price.of(OPENAI_DEFAULT)
        rate = (
            f"${price.input:g} in, ${price.output:g} out" if price else f"{OPENAI_DEFAULT} prices"
        )
        self.label = f"simulated model, cost estimated at {rate}"

    def reply(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), options: Options = DEFAULTS
    ) -> Reply:
        if fault := history_fault(messages):
            raise ModelError(f"A real server would refuse these messages, because {fault}.")
        offered = {each["function"]["name"]: each["function"] for each in tools}
        scene = Scene(messages, offered, random.Random(f"{self.seed}:{len(messages)}"))
        reply = as_reply(self.policy(scene))
        reply = replace(reply, calls=with_own_ids(reply.calls, messages))
        usage = Usage(count_tokens([messages, tools]), count_tokens(reply.message))
        if usage.output > options.max_tokens:
            text = reply.text[: options.max_tokens * BYTES_PER_TOKEN]
            return Reply(text, (), replace(usage, output=options.max_tokens), "cut_off")
        return replace(reply, usage=usage)
