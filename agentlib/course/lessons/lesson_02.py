from contextlib import suppress
from functools import partial
from typing import Any

from agentlib import Tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.course.quiz import Question


def verify_required(required: Any) -> None:
    def book(room: str, day: str, hours: int = 1) -> None: ...
    def search(words: str, limit: int = 0, region: str | None = None) -> None: ...
    def ping() -> None: ...

    why = "Return a list of the names that have no default, in the function's order."
    expect(required(book), ["room", "day"], "`book(room, day, hours=1)`", why)
    why = "`0` and `None` are defaults too. Compare with `inspect.Parameter.empty`."
    expect(required(search), ["words"], "`search(words, limit=0, region=None)`", why)
    expect(required(ping), [], "`ping()`", "With no parameters, return an empty list.")


def verify_shipping_cost(shipping_cost: Any) -> None:
    if not isinstance(shipping_cost, Tool):
        with suppress(TypeError):
            shipping_cost(1, "standard")  # an untouched exercise raises NotImplementedError here
        fail("a plain function", "a tool", "", "Give it type hints, and put `@tool` above it.")
    case, properties = "its definition", shipping_cost.parameters["properties"]
    if not shipping_cost.description:
        fail("no description", "a description", case, "Add a docstring: the model reads it.")
    expect(list(properties), ["desks", "speed"], case, "Keep the two parameters' names.")
    expect(properties["desks"].get("type"), "integer", case, "A whole number is `desks: int`.")
    speeds = sorted(properties["speed"].get("enum", []))
    expect(speeds, ["express", "standard"], case, "A `Literal[...]` hint lists the choices.")
    needed = shipping_cost.parameters.get("required", [])
    expect(needed, ["desks"], "its required parameters", "Give `speed`, and only it, a default.")
    cases: list[tuple[dict[str, object], int]] = [
        ({"desks": 7}, 105),
        ({"desks": 3, "speed": "express"}, 120),
    ]
    for arguments, cost in cases:
        why = "It costs 15 for each desk, or 40 for each by express."
        expect(shipping_cost(**arguments), cost, f"`{arguments}`", why)
    for desks in (0, -2):
        try:
            cost = shipping_cost(**shipping_cost.validate({"desks": desks}))
        except ValueError as error:
            if not str(error):
                why = "Give the ValueError a message: it is all that the model gets to read."
                fail("no message", "a message", f"{desks} desks", why)
            continue
        fail(repr(cost), "a ValueError", f"{desks} desks", "Refuse fewer than one desk.")


def verify_dispatch_text(dispatch_text: Any) -> None:
    def stock(item: str) -> dict[str, object]:
        if item != "lamp":
            raise LookupError(f"we do not sell {item}")
        return {"item": item, "available": True}

    def run(name: str, arguments: str, mistake: str) -> tuple[Any, str]:
        case = f"the tool `{name}` with the text `{arguments}`"
        return attempt(
            partial(dispatch_text, {"stock": stock}, name, arguments), case, mistake
        ), case

    why = "Parse the text with `json.loads`, pass it with `**`, and `json.dumps` the result."
    result, case = run("stock", '{"item": "lamp"}', why)
    expect(result, '{"item": "lamp", "available": true}', case, why)
    for name, arguments, words, mistake in [
        ("price", "{}", "price", "Check that the name is in `tools`, and say which name is not."),
        ("stock", '{"item": "la', "", "`json.loads` raises on broken JSON. Catch that too."),
        ("stock", '["lamp"]', "", "Valid JSON is not always an object."),
        ("stock", '{"thing": "lamp"}', "thing", "Catch the error, and pass on its message."),
        ("stock", '{"item": "sofa"}', "do not sell", "Catch any `Exception`; pass on its message."),
    ]:
        result, case = run(name, arguments, mistake)
        if not (isinstance(result, str) and result.startswith("Error") and words in result):
            wanted = "text that begins with Error" + f" and mentions '{words}'" * bool(words)
            fail(repr(result), wanted, case, mistake)


EXERCISES = [
    Exercise(
        "required",
        verify_required,
        [
            "`hints` in this lesson loops over the same parameters. Start from a copy of it.",
            "Keep a name when `each.default is inspect.Parameter.empty`.",
        ],
    ),
    Exercise(
        "shipping_cost",
        verify_shipping_cost,
        [
            "`delivery_days` has all four things: the decorator, hints, a default and a docstring.",
            'The second parameter is `speed: Literal["standard", "express"] = "standard"`.',
        ],
    ),
    Exercise(
        "dispatch_text",
        verify_dispatch_text,
        [
            "Start from `dispatch`. The new step is `json.loads(arguments)`, which can fail.",
            "Put the parsing, the call and `json.dumps` inside `try`, and put the exception's "
            "message in the text that you return.",
        ],
    ),
]

QUIZ = [
    Question(
        "You fix a bug inside a tool's body. What changes in the next request?",
        ("Nothing, until the tool has run", "Only the definition travels, and later the result."),
        {
            "The definition's schema": "The schema comes from the parameters, not the body.",
            "The copy of the code that the model holds": "The model never sees the code.",
        },
    ),
    Question(
        "An agent has 20 tools, and a run takes 5 steps. How many definitions are sent in all?",
        ("100", "All 20 go with each of the 5 requests, used or not."),
        {
            "20": "That would need a model that remembers the first request.",
            "One for each tool that is called": "The model can only choose among tools that it "
            "has been shown, so all of them go.",
        },
    ),
    Question(
        "A tool raises `FileNotFoundError`. What should the dispatcher do?",
        (
            "Return the message as that call's result",
            "The call is answered, and the model can try something else or tell the user.",
        ),
        {
            "Skip the call and ask the model again": "That leaves a call with no result, and a "
            "strict server refuses the history.",
            "Return an empty string, so that the model is not confused": "The model would take it "
            "that the file is empty, and go on from a falsehood.",
        },
    ),
    Question(
        "A call to `send_email` has passed validation. What do you now know?",
        (
            "Its arguments have the right names and types",
            "That is all that a schema can say about it.",
        ),
        {
            "It goes to the right person": "A stranger's address is a string too.",
            "Its figures match the quotes that were read": "Validation never looks at the quotes.",
        },
    ),
]
