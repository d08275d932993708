"""What a notebook uses: checks, hints, the quiz, scratch folders, and the learner's own loop."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from IPython.display import display
from markupsafe import Markup

from agentlib.course import carrying, cells, loop_cases
from agentlib.course.exercise import Exercise, Result, mark
from agentlib.course.progress import content, notebooks, record_pass, words
from agentlib.course.quiz import Question, quiz
from agentlib.course.script import write_unless_edited
from agentlib.course.upgraded import news
from agentlib.own_loop import Loop
from agentlib.runtime.paths import SHIPPED
from agentlib.views import html
from agentlib.views.html import Html, bold, card, code, fold, grid, note, ticks

COLOURS = {"passed": html.GREEN, "not tried yet": html.GREY, "not yet right": html.RED}


class Lesson:
    def __init__(self, number: int) -> None:
        self.number = number
        self.exercises: Sequence[Exercise] = content(number).EXERCISES
        self._words = words(number)
        self.questions = [Question(**each) for each in self._words["quiz"]]
        if said := news():
            print(said)

    def check(self, number: int, answer: Any) -> Html:
        """Try your answer to an exercise. It never raises, so Run All always gets to the end."""
        name = getattr(answer, "__name__", None) or getattr(answer, "name", None)
        if name in self._words["retired"]:
            said = f"`{name}` is from an earlier release, and is no longer in this lesson."
            return Html(note(ticks(said)), said)
        names = [each.name for each in self.exercises]  # an older notebook may number them anew
        number = names.index(name) + 1 if name in names else number
        if (exercise := self._exercise(number)).name == loop_cases.NAME:
            return self._check_loop(number, answer)
        return self._report(number, mark(exercise, answer))

    def hints(self, name: str) -> list[str]:
        return list(self._words["hints"][name])

    def solution(self, number: int) -> Html:
        python = self.solution_file(number).read_text(encoding="utf-8")
        return html.listing(python, f"One solution to exercise {number}")

    def solution_file(self, number: int) -> Path:
        notebook = notebooks()[self.number]
        return notebook.parent / "solutions" / notebook.stem / f"{self._exercise(number).name}.py"

    def quiz(self) -> Html:
        return quiz(self.questions)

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

    def starter(self, name: str) -> None:
        """Turn this cell into a project to start from."""
        starters = {file.stem: file for file in (SHIPPED / "data" / "starters").glob("*.py")}
        if name not in starters:
            raise ValueError(f"The starters are {', '.join(sorted(starters))}, not {name!r}.")
        python = starters[name].read_text(encoding="utf-8")
        cells.rewrite(f"{python}\nlesson.check(3, project)", replace=is_alone("lesson.starter"))

    # The loop that grows from lesson 03 to lesson 09

    def carry_over(self) -> Html:
        """Put your own loop in this cell, unless you have changed the cell."""
        return said_in_a_note(carrying.carry_over(self.number))

    def edit_loop(self) -> Html:
        """Turn this cell into a copy of your loop, with the check under it."""
        start = carrying.in_the_notebook(self.number, as_it_opened=True)
        python = f"{start}\n\nlesson.check(1, {loop_cases.NAME})"
        cells.rewrite(python, replace=is_alone("lesson.edit_loop"))
        found = loop_cases.scores(carrying.after(self.number - 1).load(), self.number)
        return self._report(1, Result("not tried yet"), loop_cases.scoreboard(found).markup)

    def working_loop(self) -> Loop:
        """Your loop if it has passed, or else the course's, so that you can always read on."""
        version = carrying.after(self.number)
        display(said_in_a_note(f"Using {version}."))  # type: ignore[no-untyped-call]
        return version.load()

    def cases(self, loop: Loop) -> Html:
        """Which of all the cases so far this loop passes."""
        return loop_cases.scoreboard(loop_cases.scores(loop, self.number))

    def loop_beside(self, other: Loop) -> Html:
        """Your loop's main function, and another's."""
        version = carrying.after(self.number)
        own = dict(cells.definitions(0, version.code))[loop_cases.NAME].text
        sides = html.listing(own, f"This is {version}."), html.source(other)
        columns = (html.tag("div", side.markup, style="flex:1 1 480px") for side in sides)
        both = html.tag("div", *columns, style="display:flex;flex-wrap:wrap;gap:10px")
        return Html(both, "Two loops")

    def save_loop(self, path: str | Path) -> str:
        return write_unless_edited(Path(path), carrying.after(self.number).code, self.number)

    def _check_loop(self, number: int, loop: Loop) -> Html:
        found = loop_cases.scores(loop, self.number)
        result, board = loop_cases.outcome(found), loop_cases.scoreboard(found).markup
        if result.state == "passed":
            said = note("It is saved with all that it uses, and later lessons start from it.")
            if why := carrying.keep(self.number):
                said = card(html.ORANGE, bold("But it was not saved."), ticks(why))
            return self._report(number, result, said, board)
        has_cells = bool(cells.namespace())
        if carrying.is_unchanged(self.number) if has_cells else loop_cases.does_nothing_new(found):
            result = Result("not tried yet")
        return self._report(number, result, board)

    def _report(self, number: int, result: Result, *more: Markup) -> Html:
        name, title, parts = self._exercise(number).name, f"Exercise {number}: {result.state}.", []
        if result.case:
            parts.append(html.tag("div", "Tried: ", ticks(result.case)))
        if result.expected or result.actual:
            sides = [code(result.expected, 800), code(result.actual, 800)]
            parts.append(grid([sides], ["expected", "yours"]))
        parts += [html.tag("div", bold(ticks(result.mistake))), *more]
        if result.state == "passed":
            record_pass(self.number, name)
        else:
            parts.append(nested_hints(number, self.hints(name)))
        shown = card(COLOURS[result.state], bold(title), *parts)
        return Html(shown, f"{title} {result.mistake}".strip())

    def _exercise(self, number: int) -> Exercise:
        if number not in range(1, len(self.exercises) + 1):
            raise ValueError(f"This lesson has exercises 1 to {len(self.exercises)}.")
        return self.exercises[number - 1]


def is_alone(call: str) -> bool:
    """If the running cell holds anything else, replacing it could lose the learner's work."""
    return bool(re.fullmatch(rf"{re.escape(call)}\([^()\n]*\)", cells.history()[-1].strip()))


def said_in_a_note(text: str) -> Html:
    return Html(note(text), text)


def nested_hints(number: int, texts: Sequence[str]) -> Markup:
    """Each hint holds the next, so they open one at a time."""
    inner = note(ticks(f"Still stuck? Run `lesson.solution({number})` in a new cell."))
    for place, text in reversed(list(enumerate(texts, 1))):
        inner = fold(f"Hint {place} of {len(texts)}", ticks(text), inner)
    return inner
