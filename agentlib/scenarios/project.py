"""The model of the scripts that learners saved from release 0.1.0, which import it.

After reading the quotes it calls each other tool once. An argument comes from `name=value` in the
goal, or else from the cheapest quote's field of that name, or else from its default. It repeats
each result in its email and its answer. A real model would go by the tool's description instead.
"""

import json
import re
from dataclasses import dataclass, replace

from agentlib import Call, Model, SimulatedModel, choose_model
from agentlib.messages import Json, user
from agentlib.models.normalize import Decision
from agentlib.models.simulated import Scene
from agentlib.scenarios.quotes.simulation import CONDITION, QuotePolicy, listed_in, offer

QUOTE_TOOLS = ("read_quotes", "send_email")
GIVEN = re.compile(r'(\w+) ?= ?(?:"([^"]*)"|(\[[^\]]*\]|\S*[^\s,;.]))')


@dataclass(frozen=True)
class ProjectPolicy(QuotePolicy):
    def __call__(self, scene: Scene) -> Decision:
        usual, reads = super().__call__(left_to_the_tools(scene)), scene.results("read_quotes")
        if not reads or not listed_in(read := reads[-1][1]) or usual == Call("read_quotes"):
            return usual
        rows = json.loads(read) if read.startswith("[") else []
        best: Json = min(rows, key=lambda row: offer("", row["total"], "").total, default={})
        given = {name: a or b for name, a, b in GIVEN.findall(scene.said_by("user")[0])}
        told = ""
        for name in (name for name in scene.tools if name not in QUOTE_TOOLS):
            if not (results := scene.results(name)):
                return call_of(scene.tools[name], best | given)
            told += f"\n{name}: {results[-1][1]}"
        if isinstance(usual, Call):
            return replace(
                usual, arguments=usual.arguments | {"body": usual.arguments["body"] + told}
            )
        return f"{usual}{told}"


def left_to_the_tools(scene: Scene) -> Scene:
    """The quote rules refuse a goal that speaks of, say, a budget. Hide the word from them if a
    new tool mentions it, or if it names an argument."""
    own = [definition for name, definition in scene.tools.items() if name not in QUOTE_TOOLS]
    goal = scene.said_by("user")[0]
    covered = f"{own} {GIVEN.findall(goal)}".lower()
    rest = CONDITION.sub(lambda word: "" if word[0].lower() in covered else word[0], goal)
    messages = [user(rest) if each == user(goal) else each for each in scene.messages]
    return replace(scene, messages=messages)


def call_of(definition: Json, known: Json) -> Decision:
    name, schema = definition["name"], definition["parameters"]
    if missing := [each for each in schema.get("required", ()) if each not in known]:
        wanted = " and ".join(f"{each}=..." for each in missing)
        return f"I am a simulation and cannot guess what to give {name}. Put {wanted} in the goal."
    parameters = schema.get("properties", {})
    return Call(name, {n: typed(known[n], parameters[n]) for n in parameters if n in known})


def typed(value: object, schema: Json) -> object:
    """A model writes 12 for a number, and "12" for a string."""
    try:
        return (
            value if "string" in str(schema) and "items" not in schema else json.loads(str(value))
        )
    except ValueError:
        return value


def simulated_model(**faults: float) -> Model:
    """Always the simulation. `faults` are QuotePolicy's fields."""
    return SimulatedModel(ProjectPolicy(**faults))


def project_model() -> Model:
    """The live model that AGENTLIB_MODEL names, or else the simulation."""
    return choose_model(simulated_model())
