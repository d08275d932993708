"""What an answer must look like, and the check that it holds only what the tools returned."""

import json
from collections import defaultdict
from typing import Self

from pydantic import BaseModel, Field, model_validator

from agentlib import Run
from agentlib.messages import Json

FEWEST = 3


class Pick(BaseModel):
    id: str
    title: str
    price: float
    score: float = Field(ge=0, le=1)
    reason: str = Field(min_length=1)
    link: str


class GiftList(BaseModel):
    gifts: list[Pick] = Field(max_length=7)
    note: str = ""

    @model_validator(mode="after")
    def enough_or_explained(self) -> Self:
        if len({pick.id for pick in self.gifts}) < len(self.gifts):
            raise ValueError("list each gift once")
        if len(self.gifts) < FEWEST and not self.note.strip():
            raise ValueError('give 3 to 7 gifts, or say in "note" why there are fewer')
        return self


def check_gifts(answer: GiftList, run: Run) -> str | None:
    """What is wrong with the answer, going by what the tools returned in this run."""
    found = [row for result in read(run, "search_gifts") for row in result["gifts"]]
    filtered = read(run, "filter_gifts_by_constraints")
    kept = [row for result in filtered for row in result["gifts"]]
    facts: dict[str, Json] = defaultdict(dict)
    for row in (*found, *kept, *read(run, "get_gift_details")):
        facts[row["id"]] |= row
    fits: dict[str, bool] = {}  # the filter's latest word on each gift
    for result in filtered:
        fits |= {each: False for ids in result["dropped"].values() for each in ids}
        fits |= {row["id"]: True for row in result["gifts"]}

    if faults := [fault for pick in answer.gifts if (fault := fault_in(pick, facts, fits))]:
        return " ".join(faults)
    on_offer = sum(fits.values()) if filtered else len({row["id"] for row in found})
    if len(answer.gifts) < min(FEWEST, on_offer):
        return f"The tools gave you {on_offer} gifts. List at least {min(FEWEST, on_offer)}."
    return None


def fault_in(pick: Pick, facts: dict[str, Json], fits: dict[str, bool]) -> str | None:
    if pick.id not in facts:
        return f"No tool returned {pick.id}."
    if fits.get(pick.id) is False:
        return f"The filter dropped {pick.id}."
    for name in ("title", "price", "link"):
        if name not in facts[pick.id]:
            return f"No tool returned a {name} for {pick.id}; filter it."
        if getattr(pick, name) != facts[pick.id][name]:
            return f"The {name} of {pick.id} is {json.dumps(facts[pick.id][name])}."
    return None if pick.id in fits else f"Filter {pick.id} by the budget and the other constraints."


def read(run: Run, name: str) -> list[Json]:
    return [result for text in run.results(name) if (result := as_json(text))]


def as_json(result: str) -> Json:
    """A tool's result, or nothing if it is an error or was cut short."""
    try:
        value = json.loads(result)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
