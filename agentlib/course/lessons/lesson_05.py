from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agentlib import Agent, Call, Run, ScriptedModel, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.course.quiz import Question


def verify_permission(permission: Any) -> None:
    other_tool = "Look at `call.name` first: the amounts are for refunds only."
    cases: list[tuple[str, dict[str, float], bool | None, str]] = [
        ("refund", {"amount": 7.5}, True, "Return `True` for a small refund."),
        ("refund", {"amount": 20}, True, "The rule for small refunds includes 20."),
        ("refund", {"amount": 20.01}, None, "`False` denies. To ask a person, return `None`."),
        ("refund", {"amount": 500}, None, "500 itself goes to a person."),
        ("refund", {"amount": 501}, False, "Return `False` for more than 500."),
        ("refund", {"amount": 0}, False, "Deny an amount of 0 or less."),
        ("refund", {"amount": -900}, False, "Deny an amount of 0 or less, small though it is."),
        ("pay_supplier", {"amount": 5}, None, other_tool),
        ("close_account", {"customer": 81}, None, other_tool),
    ]
    for name, arguments, expected, mistake in cases:
        call = Call(name, arguments)
        said = attempt(partial(permission, call), f"`{call}`", other_tool)
        if said is not expected:
            fail(repr(said), repr(expected), f"`{call}`", mistake)


def shipping_agent(shipped: list[str], *parcels: str) -> Agent:
    @tool(risky=True)
    def ship(parcel: str) -> str:
        shipped.append(parcel)
        return "shipped"

    script = [Call("ship", {"parcel": parcel}) for parcel in parcels]
    return Agent(ScriptedModel([*script, "Done."]), tools=[ship])


def verify_inbox(inbox: Any) -> None:
    with TemporaryDirectory() as name:
        folder, waiting = Path(name), dict[str, Call | None]()

        def look(case: str, mistake: str) -> None:
            found = attempt(partial(inbox, folder), case, mistake)
            expect(found, waiting, case, mistake)

        for parcel in ("bed", "desk", "fan", "lamp", "rug", "vase"):
            run = shipping_agent([], parcel).run("Ship it.")
            run.save(folder / f"{parcel}.json")
            waiting[f"{parcel}.json"] = run.waiting_for
        look("six paused runs", "Map each `file.name` to its run's `waiting_for`.")
        shipping_agent([]).run("Ship nothing.").save(folder / "finished.json")
        shipping_agent([]).start("Ship later.").save(folder / "new.json")
        why = "A run that is over, or has not started, has a `waiting_for` of `None`: leave it out."
        look("the same, with a finished run and a new one", why)
        for damaged in "acegmstz":
            (folder / f"{damaged}.json").write_text('{"format": "agentl', encoding="utf-8")
        why = "Catch `UnreadableFile` inside the loop, and go on to the next file."
        look("the same, with some damaged files", why)


def verify_on_approve(on_approve: Any) -> None:
    shipped: list[str] = []
    agent = shipping_agent(shipped, "desk", "piano")
    run = agent.run("Ship both.")
    with TemporaryDirectory() as name:
        run.save(path := Path(name, "run.json"))
        case = "a run that ships a desk and then a piano; the page showed the desk"
        why = "Load the run, and give `agent.resume` one verdict: `agentlib.approve(shown)`."
        attempt(partial(on_approve, agent, path, run.waiting_for), case, why)
        expect(shipped, ["desk"], f"what was shipped, for {case}", why)
        saved = Run.load(path).waiting_for
        why = "Save the run to `path` again after you resume it."
        expect(str(saved), "ship(parcel='piano')", f"the call waiting in the file, for {case}", why)
        on_approve(agent, path, run.waiting_for)
        why = "Approve `shown`. The call that is waiting now may be one that nobody has read."
        expect(shipped, ["desk"], "a second click on the page that showed the desk", why)
        on_approve(agent, path, saved)
        why = "Load the file afresh on every click."
        expect(shipped, ["desk", "piano"], "a click on a new page that shows the piano", why)


EXERCISES = [
    Exercise(
        "permission",
        verify_permission,
        [
            'Deal with the other tools first: `if call.name != "refund"`, return `None`.',
            'Then `call.arguments["amount"]` has three outcomes. One comparison gives only two.',
        ],
    ),
    Exercise(
        "inbox",
        verify_inbox,
        [
            '`folder.glob("*.json")` gives the files, and `Run.load(file)` opens one.',
            "`run.waiting_for` is the call that needs a person, or `None`.",
            "Put `try` and `except UnreadableFile` inside the loop, around `Run.load`.",
        ],
    ),
    Exercise(
        "on_approve",
        verify_on_approve,
        [
            "It takes three lines: load, resume, save.",
            "`agent.resume` ignores a verdict about any call but the one that is waiting. So "
            "which call should your verdict name?",
        ],
    ),
]

QUIZ = [
    Question(
        "A run has been paused since Friday. What has been running all weekend?",
        ("Nothing: the run is only data", "The loop returned. The messages are all it needs."),
        {
            "The loop, which checks for a verdict": "That is the `input()` design. Yours returns, "
            "which is why it survives a restart.",
            "The model, which waits": "A model keeps nothing between calls, so it has nothing to "
            "wait with.",
        },
    ),
    Question(
        "You approve a draft. Why not ask the model to go ahead and write the call again?",
        (
            "It might write something that you have not read",
            "An approval covers the text shown, so that very text is what runs.",
        ),
        {
            "It would cost one more step": "It would, but that is the smaller harm. The new draft "
            "could differ from the one that you approved.",
            "A model cannot ask for the same tool twice in one run": "It can, as often as it "
            "likes.",
        },
    ),
    Question(
        "Two people load one saved pause, and both approve. What keeps it to one email?",
        (
            "A claim in a ledger that both copies share",
            "Only something outside both copies can tell one of them that it came second.",
        ),
        {
            "The check that the call is still pending": "That stops a double click on one copy. "
            "With two copies, the call is pending in each.",
            "The step limit": "Each copy is well within it.",
        },
    ),
    Question(
        "The program dies after it claims a call and before it acts. You resume. What then?",
        (
            "No email goes, and someone must check",
            "The ledger shows only that the call was begun. At most once can mean not at all.",
        ),
        {
            "The email goes, since it had not gone yet": "Nothing records that. A crash just after "
            "sending leaves the very same claim.",
            "Two emails go": "The claim rules that out: no later copy acts.",
        },
    ),
]
