from functools import partial
from typing import Any

from agentlib import Agent, Call, Reply, ScriptedModel, tool
from agentlib.course.examiner import Examiner
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.evals import Result, Results
from agentlib.models.normalize import Decision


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


def verify_strict_judge(strict_judge: Any) -> None:
    facts, email = "Yew is cheapest at $65.", "Dear all, we chose Yew ($65)."
    unclear = "Only a clear verdict passes. Compare the whole of the last line."
    cases: list[tuple[Decision, bool, str]] = [
        ("PASS", True, "Return True for PASS."),
        ("FAIL", False, "Return False for FAIL."),
        ("The total matches.\n**Pass.**\n", True, "Take the last line, less capitals and marks."),
        ("It would PASS if the total matched.\nFAIL", False, unclear),
        ("I cannot say that it should pass", False, unclear),
        ("", False, "An empty reply is no verdict, and must not crash the eval."),
        (Reply("Either\nPASS", ending="cut_off"), False, "A reply that was cut off is no verdict."),
    ]
    for reply, expected, mistake in cases:
        model = Examiner(case := f"a judge that replies {reply!r}", [reply])
        found = attempt(partial(strict_judge, model, facts, email), case, mistake)
        expect(found, expected, case, mistake)
        asked = str(model.requests)
        for words in (facts, email, "PASS"):
            if words not in asked:
                why = "The judge knows only what you send: the facts, the email and how to reply."
                fail(asked, f"a request with {words!r} in it", "what the judge was sent", why)


EXERCISES = [
    Exercise("read_first", verify_read_first),
    Exercise("regressions", verify_regressions),
    Exercise("strict_judge", verify_strict_judge),
]
