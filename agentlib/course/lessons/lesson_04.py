from dataclasses import replace
from typing import Any

from agentlib import Call, Limits, ModelError, Price, Reply
from agentlib.course.carrying import the_courses
from agentlib.course.exercise import Exercise, expect, fail
from agentlib.course.library import GOAL, Library, expect_ending, look_up, read
from agentlib.course.loop_cases import loop_exercise
from agentlib.loop import loop
from agentlib.messages import size
from agentlib.models.normalize import Decision

EMMA, DUNE, ATLANTIS = look_up("Emma"), look_up("Dune"), look_up("Atlantis")


def counts_from_the_run(library: Library) -> None:
    """A run that is picked up again keeps its count of steps."""
    begun = library.run(EMMA, EMMA, EMMA, limits=Limits(steps=3)).upto(6)
    run = library.agent(EMMA, EMMA, EMMA).resume(begun)
    why = "A counter of the loop's own starts again at 0. Ask the run: `run.used.steps`."
    expect_ending(run, "stopped", 3, why)


def time_limit(library: Library) -> None:
    """A slow run is stopped at its time limit."""
    run = library.run(*[Reply(calls=(EMMA,), seconds=40)] * 10, limits=Limits(seconds=100))
    why = "Each step took 40 s, of 100. Compare `run.used.seconds` with `run.limits.seconds`."
    expect_ending(run, "stopped", 3, why)


def caps_the_reply(library: Library) -> None:
    """The server is told how long a reply may be."""
    library.run("Yes.", limits=Limits(reply_tokens=321))
    why = "In `decide`, pass `Options(max_tokens=run.limits.reply_tokens)` as a third argument."
    expect(library.model.options[0].max_tokens, 321, "`max_tokens` in the request", why)


def spend_limit(library: Library) -> None:
    """The bill never passes the spend limit."""
    limits = Limits(usd=0.004, reply_tokens=50)
    run = library.run(EMMA, read(45), "It is long.", limits=limits, price=Price(1, 2))
    if run.used.usd > limits.usd:
        why = "A tool returned a whole book. Add the next step's `ceiling` before you compare."
        fail(f"${run.used.usd:.4f}", "at most $0.004", "the bill", why)
    expect_ending(run, "stopped", 2, "Stop only when the next step could pass the limit.")


def same_error_limit(library: Library) -> None:
    """The same error again and again ends the run, and different errors do not."""
    run = library.run(*[ATLANTIS] * 10, limits=Limits(same_error=2))
    expect_ending(run, "stopped", 2, "Stop once one error has come `run.limits.same_error` times.")
    run = library.run(ATLANTIS, Call("burn"), look_up(5), "I cannot.", limits=Limits(same_error=2))
    expect_ending(run, "done", 4, "A model that tries something else each time is not stuck.")


def model_fails(library: Library) -> None:
    """If the model cannot be reached, the run has failed, and says why."""
    why = 'Catch `ModelError` around `decide`, and yield `Done("failed", "provider", str(error))`.'
    try:
        run = library.run(EMMA, ModelError("The server is down."))
    except ModelError:
        return fail("a ModelError was raised", "a run that has failed", "how the run ended", why)
    expect_ending(run, "failed", 1, why)
    expect(run.reason, "The server is down.", "the reason", why)


def half_a_reply(library: Library) -> None:
    """A reply that was cut off is not an answer."""
    run = library.run(Reply("The fine is 1", ending="cut_off"))
    expect_ending(run, "stopped", 1, 'Stop the run unless `reply.ending` is `"complete"`.')


CASES = [
    counts_from_the_run,
    time_limit,
    caps_the_reply,
    spend_limit,
    same_error_limit,
    model_fails,
    half_a_reply,
]


def verify_reply_cap(reply_cap: Any) -> None:
    agent = Library(loop).agent(EMMA, "In.", price=Price(2, 10))
    begun = agent.run(GOAL).upto(3)
    request = size([begun.messages, agent.definitions(begun)]) * 2 / 1_000_000
    sent = "Take what has been spent, and the request at a token a byte, from the limit."
    for left, expected, mistake in [
        (1, 500, "With money to spare, the cap is `run.limits.reply_tokens`, and no more."),
        (0.002007, 200, f"{sent} The rest buys written tokens, rounded down."),
        (-0.0001, 0, "If even the request does not fit, return 0."),
    ]:
        run = replace(begun, limits=Limits(usd=begun.used.usd + request + left, reply_tokens=500))
        case = f"a run that has ${left:g} left after its next request, at Price(2, 10)"
        expect(reply_cap(agent, run), expected, case, mistake)
    agent.model.price = None
    why = "A model with no known price gets the usual cap."
    expect(reply_cap(agent, run), 500, "`agent.model.price` is None", why)


def verify_no_circles(no_circles: Any) -> None:
    if not callable(wrapped := no_circles(the_courses(4).load())):
        fail(repr(wrapped), "a loop", "`no_circles(loop)`", "Define a generator, and return it.")
    different: list[Decision] = [look_up(title) for title in "ABCD"]
    cases: list[tuple[str, list[Decision], str, int, str]] = [
        ("four different calls", different, "done", 4, "Compare the arguments too."),
        ("one call twice", [EMMA, EMMA], "done", 2, "Twice is allowed, in every new run."),
        (
            "one call three times",
            [EMMA] * 3,
            "stopped",
            2,
            "Yield `Done` in place of the third `Act`. Compare names and arguments, and not ids.",
        ),
        ("two calls in turn", [EMMA, DUNE] * 3, "stopped", 4, "The repeats need not be in a row."),
    ]
    for case, script, status, count, mistake in cases:
        library = Library(wrapped)
        found = library.run(*script, "Done.").status, len(library.ran)
        expect(found, (status, count), f"{case}: the status, and how many tools ran", mistake)


EXERCISES = [
    loop_exercise(4),
    Exercise("reply_cap", verify_reply_cap),
    Exercise("no_circles", verify_no_circles),
]
