import _thread
import datetime
import decimal
import subprocess
import sys
import threading
import time
import uuid

import pytest
from pydantic import BaseModel, Field

from agentlib import (
    Agent,
    Call,
    Limits,
    Model,
    Reply,
    Run,
    ScriptedModel,
    approve,
    deny,
    edit,
    tool,
)
from agentlib.runtime.storage import UnreadableFile

SEND = Call("send", {"to": "a"})


@pytest.fixture
def never():
    event = threading.Event()
    yield lambda: event.wait(60)
    event.set()


def sender(*script, effect=lambda: None, **options):
    sent = []

    @tool(risky=True)
    def send(to: str, copies: int = 1) -> str:
        sent.append((to, copies))
        effect()
        return "sent"

    return Agent(ScriptedModel([*script, "ok"]), tools=[send], **options), sent


def outcomes(run):
    return [event.outcome for event in run.events if event.kind == "observe"]


def result_of(function, **limits):
    script = ScriptedModel([Call(function.__name__), "ok"])
    run = Agent(script, tools=[tool(function)], limits=Limits(**limits)).run("Go.")
    assert run.answer == "ok"
    return run.events[2].result


def test_importing_the_core_loads_nothing_heavy():
    heavy = ["openai", "matplotlib", "ipywidgets", "mcp", "pydantic", "genai_prices"]
    code = f"import sys, agentlib; print([name for name in {heavy} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == "[]"


def test_a_huge_result_or_error_is_cut_and_says_so():
    def give():
        return "quote " * 1_000_000

    def fail():
        raise ValueError(give())

    for function in (give, fail):
        assert len(result_of(function)) < 20_100
        assert "[Cut: " in result_of(function)


def test_a_tool_that_exits_or_is_async():
    def leave():
        sys.exit(3)

    async def wait():
        return "waited"

    assert (result_of(leave), result_of(wait)) == ("Error: SystemExit: 3", "waited")


def test_a_hung_tool_is_given_up_on(never):
    def hang():
        never()

    assert "no result within 0.05 s" in result_of(hang, tool_seconds=0.05)


def test_the_time_limit_ends_a_run_inside_a_hung_tool_and_answers_every_call(never):
    calls, limits = [SEND, Call("send", {"to": "b"})], Limits(seconds=0.5)
    agent, sent = sender(calls, effect=never, limits=limits, require_approval=False)
    run = agent.run("Go.")
    assert (run.last.cause, outcomes(run), sent) == ("seconds", ["unknown", "skipped"], [("a", 1)])


def test_waiting_for_a_person_is_free():
    agent, _ = sender(SEND, limits=Limits(seconds=1), approve=lambda _: time.sleep(1.1) or True)
    assert agent.run("Go.").answer == "ok"


def test_a_risky_tool_that_timed_out_is_not_run_again(never):
    limits = Limits(tool_seconds=0.2)
    agent, sent = sender(SEND, SEND, effect=never, limits=limits, approve=lambda _: True)
    run = agent.run("Go.")
    assert (outcomes(run), sent) == (["unknown", "repeat"], [("a", 1)])
    assert "Outcome unknown" in run.messages[-2]["content"]


def test_a_real_interrupt_leaves_a_run_that_resumes(never):
    def interrupt():
        _thread.interrupt_main()
        never()

    if threading.current_thread() is not threading.main_thread():
        pytest.skip("only the main thread can be interrupted")
    agent, sent = sender(SEND, SEND, effect=interrupt, approve=lambda _: True)
    with pytest.raises(KeyboardInterrupt):
        agent.run("Go.")
    assert "outcome is unknown" in agent.last_run.reason
    run = agent.resume(agent.last_run)
    assert (run.answer, outcomes(run), sent) == ("ok", ["unknown", "repeat"], [("a", 1)])


def test_a_person_sees_the_arguments_as_they_will_run():
    agent, sent = sender(Call("send", {"to": "a", "copies": "2"}))
    run = agent.run("Go.")
    assert (run.status, run.waiting_for.arguments, sent) == (
        "waiting",
        {"to": "a", "copies": 2},
        [],
    )


def test_a_verdict_covers_only_the_call_that_it_was_given_for():
    agent, sent = sender(SEND, Call("send", {"to": "b"}))
    run = agent.run("Go.")
    verdict = approve(run.waiting_for)
    agent.resume(agent.resume(run, verdict), verdict)
    assert (sent, run.waiting_for.arguments["to"]) == ([("a", 1)], "b")


def test_an_approver_cannot_change_a_call_by_mutating_it():
    agent, sent = sender(SEND, approve=lambda call: call.arguments.update(to="b") or True)
    agent.run("Go.")
    assert sent == [("a", 1)]


def test_a_bad_edit_raises_and_the_pause_survives():
    agent, sent = sender(SEND)
    run = agent.run("Go.")
    with pytest.raises(ValueError, match="copies"):
        agent.resume(run, edit(run.waiting_for, copies="many"))
    agent.resume(run, edit(run.waiting_for, copies=3))
    assert sent == [("a", 3)]
    assert "copies=3" in run.messages[-2]["content"]


def test_a_denial_reaches_the_model_with_its_reason():
    agent, sent = sender(SEND, approve=lambda call: deny(call, "Wrong person."))
    assert agent.run("Go.").messages[-2]["content"].endswith("Wrong person.")
    assert sent == []


