"""How long `agentlib grade` takes on a class's solved notebooks, and whether all of them pass.

python -m benchmarks.grading [NOTEBOOKS [LESSON ...]]      30 by default, of every lesson in turn
"""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.handins import hand_in, worked
from tests.notebooks import LESSONS


def main(size: int, lessons: list[int]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch, "class"), Path(scratch, "grades.csv")
        for number in range(size):
            notebook = worked(lessons[number % len(lessons)])
            hand_in(folder / f"learner {number:03}" / "work.ipynb", notebook)
        program = "import sys, agentlib.cli; sys.exit(agentlib.cli.main())"
        command = [sys.executable, "-c", program, "grade", str(folder), "--out", str(out)]
        started = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
        rows = list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    faults = [row for row in rows if row["notes"] or row["passed"] != row["out of"]]
    used = psutil.Process().cpu_times()
    print(f"{size} notebooks of lessons {lessons}: {seconds:.0f} s", end=", ")
    print(f"{used.children_user + used.children_system:.0f} s of processor time")
    for row in faults:
        print(row["lesson"], row["notes"])
    sys.exit(bool(faults))


if __name__ == "__main__":
    numbers = [int(argument) for argument in sys.argv[1:]] or [30]
    main(numbers[0], numbers[1:] or [int(path.name[:2]) for path in LESSONS])
