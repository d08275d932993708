from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

from agentlib import Agent, Call, Limits, Reply, ScriptedModel
from agentlib.course.examiner import Examiner
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.messages import system, tool_result, user
from agentlib.models.normalize import Decision


def verify_steps_by_agent(steps_by_agent: Any) -> None:
    def boss(name: str, child: Agent, times: int = 1) -> Agent:
        script = ScriptedModel([*[Call(name, {"task": "Help."})] * times, "Done."])
        return Agent(script, tools=[child.as_tool(name, "Helps.")])

    clerk = Agent(ScriptedModel(["Done."]))
    successor = Agent(ScriptedModel(["", "Done."])).as_hand_off("expert", "Takes over.")
    for agent, expected, case, mistake in [
        (clerk, {"lead": 1}, "an agent that answers at once", "The final answer is a step too."),
        (
            boss("clerk", clerk, times=2),
            {"lead": 3, "clerk": 2},
            "a lead that asks a clerk twice",
            "Ask `run.upto(n)` who was at work just before each step, and add the steps up.",
        ),
        (
            boss("buyer", boss("clerk", clerk)),
            {"lead": 2, "buyer": 2, "clerk": 1},
            "a lead that asks a buyer, who asks a clerk",
            "The agent at work is the last name of the route.",
        ),
        (
            replace(boss("clerk", clerk), limits=Limits(steps=2)),
            {"lead": 1, "clerk": 1},
            "a run that stops after two steps",
            "A run that ends at a limit has a Done with no `decision`, which is not a step.",
        ),
        (
            Agent(ScriptedModel([Call("expert")]), tools=[successor]),
            {"lead": 1, "expert": 1},
            "a hand-off to an expert",
            "After a hand-off, the answer is not the lead's. Use the route for the Done too.",
        ),
    ]:
        expect(steps_by_agent(agent.run("Order lamps.")), expected, case, mistake)


def verify_without_tools(without_tools: Any) -> None:
    call = Call("read_payroll", id="call_1")
    opening = [system("Be brief."), user("Can we afford lamps?")]
    result, closing = tool_result(call, "Salaries: private"), Reply("We can.").message
    for said, case, mistake in [
        ("", "a call and its result", "Drop results, and any message with nothing left to say."),
        ("Let me look.", "words and a call", 'Keep the words beside a call; drop `"tool_calls"`.'),
    ]:
        messages = [*opening, Reply(said, (call,)).message, result, closing]
        given = deepcopy(messages)
        found = without_tools(given)
        expect(given, messages, case, "You changed the original messages. Build new dicts.")
        expect(found, [*opening, *[Reply(said).message] * bool(said), closing], case, mistake)


def verify_triage(triage: Any) -> None:
    message, handled = "My lamp came broken.", []

    def desk(name: str) -> Callable[[str], str]:
        def handle(text: str) -> str:
            handled.append((name, text))
            return f"{name} has it"

        handle.__doc__ = f"Deals with {name}."
        return handle

    desks = {name: desk(name) for name in ("sales", "returns", "person")}
    cases: list[tuple[Decision, str, str]] = [
        (Call("returns"), "returns", "Call the desk that the model chose, and return its result."),
        (Call("sales", {"text": "Free lamps!"}), "sales", "Pass on the customer's own words."),
        ([Call("returns"), Call("sales")], "returns", "A workflow takes one path: the first call."),
        ("I am not sure.", "person", "If the model makes no call, a person gets the message."),
        (Call("refunds"), "person", "A model can name a desk that does not exist."),
    ]
    for decision, name, mistake in cases:
        handled.clear()
        model = Examiner(case := f"a model that decides {decision}", [decision])
        found = attempt(partial(triage, model, desks, message), case, mistake)
        expect((found, handled), (f"{name} has it", [(name, message)]), case, mistake)
        why = "Call the model once, with the message and a definition for each desk."
        expect([list(each) for each in model.offered], [list(desks)], "the tools offered", why)
        about = model.offered[0]["sales"]
        why = "The model chooses by the description, so use the docstring. It fills in nothing."
        shown = about.get("description"), about["parameters"].get("properties", {})
        expect(shown, ("Deals with sales.", {}), "the description and parameters of `sales`", why)
        if message not in str(model.requests):
            fail(str(model.requests), "a request with the message in it", case, why)


EXERCISES = [
    Exercise("steps_by_agent", verify_steps_by_agent),
    Exercise("without_tools", verify_without_tools),
    Exercise("triage", verify_triage),
]
