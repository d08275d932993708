"""tests/wrong_answers/lesson_NN.py holds, for each exercise, plausible edits of its solution:
(text in the solution, the text that replaces it, words that the check must then say)."""

from importlib import import_module

import pytest

from agentlib.course import Lesson
from agentlib.course.exercise import Exercise, attempt, mark
from tests.notebooks import LESSONS

NUMBERS = [int(path.name[:2]) for path in LESSONS]
EXERCISES = [
    pytest.param(lesson, number, exercise, id=f"{lesson.number:02}-{exercise.name}")
    for lesson in map(Lesson, NUMBERS)
    for number, exercise in enumerate(lesson.exercises, 1)
]
every_exercise = pytest.mark.parametrize(("lesson", "number", "exercise"), EXERCISES)


def answer_from(python, name):
    namespace = {"__name__": "__main__"}
    exec(compile(python, "answer", "exec", dont_inherit=True), namespace)
    return namespace[name]


@every_exercise
def test_the_solution_passes(lesson, number, exercise):
    python = lesson.solution_file(number).read_text(encoding="utf-8")
    result = mark(exercise, answer_from(python, exercise.name))
    assert result.state == "passed", result
    assert len(lesson.hints(exercise.name)) >= 2


@every_exercise
def test_plausible_wrong_answers_fail_with_useful_words(lesson, number, exercise):
    python = lesson.solution_file(number).read_text(encoding="utf-8")
    edits = import_module(f"tests.wrong_answers.lesson_{lesson.number:02}").WRONG[exercise.name]
    assert len(edits) >= 2
    for old, new, words in edits:
        assert old in python
        result = mark(exercise, answer_from(python.replace(old, new), exercise.name))
        assert result.state == "not yet right", new
        assert words in result.mistake, result
        assert result.expected != result.actual or not result.expected


@pytest.mark.parametrize("number", NUMBERS)
def test_neither_position_nor_length_gives_a_quiz_away(number):
    quiz = Lesson(number).questions
    assert len(quiz) >= 3
    assert len({question.options().index(question.right) for question in quiz}) > 1
    for extreme in (max, min):
        hits = [extreme((text for text, _ in q.options()), key=len) == q.right[0] for q in quiz]
        assert sum(hits) <= len(quiz) / 2


def test_a_name_that_is_not_defined_gets_no_advice_about_something_else():
    exercise = Exercise("answer", lambda answer: attempt(answer, "a case", "Return None."))
    result = mark(exercise, lambda: eval("not_run_yet"))
    assert "run the cells above" in result.mistake and "not_run_yet" in result.actual
