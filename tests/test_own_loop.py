"""`Agent(loop=...)`: what it does for a loop of one's own, and what it leaves to that loop."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlib import Agent, Call, Limits, Run, ScriptedModel, approve, deny, edit, tool
from agentlib.course.carrying import the_courses
from agentlib.course.library import GOAL, Library, fine, lend, look_up, take_back
from agentlib.events import Act, Decide, Done, Guardrail, Observe
from agentlib.loop import loop as usual_loop
from agentlib.models.history import history_fault
from agentlib.own_loop import LoopError
from agentlib.views import Stepper
from agentlib.views.panels import model_view

FIRST, FINISHED = the_courses(3).load(), the_courses(9).load()
CALLS = [look_up("Emma"), look_up(5), Call("burn"), lend("Emma"), take_back("Emma"), fine("Ada", 5)]
scripts = st.lists(st.lists(st.sampled_from(CALLS), min_size=1, max_size=3), max_size=5)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(scripts, st.lists(st.booleans(), min_size=15, max_size=15), st.booleans())
def test_the_finished_loop_does_what_the_packages_does(script, choices, require_approval):
    def effects(loop):
        library, said = Library(loop), iter(choices)
        limits = Limits(same_error=9)
        agent = library.agent(*script, "Done.", limits=limits, require_approval=require_approval)
        run = agent.run(GOAL)
        while call := run.waiting_for:
            agent.resume(run, approve(call) if next(said) else deny(call))
        assert history_fault(run.messages) is None
        return library.ran, [seen.outcome for seen in run.observations], run.steps, run.answer

    assert effects(FINISHED) == effects(usual_loop)


def test_the_first_loop_is_given_no_approval_guard_or_trimming():
    library = Library(FIRST)
    library.run(*[lend("Emma")] * 2, "Done.", guards=[lambda *_: "No."], context_tokens=1)
    assert library.ran == ["lend Emma"] * 2 and len(library.model.requests[-1]) == 6


def test_its_run_is_priced_saved_and_carried_on_by_either_loop(tmp_path):
    Library(FINISHED).run(lend("Emma")).save(tmp_path / "run.json")
    for loop in (FINISHED, usual_loop):
        run, library = Run.load(tmp_path / "run.json"), Library(loop)
        assert run.tokens > 0 and run.decisions[0].offered[0] == "look_up"
        library.agent("Lent.").resume(run, edit(run.waiting_for, title="Dune"))
        assert library.ran == ["lend Dune"] and "A person edited" in run.messages[-2]["content"]
        assert [event.approval for event in run.events if isinstance(event, Act)] == ["edited"]


def test_a_mistyped_edit_leaves_the_run_waiting():
    agent = Library(FINISHED).agent(lend("Emma"), "Lent.")
    run = agent.run(GOAL)
    with pytest.raises(ValueError, match="title"):
        agent.resume(run, edit(run.waiting_for, title=[]))
    assert agent.resume(run, approve(run.waiting_for)).answer == "Lent."


def test_a_call_that_was_interrupted_is_not_run_again_unseen():
    ran = []

    @tool(risky=True)
    def pay() -> str:
        ran.append("pay")
        raise KeyboardInterrupt

    model = ScriptedModel([Call("pay"), Call("pay")])
    agent = Agent(model, tools=[pay], require_approval=False, loop=FINISHED)
    with pytest.raises(KeyboardInterrupt):
        agent.run("Pay.")
    run = agent.resume(agent.last_run)
    assert ran == ["pay"] and run.observations[0].outcome == "unknown" and run.waiting_for


def test_a_team_can_run_on_it():
    child = Agent(ScriptedModel(["Four."]), loop=FINISHED).as_tool("count", "Counts.")
    lead = Agent(
        ScriptedModel([Call("count", {"task": "Lamps"}), "Done."]), "", [child], loop=FINISHED
    )
    run = lead.run("Go.")
    assert (run.results("count"), run.steps, run.answer) == (["Four."], 3, "Done.")


def test_the_stepper_keeps_a_loop_going_that_could_not_start_anew():
    stepper = Stepper(Library(FIRST).agent([look_up("A"), look_up("B")], "Both."), GOAL)
    for _ in range(7):
        stepper.next.click()
    assert stepper.run.answer == "Both." and "Event 7 of 7 · 2 steps" in stepper.status.value


def test_the_stepper_shows_what_the_loop_really_sent():
    script = [look_up(title) for title in ("Ash", "Box", "Cob")]
    run = Library(FINISHED).run(*script, "Done.", context_tokens=1, state=lambda run: "Busy.")
    shown = model_view(run)
    assert "taken out 4 older" in shown and "Busy." in shown and "Cob" in shown
    assert "Box" not in shown


def ask(agent, run):
    return agent.model.reply(run.messages, agent.definitions(run))


def calls_for_ever(agent, run, verdict):
    while ask(agent, run):
        pass
    yield


def yields(*makers):
    def loop(agent, run, verdict):
        for make in makers:
            yield make(agent, run)

    return loop


def decision(agent, run):
    return Decide(ask(agent, run))


@pytest.mark.parametrize(
    ("loop", "words"),
    [
        (lambda agent, run, verdict: "Done.", "must be a generator"),
        (calls_for_ever, "twice in a row"),
        (yields(), "yield a `Done`"),
        (yields(lambda *_: "Done."), "not a well-formed event"),
        (yields(lambda *_: Done("finished", "answer", "")), "not a well-formed event"),
        (yields(lambda *_: Decide("a reply")), "has just given"),
        (yields(lambda *_: Observe(look_up("Emma"), "In.")), "Every call has its result"),
        (yields(decision, decision), "has no result yet"),
        (yields(decision, lambda _, run: Observe(run.pending[0], 5)), "not a well-formed event"),
        (yields(decision, *[lambda _, run: Act(run.pending[0])] * 2), "its `Act` already"),
        (yields(decision, lambda *_: Guardrail(None)), "is next"),
    ],
)
def test_events_that_make_no_sense_are_refused_in_words(loop, words):
    with pytest.raises(LoopError, match=words):
        Library(loop).run(*[look_up("Emma")] * 3)
