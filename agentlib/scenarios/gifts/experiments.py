"""Two small tasks, each put to a real model once for every seed, to measure what steadies it.

A recording is keyed by the exact request, so any change to a word here needs a new recording.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel, Field, ValidationError

from agentlib import Agent, Limits, Model, ModelError, Run, Tool
from agentlib.loop import CODE_FENCE
from agentlib.models import recording
from agentlib.scenarios.gifts.tools import gift_tools

SEEDS = range(1, 11)
REPLY_TOKENS = 150

SHORTLIST = {
    "G019": "Everyday pour-over kit",
    "G025": "Classic hand grinder",
    "G023": "Bright coffee bean sampler",
    "G030": "Heritage travel mug",
    "G001": "Classic rubber duck set",
    "G058": "Classic dice set",
}
CHOOSE = "Choose three gifts for a developer who likes coffee.\n" + "\n".join(
    f"{gift_id}: {title}" for gift_id, title in SHORTLIST.items()
)
SHAPE = '{"gifts": [{"id": "G000", "score": 0.5}, ...]}'
VAGUE = "You recommend gifts. Reply in JSON, with an id and a score for the gifts."
PRECISE = (
    "You recommend gifts. Choose exactly 3 from the list. Copy each id exactly, and score it from "
    f"0 to 1. Reply with one line of JSON and no other text, in this shape: {SHAPE}"
)

FIND = "Find gifts for someone who likes coffee."
USE_A_TOOL = "You recommend gifts. Call a tool."


class Choice(BaseModel):
    id: str
    score: float = Field(ge=0, le=1)


class Choices(BaseModel):
    gifts: list[Choice]


def objection(text: str) -> str | None:
    """Why a program could not use this reply to CHOOSE, or None if it could."""
    try:
        gifts = Choices.model_validate_json(CODE_FENCE.sub("", text.strip())).gifts
    except ValidationError:
        return f"Reply with JSON only, with scores from 0 to 1, in this shape: {SHAPE}"
    ids = {gift.id for gift in gifts}
    if not ids <= SHORTLIST.keys():
        return f"Use only these ids: {', '.join(SHORTLIST)}."
    return None if len(ids) == len(gifts) == 3 else "Choose exactly 3 different gifts."


@dataclass(frozen=True)
class Sample:
    """One run of a task. `said` is the last reply, or the names of the tools that it called."""

    said: str
    usable: bool
    run: Run


def recorded(temperature: float, seed: int) -> Model:
    # 0 and 0.0 differ as JSON
    return recording.recorded("determinism", temperature=float(temperature), seed=seed)


Source = Callable[[float, int], Model]


def choose(
    instructions: str, temperature: float, *, tries: int = 1, source: Source = recorded
) -> list[Sample]:
    """Choose three gifts from a list. With more than one try, an unusable reply is sent back."""
    samples = []
    for seed in SEEDS:
        agent = Agent(
            source(temperature, seed),
            instructions,
            check=lambda text, _: objection(text),
            limits=Limits(steps=tries, reply_tokens=REPLY_TOKENS),
        )
        run = answered(agent.run(CHOOSE))
        samples.append(Sample(run.decisions[-1].reply.text, run.status == "done", run))
    return samples


def first_call(
    tools: Sequence[Tool], temperature: float, *, source: Source = recorded
) -> list[Sample]:
    """Take the first step of a search. It is usable if the search ran, under any of its names."""
    samples = []
    for seed in SEEDS:
        limits = Limits(steps=1, reply_tokens=REPLY_TOKENS)
        run = answered(Agent(source(temperature, seed), USE_A_TOOL, tools, limits=limits).run(FIND))
        names = ", ".join(call.name for call in run.decisions[0].reply.calls)
        searched = any(run.results(each.name) for each in overlapping_tools())
        said = names if searched else f"{names}, but no search ran" if names else "no call"
        samples.append(Sample(said, searched, run))
    return samples


def answered(run: Run) -> Run:
    """A request that got no reply must not be counted as a bad reply."""
    if run.status == "failed":
        raise ModelError(run.reason)
    return run


def distinct_tools() -> list[Tool]:
    return gift_tools()


def overlapping_tools() -> list[Tool]:
    """Three names for the same search."""
    search = gift_tools()[0]
    return [
        search,
        replace(search, name="find_gifts", description="Search for gifts that suit a hobby."),
        replace(
            search, name="get_gift_ideas", description="Get gift ideas for what someone likes."
        ),
    ]
