"""How long a learner waits: each lesson's Run All, every control and command, and a click.

python -m benchmarks.course [lessons] [controls] [commands] [clicks]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from tests.lab import running_lab
from tests.notebooks import LESSONS, OFFLINE_SETTINGS, copy_course, execute, read

LONG_RUN = """
from agentlib import Limits
from agentlib.scenarios.quotes import GOAL, Outbox, quote_agent, simulated_model
from agentlib.views import Stepper

limits = Limits(steps={steps} + 20, tokens=10**12, usd=10**6)
agent = quote_agent(None, Outbox("outbox"), simulated_model(reread=1), limits=limits)
run = agent.start(GOAL)
for event in agent.events(run):
    if run.steps == {steps}:
        break
stepper = Stepper(agent, run)
stepper.position = len(run.events)
stepper.draw()
stepper
"""
# The last cell of a lesson: use every control twice, except the one that downloads a model.
USE_CONTROLS = """
import gc, json, time, ipywidgets as w
_times = []
for _c in [c for c in gc.get_objects() if issubclass(type(c), w.Widget)] * 2:
    _name, _start = getattr(_c, "description", ""), time.perf_counter()
    if getattr(_c, "disabled", True) or _name.startswith("Download"):
        continue
    if isinstance(_c, w.Button):
        _c.click()
    elif isinstance(_c, w.Checkbox | w.ToggleButton):
        _c.value = not _c.value
    elif isinstance(getattr(_c, "index", None), int):
        _c.index = (_c.index + 1) % len(_c.options)
    else:
        continue
    _times.append((time.perf_counter() - _start, _name or type(_c).__name__))
open("controls.json", "w").write(json.dumps(_times))
"""
COMMANDS = (
    "--help",
    "start mine --no-launch",
    "quotes ../data/messy_quotes",
    "demo --yes",
    "doctor",
    "eval",
    "grade 00_start_here.ipynb",
    "site ../site",
)
# From the click until the step list has changed and the next frame is about to be painted.
CLICK = """async (box, label) => {
    const button = [...box.querySelectorAll("button")].find(b => b.textContent.trim() === label);
    const panels = [...box.querySelectorAll(".widget-html")];
    const list = panels.find(panel => panel.textContent.trim().startsWith("The run"));
    const changed = new Promise(done =>
        new MutationObserver(done).observe(list, {childList: true, subtree: true}));
    const started = performance.now();
    button.click();
    await changed;
    await new Promise(requestAnimationFrame);
    return performance.now() - started;
}"""


def lessons() -> None:
    print("| lesson | Run All with the kernel's start, s |\n|---|---|")
    total = 0.0
    for path in LESSONS:
        with tempfile.TemporaryDirectory() as scratch:
            folder, started = copy_course(Path(scratch)), time.perf_counter()
            execute(read(path), folder)
            total += (seconds := time.perf_counter() - started)
        print(f"| {path.stem} | {seconds:.1f} |")
    print(f"| all | {total:.1f} |\n")


def controls() -> None:
    print("| lesson | uses | median, ms | slowest, ms | which |\n|---|---|---|---|---|")
    for path in LESSONS:
        with tempfile.TemporaryDirectory() as scratch:
            notebook = read(path)
            notebook.cells.append(nbformat.v4.new_code_cell(USE_CONTROLS))
            execute(notebook, folder := copy_course(Path(scratch)))
            times = json.loads((folder / "controls.json").read_bytes())
        if times:
            middle, (most, which) = statistics.median(each for each, _ in times), max(times)
            print(
                f"| {path.stem} | {len(times)} | {middle * 1e3:.0f} | {most * 1e3:.0f} | {which} |"
            )


def commands() -> None:
    def seconds(*arguments: str) -> float:
        started, settings = time.perf_counter(), os.environ | OFFLINE_SETTINGS
        command = [sys.executable, *arguments]
        subprocess.run(command, cwd=folder, env=settings, capture_output=True, check=True)
        return time.perf_counter() - started

    print("| command | s | times the import |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = copy_course(Path(scratch))
        base = min(seconds("-c", "import agentlib") for _ in range(3))
        for command in COMMANDS:
            taken = seconds("-m", "agentlib.cli", *command.split())
            print(f"| {command} | {taken:.2f} | {taken / base:.1f} |")


def clicks() -> None:
    print("| run so far | button | median of 20, ms | slowest, ms |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home, running_lab(Path(home)) as lab:
        for steps in (3, 300):
            with lab.cells(LONG_RUN.format(steps=steps)) as page:
                stepper = page.locator(".agentlib-stepper")
                page.wait_for_timeout(2000)
                for label in ("Next step", "Back"):
                    times = []
                    for _ in range(20):
                        page.wait_for_timeout(200)
                        times.append(stepper.evaluate(CLICK, label))
                    middle = statistics.median(times)
                    print(f"| {steps} steps | {label} | {middle:.0f} | {max(times):.0f} |")


if __name__ == "__main__":
    for part in (lessons, controls, commands, clicks):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
