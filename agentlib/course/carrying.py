"""Take the learner's loop from one lesson to the next. It is kept beside their progress."""

from pathlib import Path
from typing import NamedTuple

from agentlib.course import cells
from agentlib.course.loop_cases import LESSONS, NAME, outcome, scores
from agentlib.course.progress import marker
from agentlib.own_loop import Loop
from agentlib.runtime.errors import explain
from agentlib.runtime.paths import SHIPPED
from agentlib.runtime.storage import write_atomically


class Version(NamedTuple):
    """The loop as one lesson left it."""

    lesson: int
    code: str
    is_theirs: bool

    def load(self) -> Loop:
        loop: Loop = cells.run(self.code, {"__name__": "__main__"})[NAME]
        return loop

    def __str__(self) -> str:
        whose = "your own loop" if self.is_theirs else "the course's loop"
        return f"{whose}, as lesson {self.lesson:02} left it"


def kept_file(lesson: int) -> Path:
    return marker(lesson, f"{NAME}.py")


def the_courses(lesson: int) -> Version:
    [file] = (SHIPPED / "notebooks" / "solutions").glob(f"{lesson:02}_*/{NAME}.py")
    return Version(lesson, file.read_text(encoding="utf-8"), is_theirs=False)


def after(lesson: int) -> Version:
    """The learner's if it passed that lesson's check, or else the course's."""
    lesson = min(lesson, LESSONS[-1])
    if kept_file(lesson).is_file():
        return Version(lesson, kept_file(lesson).read_text(encoding="utf-8"), is_theirs=True)
    return the_courses(lesson)


def in_the_notebook() -> str:
    return cells.gather(NAME, cells.history(), without="lesson")


def is_unchanged(lesson: int) -> bool:
    starts = [after(lesson - 1), the_courses(lesson - 1)] if lesson > LESSONS[0] else []
    return any(cells.same_code(in_the_notebook(), start.code) for start in starts)


def keep(lesson: int) -> str:
    """Store the notebook's loop if it still passes without the notebook. Say what came of that."""
    version = Version(lesson, in_the_notebook(), is_theirs=True)
    try:
        if (result := outcome(scores(version.load(), lesson))).state == "passed":
            write_atomically(kept_file(lesson), version.code.encode())
            return "It is saved with the functions that it uses, and later lessons start from it."
        why = result.actual or result.mistake
    except Exception as error:
        why = explain(error)
    return (
        f"It could not be saved for later lessons, because on its own it meets this: {why} "
        f"Define `{NAME}` and all that it uses with a plain `def`, `class`, `import` or `=`."
    )
