"""How long a learner waits: each lesson's Run All, and a click in the stepper.

python -m benchmarks.course [lessons] [clicks]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.lab import running_lab
from tests.notebooks import LESSONS, copy_course, execute, read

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
    for part in (lessons, clicks):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
