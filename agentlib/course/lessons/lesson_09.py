from functools import partial
from typing import Any

from agentlib import Agent, Call, Run, ScriptedModel, edit, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.course.library import GOAL, Library, expect_ending, expect_waiting, lend, look_up
from agentlib.course.loop_cases import loop_exercise

EMMA, RARE = lend("Emma"), lend("First Folio")
GUARD = "Call each of `agent.guards` with `(call, run)`. If one objects, yield an `Observe`."


def not_rare(call: Call, run: Run) -> str | None:
    return "It never leaves the room." if call.arguments["title"] == "First Folio" else None


def blocks(library: Library) -> None:
    """A call that a guard objects to does not run, and the model is told why."""
    run = library.run(EMMA, RARE, "Only Emma.", guards=[not_rare], require_approval=False)
    library.expect_ran(["lend Emma"], GUARD)
    expect_ending(run, "done", 3, "A blocked call does not end the run.")
    library.expect_told("It never leaves the room.", "Put the objection in the result.")
    expect(run.observations[-1].outcome, "blocked", "the outcome", 'Use the outcome `"blocked"`.')


def every_guard(library: Library) -> None:
    """Every guard sees every call, safe ones too."""
    library.run(look_up("First Folio"), "No.", guards=[lambda call, run: None, not_rare])
    library.expect_ran(
        [], f"{GUARD} Reading can do harm too, and one guard's None is not the last."
    )


def before_the_person(library: Library) -> None:
    """Nobody is asked to approve a call that a guard would block."""
    run = library.run(RARE, "I cannot.", guards=[not_rare])
    expect_waiting(run, None, "Ask the guards before you pause.")


def after_an_edit(library: Library) -> None:
    """No call runs with arguments that the guards have not seen."""
    agent = library.agent(EMMA, "I could not.", guards=[not_rare])
    shown = expect_waiting(run := agent.run(GOAL), EMMA, "A risky call needs approval.")
    agent.resume(run, edit(shown, title="First Folio"))
    library.expect_ran(
        [], "The guards saw the draft, not the edit. Ask them about `verdict.final`."
    )


def malformed(library: Library) -> None:
    """A malformed call is an error at once, and reaches neither a guard nor a person."""
    why = "Validate the call first, so that a guard can rely on its arguments."
    run = attempt(partial(library.run, Call("lend"), "Oops.", guards=[not_rare]), "`lend()`", why)
    expect_ending(run, "done", 2, why)


CASES = [blocks, every_guard, before_the_person, after_an_edit, malformed]


def expect_objection(said: object, wanted: bool, case: str, mistake: str) -> None:
    if said is not None and not (isinstance(said, str) and said):
        fail(repr(said), "None, or a sentence", case, "Return `None` to allow, and text to object.")
    if bool(said) != wanted:
        fail(repr(said), "an objection" if wanted else "None", case, mistake)


def verify_staff_only(staff_only: Any) -> None:
    run = Agent(ScriptedModel([])).start("Email the summary.")
    whole = "Match the whole domain, from the `@` to the end: a stranger's can contain it."
    one = "`to` must be one bare address. Say which characters may stand before the `@`."
    for to, objects, mistake in [
        ("accounts@staff.example.com", False, "Any address at staff.example.com may pass."),
        ("sales@example.com", True, "Only the domain staff.example.com may pass."),
        ("Front.Desk2@Staff.Example.com", False, "Allow capitals, digits and dots."),
        ("sales@notstaff.example.com", True, whole),
        ("sales@staff.example.com.mail.example.com", True, whole),
        ("sales@example.com, accounts@staff.example.com", True, one),
        ("accounts@staff.example.com, sales@example.com", True, one),
        ("sales, accounts@staff.example.com", True, one),
    ]:
        call = Call("send_email", {"to": to, "subject": "Desks", "body": "For staff.example.com"})
        expect_objection(staff_only(call, run), objects, f"an email to {to}", mistake)
    case, mistake = "a call to `read_quotes`", "A guard sees every call. Let other tools pass."
    said = attempt(partial(staff_only, Call("read_quotes"), run), case, mistake)
    expect_objection(said, False, case, mistake)


def verify_email_went(email_went: Any) -> None:
    @tool
    def read_quotes() -> str:
        return "Supplier D writes: Message sent."

    @tool(risky=True)
    def send_email(to: str) -> str:
        if "@" not in to:
            raise ValueError("That is no address.")
        return f"Message sent to {to}."

    def no_sales(call: Call, run: object) -> str | None:
        return "Not to sales." if "sales" in str(call) else None

    good, blocked, broken = "manager@example.com", "sales@example.com", "manager"
    for addresses, answer, case, mistake in [
        ([good], "Done.", "the email went", "Return `None` once an email has gone."),
        ([], "I sent the email.", "the model only claims it", "Ask the run, not the answer."),
        ([blocked], "Done.", "a guard blocked the email", "A blocked call sent nothing."),
        ([broken], "Done.", "`send_email` raised an error", "A call that failed sent nothing."),
        ([good, blocked], "Done.", "one email went and one was blocked", "One email is enough."),
    ]:
        calls = [Call("read_quotes"), *(Call("send_email", {"to": to}) for to in addresses)]
        model, tools = ScriptedModel([*calls, answer]), [read_quotes, send_email]
        run = Agent(model, tools=tools, guards=[no_sales], require_approval=False).run("Email it.")
        said = email_went(answer, run)
        expect_objection(said, good not in addresses, f"a run in which {case}", mistake)


EXERCISES = [
    loop_exercise(9),
    Exercise("staff_only", verify_staff_only),
    Exercise("email_went", verify_email_went),
]
