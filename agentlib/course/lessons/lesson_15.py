from dataclasses import replace
from functools import partial
from typing import Any

from agentlib import Agent, Call, Model, Options, Reply, ScriptedModel, as_text, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.messages import Json, tool_result, user

DOUBT = "It is stored as 'NL'."
UNWIELDY = "A list cannot be a key, and `None` cannot be sorted among numbers; a row's `repr` can."


@tool
def query(sql: str) -> Json:
    """Run a query."""
    if sql.startswith("broken"):
        raise ValueError("no such column")
    return {"rows": [], "doubt": DOUBT} if sql.startswith("doubtful") else {"rows": [["no doubt"]]}


@tool
def note() -> Json:
    """Another tool."""
    return {}


def calls(*kinds: str) -> list[Call]:
    asked = (Call("query", {"sql": f"{kind} {number}"}) for number, kind in enumerate(kinds))
    return [
        Call("note") if kind == "note" else call for kind, call in zip(kinds, asked, strict=True)
    ]


def verify_on_evidence(on_evidence: Any) -> None:
    cases: list[tuple[list[str], str | None, str]] = [
        (["sound"], None, "A sound result needs no objection. Look for the key, not the word."),
        ([], "", "With no query, the answer is a guess."),
        (["sound", "broken"], "", "The last query failed. `run.results` leaves out failures."),
        (["doubtful"], DOUBT, "Pass the doubt on: it is the evidence."),
        (["doubtful", "note"], DOUBT, "Look only at the results of `query`."),
        (["broken", "doubtful", "sound"], None, "It recovered. Only the last result counts."),
    ]
    for kinds, wanted, why in cases:
        run = Agent(ScriptedModel([*calls(*kinds), "Four."]), tools=[query, note]).run("How many?")
        said, case = on_evidence("Four.", run), f"queries: {', '.join(kinds) or 'none'}"
        if wanted is None:
            expect(said, None, case, why)
        elif not (said and wanted in said):
            fail(repr(said), f"an objection {wanted}", case, why)


def verify_majority(majority: Any) -> None:
    one, two, blank = [["a", 1]], [["a", 1], ["b", 2]], [["a", None], ["a", 2]]
    cases: list[tuple[list[Any], Any, str]] = [
        ([one, two, two[::-1]], two, "The order of the rows must not matter."),
        ([[], [], None, None, one], one, "A failed or empty attempt has no vote."),
        ([two, one], two, "A tie goes to the earlier group."),
        ([two, one, one * 2], two, "A row that comes twice makes a different result."),
        ([one, blank, blank], blank, "`None` cannot be sorted among numbers; text can."),
        ([None, []], None, "With no votes there is no winner."),
    ]
    for attempts, wanted, why in cases:
        case = repr(attempts)
        crashed = why if None in attempts else UNWIELDY
        expect(attempt(partial(majority, attempts), case, crashed), wanted, case, why)


def verify_WhenStuck(WhenStuck: Any) -> None:
    kinds = ["broken", "sound", "doubtful", "sound"]
    asked: list[str] = []

    class Noted(Model):
        def __init__(self, label: str) -> None:
            self.label, self.price = label, None

        def reply(self, *request: Any, **named: Any) -> Reply:
            asked.append(self.label)
            return Reply("Anything.")

    method = WhenStuck(Noted("cheap"), Noted("costly"))
    messages = [user("How many?")]
    for number, call in enumerate(calls(*kinds)):
        method.reply(messages, [query.definition], Options())
        call = replace(call, id=str(number))
        result = "Error: no such column" if number == 0 else as_text(query(**call.arguments))
        messages += [Reply(calls=(call,)).message, tool_result(call, result)]
    method.reply(messages, [query.definition], Options())
    why = "Start cheap, and go by the last result alone. Errors and doubts are both dead ends."
    expect(asked, ["cheap", "costly", "cheap", "costly", "cheap"], ", ".join(kinds), why)


EXERCISES = [
    Exercise("on_evidence", verify_on_evidence),
    Exercise("majority", verify_majority),
    Exercise("WhenStuck", verify_WhenStuck),
]
