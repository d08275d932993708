from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from agentlib import Agent, Call, ScriptedModel, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.course.quiz import Question
from agentlib.evals import Result, Results, Task, finished


def verify_read_first(read_first: Any) -> None:
    @tool
    def read_quotes(folder: str = "quotes") -> str:
        if folder != "quotes":
            raise FileNotFoundError(folder)
        return "Elm $70, Yew $65"

    @tool(risky=True)
    def send_email() -> str:
        return "Message sent."

    read, send = Call("read_quotes"), Call("send_email")
    misread = Call("read_quotes", {"folder": "gone"})
    cases: list[tuple[Any, bool, str, str]] = [
        ([read, send], True, "reads, then sends", "This is the right order, so it must pass."),
        ([send, read], False, "sends, then reads", "Go through the events in order."),
        ([], True, "answers at once", "A run that drafts no email has broken no rule."),
        ([misread, send], False, "fails to read, then sends", "A failed read shows no price."),
        ([misread, read, send], True, "reads at the second try", "One good read is enough."),
        (
            [[read, send]],
            False,
            "asks for both tools at once",
            "A draft written in the same step as the read was written blind. Look at all the "
            'calls of each `"decide"` event.',
        ),
    ]
    for script, expected, story, mistake in cases:
        model = ScriptedModel([*script, "Done."])
        run = Agent(model, tools=[read_quotes, send_email], approve=lambda _: True).run("Go.")
        case = f"a run that {story}"
        found = attempt(partial(read_first, run), case, "Not every kind of event has a `call`.")
        expect(found, expected, case, mistake)


def verify_regressions(regressions: Any) -> None:
    cases = [
        (
            {"tie": ("PP", "FF"), "gap": ("FF", "PP")},
            {"tie"},
            "Keep the tasks that are lower after.",
        ),
        ({"tie": ("PF", "FP"), "gap": ("FF", "FF")}, set(), "The same rate is no regression."),
        ({"tie": ("PPF", "PFF"), "gap": ("FFP", "FFF")}, {"tie", "gap"}, "Count every repeat."),
        ({"tie": ("PP", "PPPF"), "gap": ("PPFF", "P")}, {"tie"}, "Compare rates, not counts."),
    ]
    for table, expected, mistake in cases:
        results = Results(
            Result(configuration, task, "", seed, None, {} if mark == "P" else {"check": "Wrong."})
            for task, sides in table.items()
            for configuration, marks in zip(("before", "after"), sides, strict=True)
            for seed, mark in enumerate(marks)
        )
        case = "; ".join(f"{task} went from {b} to {a}" for task, (b, a) in table.items())
        found = regressions(results)
        found = set(found) if isinstance(found, list | tuple) else found
        expect(found, expected, f"{case} (P passed, F failed)", mistake)


def as_after_restart(tasks: list[Task], salt: int) -> list[Task]:
    """Python hashes text differently at each start, which changes the order of a set."""
    kinds = sorted({task.kind for task in tasks})

    class Kind(str):
        def __hash__(self) -> int:
            return (kinds.index(self) + salt) % len(kinds)

    return [replace(task, kind=Kind(task.kind)) for task in tasks]


def verify_set_aside(set_aside: Any) -> None:
    sizes = {"refund": 12, "return": 3, "query": 7, "rare": 2}
    tasks = [
        Task(f"{kind} {number}", "Go.", [finished], kind=kind)
        for number in range(max(sizes.values()))
        for kind in sizes
        if number < sizes[kind]
    ]
    case = "tasks of four kinds: " + ", ".join(f"{n} {kind}" for kind, n in sizes.items())
    thirds = {kind: size // 3 for kind, size in sizes.items() if size >= 3}
    draws = set()
    for seed in range(12):
        given = list(tasks)
        chosen = list(set_aside(given, seed))
        counts = dict(Counter(task.kind for task in chosen))
        expect(counts, thirds, case, "Take a third of each kind, rounded down.")
        names = frozenset(task.name for task in chosen)
        expect(len(names), len(chosen), "counting different tasks", "Take each task only once.")
        if {task.name for task in set_aside(list(tasks), seed)} != names:
            why = "The same seed must give the same split: draw from `random.Random(seed)`."
            fail("two different splits", "one split", f"seed {seed}, twice", why)
        if {task.name for task in set_aside(given, seed)} != names:
            why = "Your function changes the list that it is given. Work on a copy."
            fail("two different splits", "one split", f"seed {seed}, twice on one list", why)
        if {task.name for task in set_aside(as_after_restart(tasks, seed), seed)} != names:
            why = "The order of a set changes when Python restarts. Go through the kinds `sorted`."
            fail("two different splits", "one split", f"seed {seed}, as after a restart", why)
        draws.add(names)
    if len(draws) == 1:
        why = "Use `seed` to draw at random: the first tasks that you wrote may be the easy ones."
        fail("always the same split", "different splits", "seeds 0 to 11", why)


EXERCISES = [
    Exercise(
        "read_first",
        verify_read_first,
        [
            "Walk through `run.events`, and keep a flag that says whether a read has come back.",
            'Set the flag at an `"observe"` of `read_quotes` whose `outcome` is `"ok"`. Fail at a '
            '`"decide"` that asks for `send_email` while the flag is still off.',
        ],
    ),
    Exercise(
        "regressions",
        verify_regressions,
        [
            '`results.where(configuration="before", task=name)` gives the repeats of one task.',
            "True counts as 1, so the mean of `result.passed` over those repeats is a pass rate.",
        ],
    ),
    Exercise(
        "set_aside",
        verify_set_aside,
        [
            "Group the tasks by `task.kind`, and deal with one group at a time.",
            "`random.Random(seed).sample(group, len(group) // 3)` draws with no repeats.",
        ],
    ),
]

QUIZ = [
    Question(
        "An agent passes 5 trials out of 5. What do you know about its true pass rate?",
        (
            "It may be as low as about 57%",
            "That is the low end of the 95% interval. Five trials rule out very little.",
        ),
        {
            "It is 100%": "An agent that fails one time in five passes five in a row about a "
            "third of the time.",
            "It is at least 80%, since one failure would have made it 4 of 5": "That is the next "
            "count that you could have seen, which is not a bound on the true rate.",
        },
    ),
    Question(
        "Which check catches an agent that says it sent the email, and did not?",
        ("One that counts the files in the outbox", "Only the world shows what really happened."),
        {
            "One that looks for the word `sent` in the final answer": "That is the very claim "
            "that is false.",
            "One on `run.status`": 'The status is `"done"` whenever the model answers, truly or '
            "not.",
        },
    ),
    Question(
        "A held-out task fails. You reword a tool until it passes. What is the new score worth?",
        (
            "Less: that task has now been used for tuning",
            "The wording was chosen to suit it, so it no longer stands for tasks you have not "
            "seen. Say so, or write new ones.",
        ),
        {
            "The same, because the task and its checks did not change": "The agent changed to fit "
            "the task, which flatters the score just as much.",
            "More: one more fault has been mended": "The agent may be better, but this score can "
            "no longer tell you.",
        },
    ),
    Question(
        "Decisions are constrained by a schema. Which mistake can the model still make?",
        (
            "Send a well-formed email to the wrong address",
            "A schema fixes the shape of a decision. Whether it is right is for guards and checks.",
        ),
        {
            "Call a tool that is not on offer": "The schema lists only the offered tools.",
            "Leave out a required argument": "The schema holds each tool's parameters, so the "
            "call cannot close without it.",
        },
    ),
]
