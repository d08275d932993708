"""One run of a tool's function against the clock, and the text that the model is given for it."""

import os
import re
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from functools import partial
from inspect import isawaitable
from typing import Any, Literal

from pydantic_core import to_json, to_jsonable_python

from agentlib.runtime.deadline import within
from agentlib.runtime.errors import OutcomeUnknown, advice, explain, fate, shorten
from agentlib.runtime.foreign import Unsendable, data_in
from agentlib.runtime.jobs import Job, OutOfTime
from agentlib.runtime.maybe_async import start
from agentlib.runtime.secrets import HIDDEN

DEEPEST = 100
OWN_KEYS = "OPENAI_API_KEY", "AGENTLIB_API_KEY", "AGENTLIB_SMTP_PASSWORD"
AS_IN_DOT_ENV = re.compile(rf"((?:{'|'.join(OWN_KEYS)}) *= *\\?[\"']?)(?!os\.)[^\s\"'\\]{{8,}}")
UNKNOWN = "Outcome unknown: {}, so it may or may not have taken effect. Tell the user to check."


@dataclass(frozen=True)
class Result:
    text: str
    outcome: Literal["ok", "error", "unknown"] = "ok"
    no_effect: bool = False
    ongoing: bool = False


@dataclass
class Execution:
    name: str
    call: Callable[[], Any]
    risky: bool
    room: int  # characters
    seconds: float
    tag: object  # what it is listed under, if it goes on after its limit
    job: Job[str] | None = None
    result: Result | None = None

    def begin(self, is_async: bool, owner: object) -> None:
        """An async tool is started. A plain one runs to its end."""
        if is_async:
            self.job = start(self.seconds, self._awaiting, self.tag)
        else:
            self.result = self._attempt(partial(self._run_plain, owner))

    def end(self) -> Result:
        return self.result or self._attempt(self.job.result if self.job else str)

    def _run_plain(self, owner: object) -> str:
        def work() -> Any:
            value = self.call()
            return value if isawaitable(value) else result_text(value, self.room, self.risky)

        ends = time.monotonic() + self.seconds
        if isinstance(value := within(self.seconds, work, owner=owner, tag=self.tag), str):
            return value
        # It was a plain wrapper of an async function.
        return start(ends - time.monotonic(), partial(self._awaiting, value), self.tag).result()

    async def _awaiting(self, begun: Any = None) -> str:
        return result_text(await (begun or self.call()), self.room, self.risky)

    def _attempt(self, get_text: Callable[[], str]) -> Result:
        try:
            return Result(without_own_keys(get_text()))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # even sys.exit() in a tool must not end the run
            return self._failure(error)

    def _failure(self, error: BaseException) -> Result:
        """An error is a result too. But a risky tool that was cut short may have done its work."""
        how = fate(error)
        if isinstance(error, OutOfTime):
            late = str(error) or f"{self.name} gave no result within {self.seconds:.3g} s"
            if self.risky:
                return Result(UNKNOWN.format(late), "unknown", ongoing=error.ongoing)
            return Result(f"Error: {late}.", "error")
        if isinstance(error, OutcomeUnknown):
            why = explain(error).removeprefix(f"{type(error).__name__}: ")
        elif self.risky and how in ("timed out", "broken"):
            why = f"{self.name} {'timed out' if how == 'timed out' else 'lost its connection'}"
        else:
            said = shorten(f"Error: {explain(error)}{advice(error)}", self.room)
            return Result(said, "error", no_effect=how == "never left")
        return Result(UNKNOWN.format(why) + advice(error), "unknown", ongoing=how == "timed out")


def without_own_keys(text: str) -> str:
    """A tool that reads files or the environment may come upon the course's own keys."""
    for name in OWN_KEYS:
        if len(key := os.environ.get(name, "").strip()) > 15:  # a shorter one may be a word
            text = text.replace(key, HIDDEN)
    return AS_IN_DOT_ENV.sub(rf"\1{HIDDEN}", text)


def result_text(value: Any, most: int, risky: bool = False) -> str:
    """At most `most` characters, and a note if there are more. Anything but a string is JSON."""
    writer = Writer(most)
    try:
        if hasattr(type(value), "to_csv"):  # a pandas table
            value = value.to_csv(lineterminator="\n")
        text = value if isinstance(value, str) else to_json(writer.plain(value, DEEPEST)).decode()
    except Exception as error:
        if not risky or isinstance(value, Generator):
            raise
        # It has done its work, so this must not read as a failure.
        return f"It ran, but its result cannot be shown: {explain(error)}"
    if risky and isinstance(value, Generator):  # its work happens only as it is read
        deque(value, maxlen=0)
    if writer.whole:
        return text if len(text) <= most else shorten(text, most)
    return f"{text[:most]}\n[Cut: these are the first {most:,} characters, and there are more.]"


@dataclass
class Writer:
    room: int
    whole: bool = True

    def plain(self, value: Any, depth: int) -> Any:
        """The value as lists, dicts and scalars. Reading ends once it is sure to be cut."""
        self.room -= len(value) + 1 if isinstance(value, str) else 1
        if depth == 0:
            raise Unsendable(f"it holds itself, or is nested more than {DEEPEST} deep")
        if hasattr(type(value), "_asdict"):
            value = value._asdict()
        elif is_dataclass(value) and not hasattr(value, "__pydantic_serializer__"):
            value = {each.name: getattr(value, each.name) for each in fields(value)}
        match value:
            case str():
                return value.encode("utf-8", "replace").decode()
            case None | int() | float():
                return value
            case datetime() if value != value:  # how pandas says that a date is missing
                return None
            case bytes() | bytearray():
                return value.decode("utf-8", "backslashreplace")
            case Mapping() | sqlite3.Row():
                names = self.while_room(value.keys())
                return {self.name(each): self.plain(value[each], depth - 1) for each in names}
            case Sequence() | Set() | Iterator():
                return [self.plain(each, depth - 1) for each in self.while_room(value)]
        if not hasattr(type(value), "__pydantic_serializer__") and hasattr(value, "__getattr__"):
            return self.plain(data_in(value), depth - 1)  # it would mislead pydantic
        return to_jsonable_python(value, fallback=lambda it: self.plain(data_in(it), depth - 1))

    def while_room(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            if self.room < 0:
                self.whole = False
                return
            yield item

    def name(self, key: object) -> str:
        return str(self.plain(key, 1) if isinstance(key, str) else key)
