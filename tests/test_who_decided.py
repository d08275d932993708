"""Code that wraps a model may make a step with several model calls, or with none."""

from pathlib import Path

import pytest

from agentlib import Agent, Call, Limits, Model, Reply, Run, ScriptedModel, Usage, tool
from agentlib.course import carrying
from agentlib.loop import loop
from agentlib.scenarios.database import database_agent
from agentlib.scenarios.office import PURCHASING, csv_to_sqlite
from agentlib.views import Stepper, trace

both_loops = pytest.mark.parametrize("loop", [loop, carrying.after(9).load()], ids=["ours", "own"])


@tool
def look() -> str:
    """Look."""
    return "Nothing."


class LooksFirst(Model):
    label = "scripted model"

    def __init__(self, looks):
        self.looks = looks

    def reply(self, messages, tools, options):
        if len(messages) < 2 + 2 * self.looks:
            return Reply(calls=(Call("look"),)).made_from([])
        return Reply("Done.", usage=Usage(10, 2))


def test_a_reply_is_charged_with_those_that_it_was_made_from():
    one = Reply(usage=Usage(10, 2, cache_read=4))
    three = one.made_from([one, one.made_from([one, one]), one.made_from([])])
    assert (three.model_calls, three.usage) == (3, Usage(30, 6, cache_read=12))
    assert one.made_from([one, Reply()]).usage is None


@both_loops
def test_a_step_that_code_made_is_named_and_is_no_model_call(loop):
    stepper = Stepper(Agent(LooksFirst(1), tools=[look], loop=loop), "Go.")
    stepper.go_on()
    assert "Code, not the model, asks for look." in stepper.card.value
    assert "0 model calls. 1 step decided by code." in stepper.side.value
    stepper.go_to_end()
    stepper.run.save("run.json")
    run = Run.load("run.json")
    assert (run.steps, run.model_calls, run.tokens) == (2, 1, 12)
    assert "1 step decided by code, and 1 by the scripted model." in trace(run).markup
    assert "1 model call in 2 steps, under the limit of 10" in trace(run).markup


@both_loops
def test_a_loop_of_steps_that_code_made_still_ends(loop):
    run = Agent(LooksFirst(1000), tools=[look], limits=Limits(steps=4), loop=loop).run("Go.")
    assert (run.last.cause, run.steps, run.model_calls) == ("steps", 4, 0)


class Varies(ScriptedModel):
    def reply(self, *_):
        return self.script.pop(0)


def test_an_answer_says_so_if_the_vote_found_no_agreement():
    model = Varies(
        [*(Call("query", {"sql": f"SELECT {n} FROM teams"}) for n in range(1, 7)), "One."]
    )
    run = database_agent(csv_to_sqlite(PURCHASING, Path("a.sqlite")), model, votes=2).run("Teams?")
    assert run.answer.startswith("One.") and "did not agree" in run.answer


def test_a_step_that_code_made_is_still_that_in_a_file_of_format_3():
    run = Run.load(Path(__file__).parent / "samples" / "run-v3.json")
    assert (run.steps, run.model_calls) == (2, 1)


def test_running_the_winner_of_a_vote_again_is_no_model_call():
    queries = ["SELECT name, id FROM teams", "SELECT name FROM teams"]
    model = Varies([*(Call("query", {"sql": sql}) for sql in queries), "Five teams."])
    run = database_agent(csv_to_sqlite(PURCHASING, Path("a.sqlite")), model, votes=2).run("Teams?")
    assert (run.answer, run.steps, run.model_calls) == ("Five teams.", 4, 3)
    assert "Code, not the model" in trace(run).markup and "Thinking" not in trace(run).markup


@pytest.mark.parametrize("name", ["runs-v1/quotes.json", "run-v2.json"])
def test_in_an_older_file_each_step_is_one_model_call(name):
    Path("run.json").write_bytes((Path(__file__).parent / "samples" / name).read_bytes())
    run = Run.load("run.json")
    assert run.model_calls == run.steps > 0
