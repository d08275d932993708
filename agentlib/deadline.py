"""Wait for a function, but not for ever."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


class OutOfTime(Exception):
    """We stopped waiting. Python cannot kill a thread, so the work may still finish."""


def within(seconds: float, work: Callable[[], T]) -> T:
    """Run `work` on its own thread, and return or raise what it does."""
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    deadline = time.monotonic() + seconds
    worker = threading.Thread(target=contextvars.copy_context().run, args=[attempt], daemon=True)
    worker.start()
    while not outcome.done():
        if (left := deadline - time.monotonic()) <= 0:
            raise OutOfTime
        worker.join(min(left, 0.2))  # Windows notices Ctrl+C only between waits
    return outcome.result()
