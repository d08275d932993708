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

CARRY_OVER = "lesson.carry_over()"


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


def in_the_notebook(lesson: int, *, as_it_opened: bool = False) -> str:
    """The course's last loop stands behind it, since a lesson's cells may use its parts."""
    history = cells.history()
    openings = [place for place, cell in enumerate(history) if CARRY_OVER in cell]
    if as_it_opened and openings:
        history = history[: openings[-1] + 1]
    behind = [the_courses(lesson - 1).code] if lesson > LESSONS[0] else []
    return cells.gather(NAME, behind + history, without="lesson")


def carry_over(lesson: int) -> str:
    """Open a lesson with the learner's loop, if the running cell still holds the course's."""
    version, courses = after(lesson - 1), the_courses(lesson - 1)
    if version.is_theirs and cells.history()[-1].strip() == f"{courses.code}\n\n{CARRY_OVER}":
        cells.run(version.code, cells.namespace())
        cells.become(f"{version.code}\n\n{CARRY_OVER}")
    names, code = cells.namespace(), in_the_notebook(lesson)
    names |= cells.run(courses.code, {}) | names
    # It gets names of its own, or a later cell could replace one of the learner's helpers.
    names[NAME] = Version(lesson, code, is_theirs=True).load()
    is_known = cells.same_code(code, version.code)
    return f"This is {version if is_known else 'the loop as it stands in this cell'}."


def is_unchanged(lesson: int) -> bool:
    starts = [after(lesson - 1), the_courses(lesson - 1)] if lesson > LESSONS[0] else []
    return any(cells.same_code(in_the_notebook(lesson), start.code) for start in starts)


def keep(lesson: int) -> str | None:
    """Store the notebook's loop if it still passes without the notebook. If not, say why."""
    version = Version(lesson, in_the_notebook(lesson), is_theirs=True)
    try:
        if (result := outcome(scores(version.load(), lesson))).state == "passed":
            write_atomically(kept_file(lesson), version.code.encode())
            return None
        why = f"it fails this case: {result.case}"
    except Exception as error:
        why = f"it meets this error: {explain(error)}"
    return (
        f"Without the rest of this notebook {why} Make all that `{NAME}` uses with a plain `def`, "
        "`class`, `import` or `=`, outside any `if` or `for`, so that later lessons can have it."
    )
