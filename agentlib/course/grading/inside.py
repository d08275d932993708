"""The part of grading that runs in the learner's kernel, before their cells and after them."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from agentlib.course import Lesson, exercise
from agentlib.course.grading.reading import defines
from agentlib.course.progress import content

MOST_MEMORY = 4 * 2**30


def prepare(shell: Any, lesson: int, verdict: str) -> None:
    """Take hold of the course's checks while they are still the course's."""
    global report
    modules = {module: dict(vars(module)) for module in (exercise, content(lesson))}
    exercises = tuple(content(lesson).EXERCISES)
    cells: list[tuple[str, object]] = []  # each one's code, and why it could not start
    shell.events.register(
        "post_run_cell", lambda ran: cells.append((ran.info.raw_cell, ran.error_before_exec))
    )

    def report(index: int) -> None:
        for module, names in modules.items():
            vars(module).update(names)
        name = exercises[index].name
        result = exercise.Result("not yet right", f"`{name}` is not defined after Run All.")
        errors = [error for code, error in cells if defines(code, name)]
        if errors and isinstance(error := errors[-1], SyntaxError):
            said = f"Its cell has a {type(error).__name__} on line {error.lineno}: {error.msg}."
            result = exercise.Result("not yet right", said)
        elif name in shell.user_ns:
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
