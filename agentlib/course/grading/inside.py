"""The part of grading that runs in the learner's kernel, before their cells and after them."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from agentlib.course import Lesson, exercise
from agentlib.course.progress import content

MOST_MEMORY = 4 * 2**30


def prepare(shell: Any, lesson: int, verdict: str) -> None:
    """Take hold of the course's checks while they are still the course's."""
    global report
    modules = {module: dict(vars(module)) for module in (exercise, content(lesson))}
    exercises = tuple(content(lesson).EXERCISES)

    def report(index: int) -> None:
        for module, names in modules.items():
            vars(module).update(names)
        name = exercises[index].name
        result = exercise.Result("not yet right", f"`{name}` is not defined after Run All.")
        if name in shell.user_ns:
            result = exercise.mark(exercises[index], shell.user_ns[name])
        Path(verdict).write_bytes(to_json(vars(result)))

    setattr(Lesson, "check", lambda *_, **__: None)  # noqa: B010  the notebook's own count for nothing
    shell.ask_exit = lambda: None  # or `exit()` would end the kernel during some later cell
    shell.ast_node_interactivity = "none"  # nobody will look, so draw nothing
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8", errors="replace")  # noqa: SIM115
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))


report: Callable[[int], None]
