from functools import partial
from typing import Any

from agentlib import Agent, Call, Limits, Run, ScriptedModel, tool
from agentlib.course.exercise import Exercise, attempt, expect
from agentlib.course.quiz import Question


def verify_steps_within(steps_within: Any) -> None:
    grows = "Each request grows by `growth`, and the budget is for all the steps together."
    too_big = "A step that does not fit in what is left is not taken."
    for budget, first, growth, expected, mistake in [
        (250, 50, 0, 5, "A step that uses up the budget exactly still fits."),
        (40, 50, 10, 0, too_big),
        (1000, 50, 100, 4, grows),
        (1500, 300, 200, 3, "300 + 500 + 700 is exactly 1,500. The first step sends only `first`."),
        (1_000_000, 197, 199, 99, grows),
    ]:
        case = f"`steps_within({budget}, {first}, {growth})`"
        expect(steps_within(budget, first, growth), expected, case, mistake)


def verify_going_in_circles(going_in_circles: Any) -> None:
    one, two = ("read", {"page": 1}), ("read", {"page": 2})
    turned = [("find", {"what": "desk", "most": 5}), ("find", {"most": 5, "what": "desk"})]
    nested = ("find", {"tags": ["oak", "desk"]})
    cases: list[tuple[list[Any], int, bool, str]] = [
        ([one] * 3, 3, True, "Look for `times` or more, and leave each call's `id` out of it."),
        ([one] * 3, 4, False, "Use the `times` that you were given."),
        ([one, two], 2, False, "Two calls whose arguments differ are not the same call."),
        ([one, ("print", {"page": 1})], 2, False, "Calls to different tools are not the same."),
        ([one, two, one, two, one], 3, True, "The repeats need not be in a row."),
        ([one, one, two], 2, True, "Look at any call that repeats, not only at the last."),
        (turned, 2, True, "Dicts are equal whatever the order of their keys; their texts are not."),
        ([nested, nested], 2, True, "An argument may be a list."),
        ([], 2, False, "With no calls there is no circle."),
    ]
    crashed = (
        "Read `call.name` and `call.arguments`. A dict or list cannot be a key or go in a set, "
        "and `calls` may be empty."
    )
    for asked, times, expected, mistake in cases:
        calls = [Call(name, dict(given), f"call_{n}") for n, (name, given) in enumerate(asked)]
        case = f"times={times}, with the calls `[{', '.join(map(str, calls))}]`"
        found = attempt(partial(going_in_circles, calls, times), case, crashed)
        expect(found, expected, case, mistake)


def verify_lowest_step_limit(lowest_step_limit: Any) -> None:
    @tool
    def look() -> str:
        return "nothing new"

    def run_of(steps: int, *, done: bool) -> Run:
        model = ScriptedModel([*[Call("look")] * (steps - done), "Found it."])
        return Agent(model, tools=[look], limits=Limits(steps=steps)).run("Find it.")

    enough = "A run of n steps answers under a limit of n."
    cases: list[tuple[list[int], list[int], int, int | None, str]] = [
        ([2, 3, 7], [], 100, 7, f"All of them must answer. {enough}"),
        ([9, 2, 6, 4], [], 50, 4, f"Sort the steps, and count from the shortest. {enough}"),
        ([2, 3, 5, 8], [], 60, 5, "Round up: two runs of four are fewer than 60 per cent."),
        ([3, 4], [12, 12, 1], 100, 4, 'Count only the runs whose status is `"done"`.'),
        (
            [3, 3, 3, 3, 11],
            [],
            80,
            3,
            "Four runs of five are exactly 80 per cent: enough.",
        ),
        ([], [5], 90, None, 'With no `"done"` run there is no evidence: return `None`.'),
    ]
    for done, stopped, percent, expected, mistake in cases:
        runs = [run_of(n, done=False) for n in stopped] + [run_of(n, done=True) for n in done]
        case = f"percent={percent}, with runs done in {done} steps and stopped after {stopped}"
        crashed = f"Read `run.status` and `run.steps`, with a dot. If you do: {mistake}"
        found = attempt(partial(lowest_step_limit, runs, percent), case, crashed)
        expect(found, expected, case, mistake)


EXERCISES = [
    Exercise(
        "steps_within",
        verify_steps_within,
        [
            "You need no formula. Play the run out, and keep track of the next request's size.",
            "While the next request fits in what is left: pay for it, count it, make it bigger.",
        ],
    ),
    Exercise(
        "going_in_circles",
        verify_going_in_circles,
        [
            "Turn each call into the pair `(call.name, call.arguments)`, which leaves out the id.",
            "A list's `count` method compares with `==`, so it works on pairs that hold dicts.",
        ],
    ),
    Exercise(
        "lowest_step_limit",
        verify_lowest_step_limit,
        [
            "Start with a sorted list of the steps of the runs that were done.",
            "How many of them must answer? Round that up with `math.ceil`. The limit is the steps "
            "of the last one that you need.",
        ],
    ),
]

QUIZ = [
    Question(
        "A runaway run has cost 1 dollar after 70 steps. About what will 210 steps cost?",
        ("9 dollars", "Three times the steps, and the average request is three times as long."),
        {
            "3 dollars": "That would need every step to cost the same. Each one sends more.",
            "6 dollars": "It is three times three: more steps, and longer requests.",
            "27 dollars": "That is the cube. A request grows by a fixed amount at each step, so "
            "the total grows with the square.",
        },
    ),
    Question(
        "A run with a spend limit of 10 cents stops, having spent 9. Why did it not go on?",
        (
            "The next step might have cost more than a cent",
            "The limit checks a ceiling before the call, because money cannot be taken back.",
        ),
        {
            "A tenth of every limit is held back for the final answer": "Nothing is held back. "
            "The gap depends on how large the next request could be.",
            "The cost is rounded up": "The tally is exact. Only the next step's cost is unknown.",
        },
    ),
    Question(
        "Every request has a 30 s time-out. What does that promise about the whole run?",
        (
            "Little: many requests can each be on time",
            "A limit on one call catches a hang. Only a limit on the run bounds the total.",
        ),
        {
            "It ends within 30 s": "The time-out starts afresh with each request.",
            "It cannot run away": "The runaway run's requests were all quick.",
        },
    ),
    Question(
        'A run comes back with the status "stopped". What do you know?',
        ("It has a reason and no answer", "Its events show how far it got."),
        {
            "Its tools changed nothing, so it is safe to run again": "The run that was stopped "
            "after two steps had already sent its email.",
            "Its last message is the answer": "The last message may be a tool result, or half a "
            "reply. `run.answer` is `None`.",
        },
    ),
]
