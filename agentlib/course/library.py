"""The world in which a learner's loop is tried: a lending library, which no lesson shows."""

from collections.abc import Sequence
from typing import Any

from agentlib import Agent, Call, IdempotencyKey, ModelError, Price, Run, ask_user, tool
from agentlib.course.examiner import Examiner
from agentlib.course.exercise import expect, fail
from agentlib.models.normalize import Decision
from agentlib.own_loop import Loop

GOAL = "Help this reader."


def look_up(title: object) -> Call:
    return Call("look_up", {"title": title})


def lend(title: object) -> Call:
    return Call("lend", {"title": title})


def take_back(title: str) -> Call:
    return Call("take_back", {"title": title})


def read(pages: int) -> Call:
    return Call("read", {"pages": pages})


def fine(reader: str, cents: int) -> Call:
    return Call("fine", {"reader": reader, "cents": cents})


class Library:
    """`ran` lists the tools that really ran, and `keys` what `fine` was given."""

    def __init__(self, loop: Loop) -> None:
        self.loop, self.lost_replies = loop, 0
        self.failure: type[Exception] = RuntimeError
        self.ran: list[str] = []
        self.keys: list[str] = []

    def agent(
        self, *script: Decision | ModelError, price: Price | None = None, **options: Any
    ) -> Agent:
        self.model, self.ran = Examiner("", script, price), []

        def look_up(title: str) -> str:
            if title == "Atlantis":
                raise LookupError("no such book")
            return self.did(f"look_up {title}", f"{title} is on the shelf")

        def read(pages: int) -> str:
            return self.did(f"read {pages}", "word " * 80 * pages)

        def lend(title: str) -> str:
            return self.did(f"lend {title}", f"lent {title}, loan {len(self.ran) + 1}")

        def take_back(title: str) -> str:
            return self.did(f"take_back {title}", f"{title} is back")

        def fine(reader: str, cents: int, key: IdempotencyKey) -> str:
            self.keys.append(key)
            return self.did(f"fine {reader} {cents}", "fined")

        risky = [tool(lend, risky=True), tool(take_back, risky=True), tool(fine, risky=True)]
        tools = [tool(look_up), tool(read), *risky, ask_user]
        return Agent(self.model, "You run a library.", tools, loop=self.loop, **options)

    def run(self, *script: Decision | ModelError, **options: Any) -> Run:
        return self.agent(*script, **options).run(GOAL)

    def did(self, what: str, result: str) -> str:
        self.ran.append(what)
        if self.lost_replies:
            self.lost_replies -= 1
            raise self.failure("no reply came")
        return result

    def expect_ran(self, tools: Sequence[str], mistake: str) -> None:
        expect(self.ran, list(tools), "the tools that really ran", mistake)

    def expect_told(self, words: str, mistake: str, place: int = -1) -> None:
        """Look for `words` in one message of the model's last request."""
        if words not in (told := str(self.model.requests[-1][place]["content"])):
            fail(told, f"a message with {words!r} in it", "what the model was told", mistake)


def expect_ending(run: Run, status: str, steps: int, mistake: str) -> None:
    actual, expected = f"{run.status} after {run.steps} steps", f"{status} after {steps} steps"
    if actual != expected:
        fail(f"{actual}: {run.answer or run.reason}", expected, "how the run ended", mistake)


def expect_waiting(run: Run, call: Call | None, mistake: str) -> Call:
    waiting = run.waiting_for
    if str(waiting) != str(call):
        fail(str(waiting), str(call), "the call that is waiting for a person", mistake)
    return waiting or Call("")
