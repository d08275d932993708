"""Capture the replies that the lessons replay, from the local model.

python -m benchmarks.record [invented-figure] [held-out] [determinism] [injection] [lessons]

What a recording holds is not asked again, so it can be stopped at any time. To record afresh,
delete the file from data/recordings/ first.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from nbformat.v4 import new_code_cell

from agentlib import Agent, Model
from agentlib.course import embeddings, raw
from agentlib.evals import evaluate
from agentlib.messages import Json
from agentlib.models import recording
from agentlib.models.local import LocalModel
from agentlib.models.recording import record
from agentlib.runtime.paths import data
from agentlib.scenarios.gifts import experiments
from agentlib.scenarios.gifts.experiments import PRECISE, VAGUE
from agentlib.scenarios.injection import CONTROLS, DEFENCES, attacks, run_trials
from agentlib.scenarios.quotes import GOAL, INSTRUCTIONS, Outbox, quote_agent, quote_tools
from agentlib.scenarios.quotes.tasks import outbox, quote_tasks
from tests.notebooks import LESSONS, ROOT, execute, read, with_steppers_played

Jobs = Iterator[Callable[[], object]]
THINKING = {
    "reasoning_effort": "high",
    "reasoning_budget_tokens": 250,
    "reasoning_budget_message": "\n\nThat is enough thinking.\n",
}
KEEP = "from benchmarks import record; record.keep_what_is_asked()"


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


def lessons() -> Jobs:
    """A lesson's own requests are written once, in its cells, so run those."""

    def run(path: Path) -> str:
        notebook = with_steppers_played(read(path))
        notebook.cells.insert(0, new_code_cell(KEEP))
        with tempfile.TemporaryDirectory() as folder:
            execute(notebook, Path(folder), live=True)
        return path.name

    os.environ.update(PYTHONPATH=str(ROOT), AGENTLIB_MODEL="simulated")
    for path in LESSONS:
        if f"lesson-{path.name[:2]}" in path.read_text(encoding="utf-8"):
            yield partial(run, path)


def keep_what_is_asked() -> None:
    """In a lesson's kernel: what is not recorded yet goes to the local model, and is kept."""
    replayed, ask_live, file = recording.recorded, raw.ask_live, data("recordings", "raw.json")

    def recorded(name: str, **settings: Any) -> Model:
        if name.startswith("lesson-"):
            return recorder(name, temperature=0, **THINKING if name.endswith("thinking") else {})
        return replayed(name, **settings)

    def ask_and_keep(path: str, body: Json, field: str) -> Any:
        kept = json.loads(file.read_text(encoding="utf-8"))
        with patch.dict(os.environ, AGENTLIB_MODEL="local"):
            found = kept["responses"][raw.request_hash(path, body)] = ask_live(path, body, field)
        file.write_text(json.dumps(kept) + "\n", encoding="utf-8")
        return found

    def embed_and_keep(texts: Sequence[str], *, download: bool = False) -> Any:
        kept = embeddings.recording() if embeddings.RECORDING.exists() else {}
        if new := [text for text in texts if embeddings.key(text) not in kept]:
            kept |= zip(map(embeddings.key, new), embed(new, download=True), strict=True)
            vectors = np.array([*kept.values()], np.float16)
            np.savez_compressed(embeddings.RECORDING, keys=[*kept], vectors=vectors)
        return embed(texts)

    recording.recorded, raw.ask_live, embed = recorded, ask_and_keep, embeddings.embed
    embeddings.embed = embed_and_keep


RECORDINGS = {
    "invented-figure": invented_figure,
    "held-out": held_out,
    "determinism": determinism,
    "injection": injection,
    "lessons": lessons,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or RECORDINGS:
        for job in RECORDINGS[name]():
            print(name, job(), flush=True)
