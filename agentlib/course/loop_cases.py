"""The cases that the learner's loop must pass. Each lesson adds some, and runs all the earlier."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from agentlib.course.exercise import ENDLESS, Exercise, Mismatch, Result, mark
from agentlib.course.library import Library
from agentlib.course.progress import content
from agentlib.own_loop import Loop
from agentlib.views.html import Html, bold, fold, grid, join

NAME = "my_loop"
LESSONS = range(3, 10)
MARKS = {"passed": "✓ passes", "not yet right": "✗ fails", "not tried yet": "not run"}

Case = Callable[[Library], None]  # its docstring says what the loop must do


@dataclass(frozen=True)
class Score:
    lesson: int
    title: str
    result: Result

    @property
    def passed(self) -> bool:
        return self.result.state == "passed"


def cases(last: int) -> Iterator[tuple[int, Case]]:
    for lesson in LESSONS:
        if lesson <= last:
            yield from ((lesson, case) for case in content(lesson).CASES)


def scores(loop: Loop, last: int) -> list[Score]:
    """After a case that never ends, the rest are not run."""
    found, is_endless = [], False
    for lesson, case in cases(last):
        title, result = str(case.__doc__), Result("not tried yet")
        if not is_endless:
            result = mark(Exercise(NAME, case), Library(loop))
            is_endless = result is ENDLESS
        about = f"{title} Compared: {result.case}." if result.case else title
        found.append(Score(lesson, title, replace(result, case=about)))
    return found


def outcome(found: list[Score]) -> Result:
    """The first failure, so that an old case is mended before a new one."""
    failed = next((score.result for score in found if not score.passed), Result("passed"))
    return Result("not tried yet") if failed.state == "not tried yet" else failed


def does_nothing_new(found: list[Score]) -> bool:
    last = found[-1].lesson
    return last > LESSONS[0] and all(score.passed == (score.lesson < last) for score in found)


def verify(last: int, loop: Loop) -> None:
    if does_nothing_new(found := scores(loop, last)):
        raise NotImplementedError
    raise Mismatch(outcome(found))


def loop_exercise(lesson: int) -> Exercise:
    return Exercise(NAME, partial(verify, lesson))


def scoreboard(found: list[Score]) -> Html:
    """The newest lesson's cases and any failure in full, and the other cases in a fold."""

    def table(some: list[Score]) -> object:
        return grid([f"{s.lesson:02}", bold(MARKS[s.result.state]), s.title] for s in some)

    settled = [s for s in found if s.passed and s.lesson < found[-1].lesson]
    summary = f"{sum(score.passed for score in found)} of {len(found)} cases pass."
    earlier = fold(f"{len(settled)} earlier cases that pass", table(settled)) if settled else ""
    return Html(join([summary, table([s for s in found if s not in settled]), earlier]), summary)
