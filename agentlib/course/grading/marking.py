"""Run All on a hand-in, then apply the course's checks to what its exercises' names hold."""

import asyncio
import json
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agentlib.course.exercise import PATIENCE, Result
from agentlib.course.grading import inside
from agentlib.course.grading.handins import HandIn
from agentlib.course.grading.kernel import GRACE, Kernel, fresh_kernel
from agentlib.course.grading.reading import Notebook, defines, exercise_names

CELL_SECONDS = 20
NOTEBOOK_IN_CELLS = 6  # a whole notebook may take this many times a cell's limit
INSIDE = f"__import__('sys').modules[{inside.__name__!r}]"


@dataclass
class Grade:
    handin: HandIn
    results: dict[str, Result] = field(default_factory=dict)  # by exercise
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> int:
        return sum(result.state == "passed" for result in self.results.values())

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


class Marking:
    """A cell or an answer that takes the kernel down is set aside, and a new kernel starts over."""

    def __init__(self, grade: Grade, notebook: Notebook, seconds: float) -> None:
        self.grade, self.notebook, self.seconds = grade, notebook, seconds
        self.names = exercise_names(notebook.lesson)
        self.allowed = dict.fromkeys(notebook.code, seconds)  # the cells to run, and for how long
        self.deadline = time.monotonic() + NOTEBOOK_IN_CELLS * seconds
        self.exercise_cells = {
            max((place for place, code in notebook.code.items() if defines(code, name)), default=0)
            for name in self.names
        }

    async def finish(self, fonts: Path) -> None:
        while len(self.grade.results) < len(self.names):
            async with fresh_kernel(fonts) as kernel:
                verdict = kernel.home / "verdict.json"
                arguments = f"get_ipython(), {self.notebook.lesson}, {str(verdict)!r}"
                ready = f"import {inside.__name__}; {INSIDE}.prepare({arguments}); del agentlib"
                if await kernel.run(ready, 120) != "ran":
                    raise RuntimeError("The kernel could not load the course's checks.")
                if await self.run_all(kernel):
                    await self.check(kernel, verdict)

    async def run_all(self, kernel: Kernel) -> bool:
        """Whether the kernel is still of use."""
        for place, seconds in list(self.allowed.items()):
            if time.monotonic() > self.deadline and place not in self.exercise_cells:
                self.grade.note("It ran out of time; after that, only the exercises' cells ran.")
                continue
            ending = await kernel.run(self.notebook.code[place], seconds)
            if ending == "was interrupted":
                self.grade.note(f"Cell {place} was interrupted after {self.seconds:g} s.")
                self.allowed[place] = min(seconds, GRACE)
            elif ending != "ran":
                self.grade.note(f"Cell {place} {ending}, and was left out.")
                del self.allowed[place]
                return False
        return True

    async def check(self, kernel: Kernel, verdict: Path) -> None:
        for index, name in enumerate(self.names):
            if name in self.grade.results:
                continue
            verdict.unlink(missing_ok=True)
            ending = await kernel.run(f"{INSIDE}.report({index})", PATIENCE + GRACE)
            try:
                result = Result(**json.loads(verdict.read_bytes()))
            except (OSError, ValueError, TypeError):
                what = "broke off the check" if ending == "ran" else ending
                self.grade.results[name] = Result("not yet right", f"The answer {what}.")
                return
            self.grade.results[name] = result
            if ending != "ran":
                return


async def grade_class(
    handins: Sequence[HandIn], seconds: float, jobs: int, on_graded: Callable[[], object]
) -> list[Grade]:
    turns = asyncio.Semaphore(jobs)

    async def grade_one(handin: HandIn, fonts: Path) -> Grade:
        grade = Grade(handin, notes=[handin.problem] * bool(handin.problem))
        if notebook := handin.notebook:
            if notebook.damaged:
                grade.note("The file is damaged; the cells that could be read were graded.")
            async with turns:
                try:
                    await Marking(grade, notebook, seconds).finish(fonts)
                except Exception as error:  # one hand-in must not cost the class its grades
                    grade.results.clear()
                    grade.note(f"It was not graded; try it again. {error}")
        on_graded()
        return grade

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as fonts:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(grade_one(each, Path(fonts))) for each in handins]
    return [task.result() for task in tasks]
