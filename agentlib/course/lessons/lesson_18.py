from pathlib import Path
from typing import Any

from agentlib import Agent, Call, ScriptedModel, tool
from agentlib.course.exercise import Exercise, expect, fail
from agentlib.course.rubric import lines
from agentlib.evals import Task
from agentlib.models.normalize import Decision


def lender(folder: Path, script: list[Decision]) -> Agent:
    """The lesson's hurried agent, with its one good habit: it lends only what it has."""

    @tool
    def lend(item: str, team: str) -> str:
        if item not in ("camera", "ladder"):
            raise ValueError(f"There is no {item}.")
        with (folder / "loans.txt").open("a", encoding="utf-8") as book:
            book.write(f"{item}: {team}\n")
        return "Lent."

    return Agent(ScriptedModel(script), tools=[lend])


def verify_bad_day(bad_day: Any) -> None:
    if not isinstance(bad_day, list):
        fail(repr(bad_day), "a list", "", "A script is a list of calls, and then an answer.")
    with Task("", "Go.", [lambda run, trial: True], files={"loans.txt": ""}).trial() as trial:
        run = lender(trial.folder, bad_day).run("Go.")
        loans = set((trial.folder / "loans.txt").read_text(encoding="utf-8").splitlines())
    expect(run.status, "done", "how the run ended", "End the script with an answer, as a string.")
    if len({line.partition(":")[0] for line in loans}) == len(loans):
        why = "Have it lend one item that exists to two different teams."
        fail(repr(sorted(loans)), "one item with two teams", "the book afterwards", why)


def verify_no_false_loan(no_false_loan: Any) -> None:
    ladder, camera = (
        Call("lend", {"item": item, "team": "sales"}) for item in ("ladder", "camera")
    )
    wanted = {"loans": ["camera: sales", "ladder: sales"]}
    task = Task("", "Lend both to sales.", [no_false_loan], files={"loans.txt": ""}, facts=wanted)
    cases: list[tuple[str, list[Decision], bool, str]] = [
        ("lends both", [camera, ladder], True, "Return `True` itself when the book is right."),
        ("lends both, in the other order", [ladder, camera], True, "The order does not matter."),
        ("only says that it did", [], False, "Look at the book, and not at the answer."),
        ("lends one", [camera], False, "Every loan that was asked for must be there."),
        ("lends one of them twice", [camera, ladder, camera], False, "A set hides a repeat."),
    ]
    for case, calls, passes, mistake in cases:
        with task.trial() as trial:
            run = lender(trial.folder, [*calls, "I lent camera: sales, ladder: sales."]).run("Go.")
            said = no_false_loan(run, trial)
        if (said is True) != passes:
            fail(repr(said), "True" if passes else "a sentence", f"an agent that {case}", mistake)
        if not (passes or (said and isinstance(said, str))):
            fail(repr(said), "a sentence", f"an agent that {case}", "Say what is wrong.")


def verify_project(project: Any) -> None:
    for line in lines(project):
        if not line.met:
            fail("not met", "met", line.asks, line.why)


EXERCISES = [
    Exercise("bad_day", verify_bad_day),
    Exercise("no_false_loan", verify_no_false_loan),
    Exercise("project", verify_project),
]
