from functools import partial
from typing import Any

from agentlib import Call, Limits, Reply, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.course.library import GOAL, Library, expect_ending, lend, look_up
from agentlib.course.loop_cases import loop_exercise
from agentlib.loop import loop
from agentlib.models.normalize import Decision

EMMA, DUNE = look_up("Emma"), look_up("Dune")


def answers(library: Library) -> None:
    """A reply with no calls is the answer."""
    run = library.run("We open at nine.")
    why = 'After `Decide(reply)`, yield `Done("done", "answer", reply.text)` and return.'
    expect_ending(run, "done", 1, why)
    expect(run.answer, "We open at nine.", "the answer", why)
    if not library.model.offered[0]:
        fail("no tools", "the agent's tools", "what was offered", "Send `agent.definitions(run)`.")


def acts(library: Library) -> None:
    """A call is run once, and its result reaches the model."""
    run = library.run(EMMA, lend("Emma"), "Lent.", require_approval=False)
    why = "Go round again after the calls: the model may want another tool."
    library.expect_ran(["look_up Emma", "lend Emma"], why)
    library.expect_told("lent Emma", "Yield the `Observe` that `act` returns.")
    expect_ending(run, "done", 3, why)


def announces(library: Library) -> None:
    """An Act is on the record before its tool runs."""
    agent = library.agent(EMMA, "It is in.")
    seen = [len(library.ran) for event in agent.events(agent.start(GOAL)) if event.kind == "act"]
    why = "Yield `Act(call)` first, and only then call `act`, so that a crash cannot hide a call."
    expect(seen, [0], "how many tools had run at each Act", why)


def several_calls(library: Library) -> None:
    """Every call of one reply is run, in order, in one step."""
    run = library.run([EMMA, DUNE], "Both are in.")
    library.expect_ran(["look_up Emma", "look_up Dune"], "Go through all of `reply.calls`.")
    expect_ending(run, "done", 2, "Call the model again only after the last of the calls.")


def text_beside_a_call(library: Library) -> None:
    """Text beside a call is not the answer."""
    run = library.run(Reply("Let me look.", (EMMA,)), "It is in.")
    why = "A reply is the answer when it has no calls, not when it has text."
    expect_ending(run, "done", 2, why)


def errors_are_results(library: Library) -> None:
    """A failed call is a result, and the run goes on."""
    run = library.run([Call("burn"), look_up(5), look_up("Atlantis"), EMMA], "Only Emma.")
    why = "`act` must turn every failure into an `Observe`, whose outcome is `error`."
    outcomes = [seen.outcome for seen in run.observations]
    expect(outcomes, ["error", "error", "error", "ok"], "the outcomes of four calls", why)
    expect_ending(run, "done", 2, "An error does not end the run: the model may mend it.")


def gives_up(library: Library) -> None:
    """A model that never answers is stopped at the step limit."""
    run = library.run(*[EMMA] * 9, limits=Limits(steps=4))
    why = 'Call the model `run.limits.steps` times at most. Then yield a `Done` that is "stopped".'
    expect_ending(run, "stopped", 4, why)


CASES = [answers, acts, announces, several_calls, text_beside_a_call, errors_are_results, gives_up]


def verify_history_of(history_of: Any) -> None:
    cases: list[tuple[str, list[Decision], str]] = [
        ("one call, then an answer", [EMMA, "In."], "A Decide adds `event.reply.message`."),
        (
            "two calls in a step, of which one fails",
            [[look_up("Atlantis"), DUNE], "One is in."],
            "Every Observe adds a result, whatever its outcome. An Act and a Done add nothing.",
        ),
    ]
    for case, script, mistake in cases:
        whole = Library(loop).run(*script)
        if decision := getattr(whole.last, "decision", None):  # as the learner's loop records it
            whole.events[-1:-1] = [decision]
        for count in (0, len(whole.events) - 2, len(whole.events) - 1):
            run, about = whole.upto(count), f"{case}, after {count} events"
            found = history_of(run.system_prompt, run.goal, list(run.events))
            why = mistake if count else "Begin with the instructions and the goal."
            expect(found, run.messages, about, why)


def verify_until_submitted(until_submitted: Any) -> None:
    @tool
    def submit(total: int) -> str:
        return f"total {total}"

    good, bad = Call("submit", {"total": 9}), Call("submit", {"total": "many"})
    cases: list[tuple[str, list[Decision], str | None, str]] = [
        (
            "look up, then submit",
            [EMMA, good],
            "total 9",
            "Only `submit` ends it, with its result.",
        ),
        ("a bad submit, then a good one", [bad, good], "total 9", "An `error` is no success."),
        ("look up and submit in one step", [[EMMA, good]], "total 9", "Look at every call."),
        ("plain text", ["Nine."], None, "Text is not an answer here: the run is stopped."),
        ("a model that never submits", [EMMA] * 3, None, "Stop at `run.limits.steps`."),
    ]
    for case, script, expected, mistake in cases:
        library = Library(until_submitted)
        agent = library.agent(*script, limits=Limits(steps=3))
        agent.tools, library.model.case = [*agent.tools, submit], case
        run = attempt(partial(agent.run, GOAL), case, mistake)
        expect(
            (run.status, run.answer), ("done" if expected else "stopped", expected), case, mistake
        )


EXERCISES = [
    loop_exercise(3),
    Exercise("history_of", verify_history_of),
    Exercise("until_submitted", verify_until_submitted),
]
