"""How long learners wait when all ask the class's one model at the same moment.

python -m benchmarks.class_model [LEARNERS]      30 by default; needs `python start.py local`
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from agentlib import Limits, Options
from agentlib.messages import user
from agentlib.models.local import LocalModel
from agentlib.models.local.sharing import CLASS_MODEL, NOTICE
from agentlib.scenarios.quotes import Outbox, build_quote_agent

PATIENCE = 7200


def question(learner: int, folder: Path) -> None:
    asked = user(f"In one sentence, what is special about the number {learner + 2}?")
    assert LocalModel().reply([asked], (), Options(60, seconds=PATIENCE)).text


def quote_run(learner: int, folder: Path) -> None:
    outbox, limits = Outbox(folder / str(learner)), Limits(seconds=PATIENCE)
    agent = build_quote_agent(LocalModel(), None, outbox, limits=limits, approve=lambda call: True)
    goal = f"Find the cheapest quote and email a summary to buyer{learner}@example.com."
    run = agent.run(goal)
    assert run.status == "done", run.reason


def main(size: int, folder: Path) -> None:
    def wait(learner: int) -> float:
        started = time.monotonic()
        work(learner, folder)
        return time.monotonic() - started

    print("| each asks for | alone, s | median, s | longest, s | within the default time limit |")
    for work in (question, quote_run):
        alone = wait(size)
        with ThreadPoolExecutor(size) as pool:
            waits = list(pool.map(wait, range(size)))
        in_time = sum(each < Limits.seconds for each in waits)
        figures = (f"{each:.0f}" for each in (alone, statistics.median(waits), max(waits)))
        print("", work.__name__, *figures, f"{in_time} of {size}", "", sep=" | ", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        share = [sys.executable, "-m", "agentlib.cli", "local", "--share", scratch]
        with subprocess.Popen(share) as teacher:
            try:
                while not (notice := Path(scratch, NOTICE)).exists() or not notice.read_bytes():
                    assert teacher.poll() is None
                    time.sleep(0.2)
                os.environ[CLASS_MODEL] = scratch
                main(int(sys.argv[1]) if sys.argv[1:] else 30, Path(scratch))
            finally:
                teacher.terminate()
