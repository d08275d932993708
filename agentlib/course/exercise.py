"""An exercise is checked by what the learner's code does, on inputs that the lesson never shows."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from agentlib.own_loop import LoopError
from agentlib.runtime.deadline import within
from agentlib.runtime.errors import explain
from agentlib.runtime.jobs import OutOfTime

PATIENCE = 10  # seconds


@dataclass(frozen=True)
class Exercise:
    name: str  # of the learner's function or variable, and of the solution's file
    verify: Callable[[Any], None]  # calls `expect` on what the learner's answer does


@dataclass(frozen=True)
class Result:
    state: Literal["passed", "not tried yet", "not yet right"]
    mistake: str = ""
    case: str = ""
    expected: str = ""
    actual: str = ""


ENDLESS = Result("not yet right", f"It ran for {PATIENCE} s. Does every loop have a way out?")


class Mismatch(BaseException):
    """Not an Exception, so that a learner's own `except Exception` cannot swallow it."""

    def __init__(self, result: Result) -> None:
        self.result = result


def expect(actual: object, expected: object, case: str, mistake: str) -> None:
    """`case` says what was tried, and `mistake` names the likely cause of a difference."""
    if actual != expected:
        if actual is None:
            mistake = f"{mistake} (You got None: is a `return` missing?)"
        fail(repr(actual), repr(expected), case, mistake)


def fail(actual: str, expected: str, case: str, mistake: str) -> None:
    """For when what was expected is best said in words."""
    raise Mismatch(Result("not yet right", mistake, case, expected, actual))


def attempt(function: Callable[[], Any], case: str, mistake: str) -> Any:
    """Call the learner's code where a crash has a likely cause that is worth naming."""
    try:
        return function()
    except (NotImplementedError, NameError):
        raise
    except Exception as error:
        fail(crash(error), "no exception", case, mistake)


def mark(exercise: Exercise, answer: object) -> Result:
    if answer is ...:
        return Result("not tried yet")
    try:
        within(PATIENCE, lambda: exercise.verify(answer))
    except NotImplementedError:
        return Result("not tried yet")
    except Mismatch as mismatch:
        return mismatch.result
    except OutOfTime:
        return ENDLESS
    except LoopError as error:
        return Result("not yet right", str(error))
    except NameError as error:
        mistake = "A name is not defined. Check its spelling, or run the cells above."
        return Result("not yet right", mistake, "", "no exception", crash(error))
    except (Exception, SystemExit) as error:
        mistake = "Your code raised an error, or returned something of another shape than asked."
        return Result("not yet right", mistake, "", "no exception", crash(error))
    return Result("passed")


def crash(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if "ipykernel_" in frame.filename and frame.line]
    return explain(error) + (f"\nat your line: {lines[-1]}" if lines else "")
