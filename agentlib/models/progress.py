"""A sign of life while a slow model thinks."""

import contextvars
import itertools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[str], object]
_report: contextvars.ContextVar[Report | None] = contextvars.ContextVar("report", default=None)


@contextmanager
def progress_to(report: Report) -> Iterator[None]:
    """Send the waiting notice somewhere else, such as a widget. "" means that the wait is over."""
    token = _report.set(report)
    try:
        yield
    finally:
        _report.reset(token)


@contextmanager
def waiting_for(model: str) -> Iterator[None]:
    in_a_cell = type(sys.stdout).__module__.startswith("ipykernel")
    watched = in_a_cell or (sys.stdout and sys.stdout.isatty())
    if not (report := _report.get() or (overwrite_line if watched else None)):
        yield
        return
    finished = threading.Event()

    def tick() -> None:
        for seconds in itertools.count(1):
            if finished.wait(1):
                break
            report(f"Waiting for {model}: {seconds} s")
        if seconds > 1:
            report("")

    ticker = threading.Thread(target=contextvars.copy_context().run, args=[tick], daemon=True)
    ticker.start()
    try:
        yield
    finally:
        finished.set()
        ticker.join()


def overwrite_line(text: str) -> None:
    print(f"\r{text:70}\r", end="", flush=True)
