from dataclasses import replace
from functools import partial
from typing import Any

from agentlib import Agent, Call, ScriptedModel, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.scenarios.quotes import GOAL, simulated_model


def verify_limited_agent(limited_agent: Any) -> None:
    for steps in (2, 7):
        case = f"`limited_agent({steps})`"
        why = "Pass `limits=Limits(steps=steps)`, with the number that you were given."
        agent = attempt(partial(limited_agent, steps), case, why)
        if not isinstance(agent, Agent):
            fail(repr(agent), "an agent", case, "Return the agent itself, without running it.")
        run = attempt(partial(replace(agent, model=simulated_model(reread=1)).run, GOAL), case, why)
        expect(run.steps, steps, f"model calls of {case}, with a model that never stops", why)


def verify_tools_that_ran(tools_that_ran: Any) -> None:
    @tool
    def look() -> str:
        return "one parcel"

    @tool(risky=True)
    def ship() -> str:
        return "shipped"

    cases = [
        (["look"], True, ["look"], 'Take `event.call.name` from the events of kind `"act"` only.'),
        (["ship", "look", "look"], True, ["ship", "look", "look"], "Keep the order and repeats."),
        (["look", "ship"], False, ["look"], 'A denied call is observed too, but has no `"act"`.'),
    ]
    for asked, approved, expected, mistake in cases:
        model = ScriptedModel([*map(Call, asked), "Done."])
        agent = Agent(model, tools=[look, ship], approve=lambda _: False)
        run = replace(agent, require_approval=not approved).run("Ship the parcel.")
        case = f"a run that asks for {', '.join(asked)}" + ", and ship is denied" * (not approved)
        why = "Read `event.kind` first, with a dot. Not every kind of event has a `call`."
        found = attempt(partial(tools_that_ran, run), case, why)
        expect(found, expected, case, mistake)


def verify_only_the_manager(only_the_manager: Any) -> None:
    whole = "Compare the whole address with `==`: a stranger's can contain the manager's."
    for to, expected, mistake in [
        ("manager@example.com", True, 'Compare `call.arguments["to"]` with the address.'),
        ("sales@example.com", False, "Only the `to` argument counts, and only the manager passes."),
        ("Manager@Example.com", True, "Capitals should not matter: try `.lower()`."),
        ("not-the-manager@example.com", False, whole),
        ("manager@example.com.example.org", False, whole),
    ]:
        call = Call("send_email", {"to": to, "subject": "Desks", "body": "For manager@example.com"})
        expect(only_the_manager(call), expected, f"an email to {to}", mistake)


EXERCISES = [
    Exercise("limited_agent", verify_limited_agent),
    Exercise("tools_that_ran", verify_tools_that_ran),
    Exercise("only_the_manager", verify_only_the_manager),
]
