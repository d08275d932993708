"""Which way imports point, counting those inside functions and behind TYPE_CHECKING."""

import ast
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import agentlib
from agentlib import Agent, Call, ScriptedModel, tool

ROOT = Path(agentlib.__file__).parent
FILES = {
    ".".join(file.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in ROOT.rglob("*.py")
}
CORE = 1
LAYERS = {"runtime": 0, "documents": 2, "scenarios": 3}
LAYERS |= dict.fromkeys(["views", "course", "commands", "cli"], 4)
SIMULATIONS = ("simulation", "gullible", "wishes", "mcp_host", "project", "letters", "policies")
REAL = [
    "scenarios.quotes.agent",
    "scenarios.quotes.defences",
    "scenarios.gifts.agent",
    "scenarios.gifts.experiments",
    "scenarios.injection.harm",
    "scenarios.teams.designs",
    "scenarios.database",
    "views.upload",
]


def imports(module):
    file = FILES[module]
    package = ".".join(file.parent.relative_to(ROOT.parent).parts)
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for each in node.names:
                yield f"{source}.{each.name}" if f"{source}.{each.name}" in FILES else source


GRAPH = {module: set(imports(module)) & FILES.keys() for module in FILES}


def reached_from(module):
    reached, waiting = set(), [module]
    while waiting:
        new = GRAPH[waiting.pop()] - reached
        reached |= new
        waiting += new
    return reached


def test_there_is_no_cycle():
    TopologicalSorter(GRAPH).prepare()  # raises CycleError, which names the modules


def test_imports_point_one_way():
    def layer(name):
        return LAYERS.get([*name.split("."), ""][1], CORE)

    assert [(a, b) for a in GRAPH for b in GRAPH[a] if layer(b) > layer(a)] == []


def test_a_run_with_one_tool_enters_at_most_11_files():
    @tool
    def look(shelf: int) -> dict:
        return {"lamps": shelf}

    agent, entered = Agent(ScriptedModel([Call("look", {"shelf": 1}), "One."]), tools=[look]), set()
    sys.setprofile(lambda frame, *_: entered.add(Path(frame.f_code.co_filename)))
    try:
        run = agent.run("Go.")
    finally:
        sys.setprofile(None)
    assert run.results("look") == ['{"lamps":1}']
    assert 5 < len([file for file in entered if ROOT in file.parents]) <= 11


@pytest.mark.parametrize("module", REAL)
def test_tools_guards_and_checks_need_no_simulation(module):
    assert [each for each in reached_from(f"agentlib.{module}") if each.endswith(SIMULATIONS)] == []
