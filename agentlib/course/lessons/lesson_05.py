from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agentlib import Agent, Call, Limits, Run, ScriptedModel, answer, approve, deny, edit, tool
from agentlib.course.exercise import Exercise, attempt, expect
from agentlib.course.library import GOAL, Library, expect_ending, expect_waiting, lend, look_up
from agentlib.course.loop_cases import loop_exercise

EMMA, DUNE = lend("Emma"), lend("Dune")
PAUSE = "At a call that needs a person, yield `Guardrail(call)` and return."


def pauses(library: Library) -> None:
    """A risky call waits for a person. A safe one does not."""
    run = library.run([look_up("Emma"), EMMA, look_up("Dune")], "Lent.")
    library.expect_ran(["look_up Emma"], f"{PAUSE} No `for` over `reply.calls` may be left.")
    expect_waiting(run, EMMA, PAUSE)


def resumes(library: Library) -> None:
    """An approval runs the call that was shown, and then the calls after it."""
    agent = library.agent([EMMA, look_up("Dune")], "Lent.")
    shown = expect_waiting(run := agent.run(GOAL), EMMA, PAUSE)
    agent.resume(run, approve(shown))
    why = "The loop starts afresh with the verdict, so it must begin with `run.pending`."
    library.expect_ran(["lend Emma", "look_up Dune"], why)
    expect_ending(run, "done", 2, why)


def last_step(library: Library) -> None:
    """A call that was approved runs even if no step is left."""
    agent = library.agent(EMMA, limits=Limits(steps=1))
    shown = expect_waiting(run := agent.run(GOAL), EMMA, PAUSE)
    agent.resume(run, approve(shown))
    library.expect_ran(["lend Emma"], "Deal with the pending calls first, and then ask the limits.")


def covers_one_call(library: Library) -> None:
    """An approval covers one call, and no other."""
    agent = library.agent([EMMA, DUNE], lend("Ulysses"), "Lent.")
    shown = expect_waiting(run := agent.run(GOAL), EMMA, PAUSE)
    why = "Use the verdict only for the call that it names: `verdict.call == call`."
    for waiting in (DUNE, lend("Ulysses")):
        shown = expect_waiting(agent.resume(run, approve(shown)), waiting, why)
    library.expect_ran(["lend Emma", "lend Dune"], why)


def edits_and_denials(library: Library) -> None:
    """An edit runs as edited. A denial runs nothing, and the model is told why."""
    agent = library.agent(EMMA, DUNE, "One is lent.")
    shown = expect_waiting(run := agent.run(GOAL), EMMA, PAUSE)
    agent.resume(run, edit(shown, title="Persuasion"))
    library.expect_ran(["lend Persuasion"], "Run `verdict.final`, which holds the changes.")
    agent.resume(run, deny(expect_waiting(run, DUNE, PAUSE), "It is reserved."))
    library.expect_ran(["lend Persuasion"], "Look at `verdict.choice`: a denial runs nothing.")
    expect_ending(run, "done", 3, "A denial does not end the run. It is the call's result.")
    library.expect_told("It is reserved.", "Put `verdict.text` in the result.")


def questions(library: Library) -> None:
    """A question waits even with approval off, and its answer is the result."""
    question = Call("ask_user", {"question": "Which book?"})
    agent = library.agent(question, "Good choice.", require_approval=False)
    shown = expect_waiting(run := agent.run(GOAL), question, f"`ask_user` needs a person. {PAUSE}")
    agent.resume(run, answer(shown, "Emma, please."))
    library.expect_told("Emma, please.", "The result is `verdict.text`, and no tool runs.")


def safe_mode(library: Library) -> None:
    """In safe mode a risky call is written down, and nobody is asked."""
    for required in (True, False):
        run = library.run(look_up("Emma"), EMMA, "Done.", safe_mode=True, require_approval=required)
        why = "If `agent.safe_mode` is on and the call is risky, yield an `Observe` and no `Act`."
        library.expect_ran(["look_up Emma"], why)
        expect_ending(run, "done", 3, "Test for safe mode before you pause: nobody need be asked.")
        outcome = run.observations[-1].outcome
        expect(outcome, "dry_run", "the outcome", 'Give the `Observe` the outcome `"dry_run"`.')


CASES = [pauses, resumes, last_step, covers_one_call, edits_and_denials, questions, safe_mode]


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
        why = "Load the run, and give `agent.resume` one verdict: `approve(shown)`."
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
    loop_exercise(5),
    Exercise("inbox", verify_inbox),
    Exercise("on_approve", verify_on_approve),
]
