"""Notebooks as learners hand them in."""

import nbformat

from agentlib.course import Lesson
from tests.notebooks import LESSONS, read


def worked(number=0, *, answers=None, before=None):
    """The lesson with every exercise solved. `answers` puts other code in an exercise's cell (None
    leaves the stub), and `before` adds a cell ahead of it; both go by the exercise's number."""
    notebook = read(next(path for path in LESSONS if int(path.name[:2]) == number))
    lesson = Lesson(number)
    for place, exercise in enumerate(lesson.exercises, 1):
        check = f"lesson.check({place}, {exercise.name})"
        endings = (check, "lesson.edit_loop()") if place == 1 else check
        index = next(n for n, cell in enumerate(notebook.cells) if cell.source.endswith(endings))
        solution = lesson.solution_file(place).read_text(encoding="utf-8")
        if (answer := (answers or {}).get(place, solution)) is not None:
            notebook.cells[index].source = f"{answer}\n\n{check}"
        if place in (before or {}):
            notebook.cells.insert(index, nbformat.v4.new_code_cell(before[place]))
    return notebook


def hand_in(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path
