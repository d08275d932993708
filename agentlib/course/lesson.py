"""What a notebook uses: `lesson.check`, `lesson.solution`, `lesson.quiz` and `lesson.scratch`."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from agentlib.course.exercise import Exercise, mark
from agentlib.course.progress import content, notebooks, record_pass
from agentlib.course.quiz import quiz
from agentlib.views import html
from agentlib.views.html import Html, bold, card, code, fold, grid, ticks

COLOURS = {"passed": html.GREEN, "not tried yet": html.GREY, "not yet right": html.RED}


class Lesson:
    def __init__(self, number: int) -> None:
        self.number = number
        self.exercises: Sequence[Exercise] = content(number).EXERCISES

    def check(self, number: int, answer: object) -> Html:
        """Try your answer to an exercise. It never raises, so Run All always gets to the end."""
        exercise = self._exercise(number)
        result = mark(exercise, answer)
        title, parts = f"Exercise {number}: {result.state}.", []
        if result.case:
            parts.append(html.tag("div", "Tried: ", ticks(result.case)))
        if result.expected or result.actual:
            sides = [code(result.expected, 800), code(result.actual, 800)]
            parts.append(grid([sides], ["expected", "yours"]))
        if result.state == "passed":
            record_pass(self.number, exercise.name)
        else:
            parts += [html.tag("div", ticks(result.mistake)), hints(number, exercise.hints)]
        shown = card(COLOURS[result.state], bold(title), *parts)
        return Html(shown, f"{title} {result.mistake}".strip())

    def solution(self, number: int) -> Html:
        python = self.solution_file(number).read_text(encoding="utf-8")
        return html.listing(python, f"One solution to exercise {number}")

    def solution_file(self, number: int) -> Path:
        notebook = notebooks()[self.number]
        return notebook.parent / "solutions" / notebook.stem / f"{self._exercise(number).name}.py"

    def quiz(self) -> Html:
        return quiz(content(self.number).QUIZ)

    def scratch(self, name: str, copy_of: Path | None = None) -> Path:
        """A folder under scratch/, emptied each time, so that a cell can be run again."""
        if not re.fullmatch(r"[\w-]+", name):
            raise ValueError(f"A scratch folder's name is one plain word, not {name!r}.")
        folder = Path("scratch", f"{self.number:02}", name)
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        if copy_of:
            shutil.copytree(copy_of, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
            folder.chmod(0o755)  # the course's own copy may be read-only
        return folder

    def _exercise(self, number: int) -> Exercise:
        if number not in range(1, len(self.exercises) + 1):
            raise ValueError(f"This lesson has exercises 1 to {len(self.exercises)}.")
        return self.exercises[number - 1]


def hints(number: int, texts: Sequence[str]) -> Markup:
    """Each hint holds the next, so they open one at a time."""
    inner = html.note(ticks(f"Still stuck? Run `lesson.solution({number})` in a new cell."))
    for place, text in reversed(list(enumerate(texts, 1))):
        inner = fold(f"Hint {place} of {len(texts)}", ticks(text), inner)
    return inner
