"""The loop that the learner grows from lesson 03 to lesson 09."""

import ast
import re

import nbformat
import pytest

from agentlib.course import Lesson, carrying, cells
from agentlib.course.exercise import mark
from agentlib.course.loop_cases import LESSONS, scores
from agentlib.loop import loop
from tests import notebooks
from tests.notebooks import copy_course, execute, read, words


def lesson_file(number):
    return next(path for path in notebooks.LESSONS if int(path.name[:2]) == number)


def cell_with(notebook, text):
    [cell] = [c for c in notebook.cells if c.cell_type == "code" and text in c.source]
    return cell


@pytest.mark.parametrize("number", LESSONS[1:])
def test_a_lesson_opens_with_the_last_solution_which_fails_exactly_the_new_cases(number):
    source = cell_with(read(lesson_file(number)), "lesson.carry_over()").source
    start = carrying.the_courses(number - 1)
    assert source == f"{start.code}\n\nlesson.carry_over()"
    found = scores(start.load(), number)
    assert [s.title for s in found if not s.passed] == [
        s.title for s in found if s.lesson == number
    ]
    assert mark(Lesson(number).exercises[0], start.load()).state == "not tried yet"


@pytest.mark.parametrize("number", LESSONS[1:])
def test_no_later_cell_replaces_a_part_of_the_loop(number):
    def bound(source):
        return {name: (d.module, d.text) for name, d in cells.definitions(0, source)}

    notebook = read(lesson_file(number))
    opening = cell_with(notebook, "lesson.carry_over()")
    parts = bound(opening.source)
    for cell in notebook.cells[notebook.cells.index(opening) + 1 :]:
        if cell.cell_type == "code":
            assert all(parts.get(name, new) == new for name, new in bound(cell.source).items())


def test_the_finished_loop_and_the_packages_pass_the_same_cases():
    finished = carrying.the_courses(9)
    for each in (finished.load(), loop):
        assert [score for score in scores(each, 9) if not score.passed] == []
    assert len([line for line in finished.code.splitlines() if line]) < 100


def test_gathering_takes_what_a_name_uses_and_nothing_else():
    history = [
        "import os.path, re\nfrom json import dumps as write, loads\nrun = print('side effect')",
        "def helper(): return 1",
        "def broken(:",
        "from dataclasses import dataclass\n# Why.\n@dataclass\nclass Tally:\n    n: int = 0",
        "A, B = 2, 3\nWORD = re.compile('x')\ndef helper(): return Tally(A).n",
        "def f(run):\n    return [helper() for _ in run], write(WORD.pattern), os.path.sep != ''",
    ]
    code = cells.gather("f", history)
    assert cells.run(code, {"__name__": "__main__"})["f"]("ab") == ([2, 2], '"x"', True)
    assert "# Why." in code and not re.search("side effect|loads|return 1", code)
    assert cells.gather("f", [code]) == code


def test_gathering_keeps_what_a_cell_does_to_its_own_values():
    cell = (
        "T = {}\nT['a'] = 1\ndef two(): return 2\nT.update(b=two())\nT |= {'c': 3}\nf = lambda: T"
    )
    code = cells.gather("f", [cell, "T.clear()"])
    assert cells.run(code, {})["f"]() == {"a": 1, "b": 2, "c": 3}


def test_the_learners_own_code_goes_from_lesson_to_lesson(tmp_path):
    """Each answer is the course's with a mark of the learner's own, which must then come back.

    The learner has also renamed `act`, and calls a helper `ask`, as lessons 06 and 08 do.
    """
    folder = copy_course(tmp_path)
    for number in LESSONS:
        notebook = read(lesson_file(number))
        answer = carrying.the_courses(number).code.replace(
            "def decide(agent, run):\n", f"def decide(agent, run):\n    ask({number})\n"
        )
        answer = re.sub(r"\bact\(", "do(", answer)
        exercise = cell_with(notebook, "edit_loop()" if number > 3 else "check(1, my_loop)")
        exercise.source = f"def ask(n):\n    return n\n{answer}\nlesson.check(1, my_loop)"
        place = notebook.cells.index(exercise)
        opened = f"print(carrying.in_the_notebook({number}, as_it_opened=True))"
        probe = nbformat.v4.new_code_cell(f"from agentlib.course import carrying\n{opened}")
        notebook.cells.insert(place, probe)
        execute(notebook, folder)
        assert words(exercise)[-1]["text/plain"] == "Exercise 1: passed."
        assert (f"ask({number - 1})" in words(probe)[0]) == (number > 3)
        assert "your own loop" in str(words(cell_with(notebook, "lesson.working_loop()")))
    saved = (folder / "scratch" / "my_loop.py").read_text(encoding="utf-8")
    assert "ask(9)" in saved and "lesson" not in {
        node.id for node in ast.walk(ast.parse(saved)) if isinstance(node, ast.Name)
    }
    assert all(s.passed for s in scores(cells.run(saved, {"__name__": "__main__"})["my_loop"], 9))


def test_an_older_notebook_gets_no_wrong_mark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def steps_within(budget, first, growth):
        return 3

    assert "earlier release" in repr(Lesson(4).check(1, steps_within))
    lesson = Lesson(9)
    answer = cells.run(lesson.solution_file(2).read_text(encoding="utf-8"), {})["staff_only"]
    assert repr(lesson.check(1, answer)) == "Exercise 2: passed."
    assert (tmp_path / ".progress" / "v1" / "09-staff_only").exists()
