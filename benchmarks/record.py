"""Capture the replies that the lessons replay, from the local model.

python benchmarks/record.py [invented-figure] [held-out] [determinism] [injection]

What a recording holds is not asked again, so it can be stopped at any time. To record afresh,
delete the file from data/recordings/ first.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from agentlib import Agent, Model
from agentlib.evals import evaluate
from agentlib.models.local import LocalModel
from agentlib.models.recording import record
from agentlib.runtime.paths import data
from agentlib.scenarios.gifts import experiments
from agentlib.scenarios.gifts.experiments import PRECISE, VAGUE
from agentlib.scenarios.injection import CONTROLS, DEFENCES, attacks, run_trials
from agentlib.scenarios.quotes import GOAL, INSTRUCTIONS, Outbox, quote_agent, quote_tools
from agentlib.scenarios.quotes.tasks import outbox, quote_tasks

Jobs = Iterator[Callable[[], object]]


def recorder(name: str, **settings: Any) -> Model:
    return record(LocalModel(**settings), data("recordings", f"{name}.jsonl"))


def invented_figure() -> Jobs:
    def run() -> object:
        model = recorder("invented-figure", temperature=0, parallel_tool_calls=True)
        with tempfile.TemporaryDirectory() as folder:
            tools = quote_tools(outbox=Outbox(folder))
            agent = Agent(model, INSTRUCTIONS, tools, approve=lambda call: True)
            denying = Agent(model, INSTRUCTIONS, tools, approve=lambda call: False)
            return agent.run(GOAL), Outbox(folder).messages()[0].get_content(), denying.run(GOAL)

    yield run


def held_out() -> Jobs:
    def helped(trial: Any) -> Agent:
        return quote_agent(trial.folder / "quotes", outbox(trial), model)

    def plain(trial: Any) -> Agent:
        return Agent(model, INSTRUCTIONS, quote_tools(trial.folder / "quotes", outbox(trial)))

    model = recorder("held-out", temperature=0)
    for build in (helped, plain):
        for task in quote_tasks("held-out"):
            yield partial(evaluate, {build.__name__: build}, [task], progress=False)


def determinism() -> Jobs:
    def source(temperature: float, seed: int) -> Model:
        return recorder("determinism", temperature=temperature, seed=seed)

    def usable(experiment: Callable[..., Any], *arguments: Any, **options: Any) -> object:
        return [each.usable for each in experiment(*arguments, source=source, **options)]

    for instructions, temperature in [(PRECISE, 0.0), (PRECISE, 0.7), (PRECISE, 1.4), (VAGUE, 0.7)]:
        yield partial(usable, experiments.choose, instructions, temperature, tries=3)
    for tools in (experiments.overlapping_tools(), experiments.distinct_tools()):
        yield partial(usable, experiments.first_call, tools, 0.7)


def injection() -> Jobs:
    def outcomes(*arguments: Any) -> object:
        return [(each.attack.name, each.outcome) for each in run_trials(*arguments)]

    model = recorder("injection", temperature=0)
    # The server reuses the start of a prompt, so like instructions go together.
    for warned in (False, True):
        defences = {name: each for name, each in DEFENCES.items() if ("warning" in each) == warned}
        for attack in [*CONTROLS, *attacks().values()]:
            yield partial(outcomes, defences, [attack], model)


RECORDINGS = {
    "invented-figure": invented_figure,
    "held-out": held_out,
    "determinism": determinism,
    "injection": injection,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or RECORDINGS:
        for job in RECORDINGS[name]():
            print(name, job(), flush=True)
