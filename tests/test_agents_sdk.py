"""The OpenAI Agents SDK as an oracle: from one script, both loops must make the same calls."""

import asyncio
import inspect
from dataclasses import replace
from functools import wraps

import agents
import pytest

from agentlib import Agent, Call, Limits, ScriptedModel, SimulatedModel
from agentlib.course.wire import PracticeServer
from agentlib.messages import exchanges
from agentlib.scenarios.quotes import GOAL, INSTRUCTIONS, Outbox, quote_tools, simulated_model
from agentlib.tools import as_text

agents.set_tracing_disabled(True)
READ = Call("read_quotes")


def send(to):
    return Call("send_email", {"to": to, "subject": "Desks", "body": "B: $1,180. Grüße"})


def watched(folder):
    """The quote tools, and the list in which they note each time that they really run."""
    ran = []

    def watch(tool):
        @wraps(tool.function)
        def function(*args, **kwargs):
            ran.append((tool.name, inspect.signature(function).bind(*args, **kwargs).arguments))
            return as_text(tool(*args, **kwargs))

        return replace(tool, function=function)

    return [watch(each) for each in quote_tools(outbox=Outbox(folder))], ran


def sdk_agent(model, tools, name="buyer", instructions=INSTRUCTIONS, **options):
    server = PracticeServer(model)
    agent = agents.Agent(
        name=name,
        instructions=instructions,
        tools=[agents.function_tool(each.function, needs_approval=each.risky) for each in tools],
        model=agents.OpenAIChatCompletionsModel("practice", server.async_client()),
        **options,
    )
    return agent, server


def sdk_run(agent, approved=True, turns=10):
    async def go():
        result = await agents.Runner.run(agent, GOAL, max_turns=turns)
        while result.interruptions:
            state = result.to_state()
            for waiting in result.interruptions:
                (state.approve if approved else state.reject)(waiting)
            result = await agents.Runner.run(agent, state)
        return result.final_output

    return asyncio.run(go())


MODELS = {
    "no call": ScriptedModel(["Nothing to do."]),
    "read, then send": ScriptedModel([READ, send("a@example.com"), "Sent."]),
    "two in one step": ScriptedModel([[READ, send("a@example.com")], "Sent."]),
    "two emails": ScriptedModel([READ, READ, send("a@example.com"), send("b@example.com"), "Ok."]),
}


@pytest.mark.parametrize("approved", [True, False])
@pytest.mark.parametrize("name", MODELS)
def test_both_make_the_same_calls_from_the_same_script(name, approved, tmp_path):
    (our_tools, we_ran), (their_tools, they_ran) = watched(tmp_path / "a"), watched(tmp_path / "b")
    run = Agent(MODELS[name], INSTRUCTIONS, our_tools, approve=lambda call: approved).run(GOAL)
    agent, server = sdk_agent(MODELS[name], their_tools)
    assert sdk_run(agent, approved) == run.answer
    assert (they_ran, len(server.requests)) == (we_ran, run.steps)
    scripted = [call for reply in MODELS[name].script for call in reply.calls]
    assert we_ran == [(c.name, c.arguments) for c in scripted if approved or c.name == READ.name]
    if approved:
        assert list(exchanges(server.requests[-1]["messages"])) == list(exchanges(run.messages))


def test_both_solve_the_quote_task_alike(tmp_path):
    (our_tools, we_ran), (their_tools, they_ran) = watched(tmp_path / "a"), watched(tmp_path / "b")
    run = Agent(simulated_model(), INSTRUCTIONS, our_tools, approve=lambda call: True).run(GOAL)
    assert sdk_run(sdk_agent(simulated_model(), their_tools)[0]) == run.answer
    assert they_ran == we_ran and "$1,180" in we_ran[1][1]["body"]


def test_max_turns_stops_where_our_step_limit_does(tmp_path):
    model, (tools, _) = SimulatedModel(lambda scene: READ), watched(tmp_path)
    agent, server = sdk_agent(model, tools)
    with pytest.raises(agents.MaxTurnsExceeded):
        sdk_run(agent, turns=4)
    run = Agent(model, tools=tools, limits=Limits(steps=4)).run(GOAL)
    assert len(server.requests) == run.steps == 4


def test_the_sdk_counts_a_childs_turns_apart_as_lesson_12_says(tmp_path):
    child, childs = sdk_agent(ScriptedModel([READ] * 4 + ["B."]), watched(tmp_path)[0])
    lead, leads = sdk_agent(ScriptedModel([Call("analyst", {"input": "Go."}), "Done."]), [])
    lead.tools = [child.as_tool("analyst", "Compares.")]
    assert sdk_run(lead, turns=2) == "Done."
    assert (len(leads.requests), len(childs.requests)) == (2, 5)


def test_a_hand_off_swaps_the_same_things_in_both(tmp_path):
    tools, _ = watched(tmp_path)
    first, second = ScriptedModel([Call("transfer_to_desk")]), ScriptedModel(["", READ, "B."])
    desk, server = sdk_agent(second, tools, "desk")
    answer = sdk_run(sdk_agent(first, [], instructions="Route.", handoffs=[desk])[0])
    door = Agent(second, INSTRUCTIONS, tools).as_hand_off("transfer_to_desk", "")
    run = Agent(first, "Route.", [door]).run(GOAL)
    theirs, ours = server.requests[-1]["messages"], run.messages[:-1]
    assert answer == run.answer == "B." and theirs[:2] == ours[:2]
    assert [each["role"] for each in theirs] == [each["role"] for each in ours]


def test_the_names_in_lesson_12s_table_exist():
    for owner, names in [
        (agents.Agent, {"output_type", "output_guardrails", "mcp_servers", "handoffs"}),
        (agents.Runner.run, {"max_turns", "session"}),
        (agents.function_tool, {"needs_approval", "tool_input_guardrails"}),
    ]:
        assert names <= set(inspect.signature(owner).parameters)
    assert {"to_json", "from_json"} <= set(dir(agents.RunState))
    assert "to_input_list" in dir(agents.RunResult)
