"""Which exercises have been passed: one empty file for each, beside the notebooks."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from agentlib.course.exercise import Exercise
from agentlib.runtime.paths import SHIPPED
from agentlib.views.html import Html, grid, join, note

FORMAT = "v1"


def notebooks() -> dict[int, Path]:
    """The lessons, by number. Each has a folder of solutions, which a learner's copy has not."""
    folder = SHIPPED / "notebooks"
    names = sorted(each.name for each in (folder / "solutions").glob("[0-9][0-9]_*"))
    return {int(name[:2]): folder / f"{name}.ipynb" for name in names}


def content(number: int) -> ModuleType:
    return import_module(f"agentlib.course.lessons.lesson_{number:02}")


def words(number: int) -> dict[str, Any]:
    """The lesson's hints and quiz, and the exercises and titles that it no longer has."""
    file = SHIPPED / "data" / "lessons" / f"{number:02}.toml"
    return {"retired": [], "earlier_titles": []} | tomllib.loads(file.read_text(encoding="utf-8"))


def marker(number: int, name: str) -> Path:
    return Path(".progress", FORMAT, f"{number:02}-{name}")


def record_pass(number: int, name: str) -> None:
    with suppress(OSError):  # a read-only folder must not turn a pass into an error
        marker(number, name).parent.mkdir(parents=True, exist_ok=True)
        marker(number, name).touch()


def progress() -> Html:
    """Show the exercises passed so far, in every lesson."""
    rows, passed, total = [], 0, 0
    for number, notebook in notebooks().items():
        exercises: Sequence[Exercise] = content(number).EXERCISES
        left = [each.name for each in exercises if not marker(number, each.name).exists()]
        done = len(exercises) - len(left)
        rows.append([notebook.stem, f"{done} of {len(exercises)}", ", ".join(left) or "nothing"])
        passed, total = passed + done, total + len(exercises)
    summary = f"You have passed {passed} of {total} exercises."
    return Html(join([note(summary), grid(rows, ["lesson", "passed", "still to do"])]), summary)