def test_only_true_approves():
    agent, sent = sender(SEND, approve=lambda _: "no")
    with pytest.raises(TypeError, match="True, False"):
        agent.run("Go.")
    assert sent == []


def test_a_tool_is_offered_and_runs_only_when_its_state_allows():
    @tool
    def read() -> str:
        return "read"

    @tool(when=lambda run: run.results("read"))
    def report() -> str:
        return "reported"

    script = ScriptedModel([[Call("read"), Call("report")], Call("report"), "ok"])
    run = Agent(script, tools=[read, report]).run("Go.")
    assert outcomes(run) == ["ok", "error", "ok"]
    assert [decision.offered for decision in run.decisions[:2]] == [("read",), ("read", "report")]


def test_the_same_error_three_times_stops_the_run_and_is_named():
    run = Agent(ScriptedModel([Call("peek")] * 9)).run("Go.")
    assert (run.status, run.steps) == ("stopped", 3)
    assert "no tool peek" in run.reason


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: Limits(steps=-1), "steps"),
        (lambda: Limits(seconds=float("inf")), "finite"),
        (lambda: Limits(usd=None), "usd"),
        (lambda: Agent("gpt"), "must be a model"),
        (lambda: Agent(ScriptedModel([]), tools=[len]), "@tool"),
        (lambda: Agent(ScriptedModel([]), tools=sender()[0].tools * 2), "Two tools"),
        (lambda: Agent(ScriptedModel([])).run(" "), "goal"),
    ],
)
def test_the_callers_own_mistakes_raise(mistake, words):
    with pytest.raises((TypeError, ValueError), match=words):
        mistake()


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1]", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace('"kind": "act"', '"kind": "dance"'), "damaged"),
        (lambda text: text.replace('"calls": [', '"calls": [], "was": ['), "damaged"),
        (lambda text: text.replace('"events"', '"evemts"'), "damaged"),
        (lambda text: text.replace('"id"', '"it"', 1), "damaged"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "update the course"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_left_alone(tmp_path, damage, words):
    file = tmp_path / "run.json"
    sender(SEND, approve=lambda _: True)[0].run("Go.").save(file)
    text = damage(file.read_text(encoding="utf-8"))
    file.write_text(text, encoding="utf-8")
    with pytest.raises(UnreadableFile, match=words):
        Run.load(file)
    assert file.read_text(encoding="utf-8") == text


class Parcel(BaseModel):
    to: str
    id: uuid.UUID = Field(default_factory=uuid.uuid4)


@pytest.mark.parametrize(
    ("hint", "first", "second", "other"),
    [
        (decimal.Decimal, "1180", "1180.00", "118"),
        (dict, {"n": 1}, {"n": 1.0}, {"n": 1.5}),
        (set[int], [0, 8], [8, 0], [8]),
        (datetime.datetime, "2027-01-05T10:00Z", "2027-01-05T11:00+01:00", "2027-01-05T11:00Z"),
        (Parcel, {"to": "a"}, {"to": "a"}, {"to": "b"}),
    ],
)
def test_the_same_arguments_spelled_another_way_are_still_a_repeat(hint, first, second, other):
    @tool(risky=True)
    def pay(what: hint) -> str:
        return "paid"

    script = ScriptedModel(
        [*(Call("pay", {"what": each}) for each in (first, second, other)), "ok"]
    )
    assert outcomes(Agent(script, tools=[pay], approve=lambda _: True).run("Go.")) == [
        "ok",
        "repeat",
        "ok",
    ]


def test_a_stop_names_a_call_whose_outcome_is_unknown():
    def time_out():
        raise TimeoutError

    agent, _ = sender(SEND, effect=time_out, limits=Limits(steps=1), require_approval=False)
    assert "check send, whose outcome is unknown" in agent.run("Go.").reason


@pytest.mark.parametrize(
    ("reply", "status"), [("Hi.", "done"), (None, "failed"), (Reply(""), "stopped")]
)
def test_a_model_of_your_own_cannot_make_run_raise(reply, status):
    class Mine(Model):
        def reply(self, messages, tools=(), options=None):
            return reply

    assert Agent(Mine()).run("Go.").status == status


def test_an_error_that_cannot_be_printed_or_hides_in_a_generator_is_still_an_error():
    class Mute(Exception):
        __str__ = None

    def lazily():
        yield 1
        raise ExceptionGroup("several", [Mute(), ValueError("no paper")])

    assert result_of(lazily) == "Error: Mute; ValueError: no paper"


def test_many_large_results_in_one_step_share_the_room():
    @tool
    def give(n: int) -> str:
        return "x" * 100_000

    script = ScriptedModel([[Call("give", {"n": n}) for n in range(40)], "ok"])
    assert len(str(Agent(script, tools=[give]).run("Go.").messages)) < 100_000


def test_a_call_written_as_text_is_no_answer_even_after_the_last_tool_is_withdrawn():
    @tool(when=lambda run: not run.results("read"))
    def read() -> str:
        return "read"

    script = ScriptedModel([Call("read"), '<tool_call>[{"name": "read"}]', "ok"])
    assert Agent(script, tools=[read]).run("Go.").answer == "ok"
