from functools import partial
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel, ValidationError

from agentlib import Agent, Call, Run, ScriptedModel, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.course.library import Library, expect_ending
from agentlib.course.loop_cases import loop_exercise


class Loan(BaseModel):
    title: str
    days: int


def loan(days: object) -> str:
    return f'{{"title":"Emma","days":{days}}}'


def too_long(answer: Loan, run: Run) -> str | None:
    return f"{answer.days} days is over the limit." if answer.days > 21 else None


def wrong_shape(library: Library) -> None:
    """An answer of the wrong shape goes back to the model, with what is wrong."""
    run = library.run('{"title":"Emma"}', loan(14), output=Loan)
    why = "Validate the text with `agent.output`. If it fails, yield `Reask(problem)`."
    expect_ending(run, "done", 2, why)
    library.expect_told("days", "The model can only mend what it is told: pass on the error.")
    expect(run.answer, loan(14), "the answer", "The answer is the text that passed.")


def objection(library: Library) -> None:
    """The agent's check is given the parsed answer, and its objection goes back."""
    why = "Call `agent.check(answer, run)` with what `model_validate_json` returned."
    script = "Emma, for a month.", loan(30), loan(14)
    run = attempt(partial(library.run, *script, output=Loan, check=too_long), "the check", why)
    expect_ending(run, "done", 3, why)
    library.expect_told("30 days is over the limit.", "Put the check's own words in the `Reask`.")


def no_schema(library: Library) -> None:
    """With no schema, the check is given the text."""
    run = library.run("Soon.", "At 9.", check=lambda text, run: None if "9" in text else "When?")
    expect_ending(run, "done", 2, "`agent.output` and `agent.check` can each be None.")


def bounded(library: Library) -> None:
    """The third rejected answer ends the run, and the caller gets none of them."""
    run = library.run(*map(loan, range(30, 40)), output=Loan, check=too_long)
    why = "Stop after `run.limits.same_error` re-asks, whatever their words: `run.used.stuck_on`."
    expect_ending(run, "stopped", 3, why)


CASES = [wrong_shape, objection, no_schema, bounded]


def verify_booking(booking: Any) -> None:
    if not (isinstance(booking, type) and issubclass(booking, BaseModel)):
        fail(repr(booking), "a class", "", "`Booking` must be a subclass of `BaseModel`.")
    if not booking.model_fields:
        raise NotImplementedError
    nothing_fits = "Leave the model an honest way out: `room` and `hours` may be None."
    for text, is_valid, mistake in [
        ('{"room": "Oak", "hours": 8}', True, "`note` may be left out, and 8 hours is allowed."),
        (
            '{"room": "Elm", "hours": 1, "note": "By the lift."}',
            True,
            "Elm and 1 hour are allowed.",
        ),
        ('{"room": "Ash", "hours": 2}', False, "There are two rooms: list them in a `Literal`."),
        ('{"room": "Oak", "hours": 9}', False, "Bound `hours` from above."),
        ('{"room": "Oak", "hours": 0}', False, "Bound `hours` from below."),
        ('{"room": null, "hours": null, "note": "All taken."}', True, nothing_fits),
        ('{"hours": 2, "note": "Booked."}', False, "`room` may be None, but must not be left out."),
    ]:
        try:
            booking.model_validate_json(text)
            said = "accepted"
        except ValidationError:
            said = "rejected"
        expect(said, "accepted" if is_valid else "rejected", f"`{text}`", mistake)


def verify_only_found(only_found: Any) -> None:
    shelves = {"sea": ["Moby-Dick", "Typhoon"], "sand": ["Dune Messiah"]}

    @tool
    def search(topic: str) -> list[dict[str, str]]:
        if topic not in shelves:
            raise LookupError(f"Nothing on {topic}.")
        return [{"title": title, "shelf": topic} for title in shelves[topic]]

    whole = "Parse each result with `json.loads`, and compare whole titles."
    cases: list[tuple[list[str], list[str], list[str], str]] = [
        (["sea"], ["Typhoon"], [], "Return None when a search returned every title."),
        (["sea"], ["Typhoon", "Emma", "Ulysses"], ["Emma", "Ulysses"], "Name each invented title."),
        (["sea", "sand"], ["Moby-Dick"], [], "Look at every search of the run, not only the last."),
        (["sand"], ["Dune"], ["Dune"], whole),
        (["Emma"], ["Emma"], ["Emma"], "An error that repeats the model's words is no result."),
        ([], ["Typhoon"], ["Typhoon"], "With no search, nothing is grounded, even by the goal."),
    ]
    for topics, titles, invented, mistake in cases:
        model = ScriptedModel([*(Call("search", {"topic": each}) for each in topics), "Done."])
        run = Agent(model, tools=[search]).run("Something like Typhoon.")
        case = f"the titles {titles}, after searches for {topics}"
        said = attempt(partial(only_found, SimpleNamespace(titles=titles), run), case, mistake)
        if not invented:
            expect(said, None, case, mistake)
        elif not isinstance(said, str) or [each for each in titles if each in said] != invented:
            fail(repr(said), f"text that names {' and '.join(invented)}", case, mistake)


EXERCISES = [
    loop_exercise(7),
    Exercise("Booking", verify_booking),
    Exercise("only_found", verify_only_found),
]
