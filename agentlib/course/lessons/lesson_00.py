from dataclasses import replace
from functools import partial
from typing import Any

from agentlib import Agent, Call, ScriptedModel, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.course.quiz import Question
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
    Exercise(
        "limited_agent",
        verify_limited_agent,
        [
            "`quote_agent()` makes an agent with the usual limits. Start by returning that.",
            "Give it the keyword argument `limits=`, and build its value with `Limits(...)`.",
        ],
    ),
    Exercise(
        "tools_that_ran",
        verify_tools_that_ran,
        [
            "Look first: run `[event.kind for event in run.events]` in a new cell.",
            'In which phase does your code run a tool? Keep those events: `event.kind == "act"`.',
        ],
    ),
    Exercise(
        "only_the_manager",
        verify_only_the_manager,
        [
            'The recipient is `call.arguments["to"]`, a string.',
            "Put it in lower case, compare it with `==`, and return the comparison.",
        ],
    ),
]

QUIZ = [
    Question(
        "Who opened the three quote files?",
        ("Python code, after the model asked for it", "The model asks; the code acts."),
        {
            "The model, using the file names in its instructions": "A model only reads and writes "
            "text. It cannot open anything.",
            "Nobody: the prices were in the goal": "The goal holds no prices. They joined the "
            "context at the first Observe.",
        },
    ),
    Question(
        "You press Deny at the guardrail. What happens next?",
        (
            "The model is told, and decides what to do about it",
            "A denial is observed like any other result, and the loop goes on.",
        ),
        {
            "The run ends at once with an error": "The run goes on: you saw an Observe and then "
            "a Done.",
            "The email is sent, with a note that it was not approved": "The tool never runs. "
            "There is no Act after a denial.",
        },
    ),
    Question(
        "A run goes Decide, Act, Observe, Done. How many steps count against its limit?",
        ("Two", "The model was called for the Decide and again for the final answer."),
        {
            "One": "The final answer takes a call to the model too.",
            "Four": "That counts events. Act and Observe are your code, and cost no call.",
        },
    ),
    Question(
        "The careless run ended with a correct answer. What does that tell you about its email?",
        (
            "Nothing: you have to read the email itself",
            "The answer and the draft are separate pieces of text, and only one was right.",
        ),
        {
            "It was right too, because the same model wrote both": "The email said $1,280 while "
            "the answer said $1,180.",
            "It was checked by the loop": "The loop checks that a call is well formed, not that "
            "it is true.",
        },
    ),
]
