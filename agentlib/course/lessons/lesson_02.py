from contextlib import suppress
from functools import partial
from typing import Any

from agentlib import Call, Reply, Tool
from agentlib.course.exercise import Exercise, attempt, expect, fail


def verify_parse_reply(parse_reply: Any) -> None:
    def block(inside: str) -> str:
        return f"<tool_call>\n{inside}\n</tool_call>"

    lamp, ping = '{"name": "stock", "arguments": {"item": "lamp"}}', '{"name": "ping"}'
    asked = Call("stock", {"item": "lamp"})
    cases: list[tuple[str, str, list[Call], str]] = [
        ("We have 4. ", "We have 4.", [], "With no tags, it is all text: strip it."),
        (block(lamp), "", [asked], "Parse what stands between the tags, which may span lines."),
        (f"Let me see.\n{block(lamp)}", "Let me see.", [asked], "Keep the text outside the tags."),
        (block(lamp) * 2, "", [asked] * 2, "There can be several calls: match each on its own."),
        (block(ping), "", [Call("ping")], "A call with no `arguments` has none."),
        (lamp, lamp, [], "JSON outside the tags is only text, and must never run."),
    ]
    for raw, text, calls, mistake in cases:
        found = attempt(partial(parse_reply, raw), repr(raw), mistake)
        if not isinstance(found, Reply):
            fail(repr(found), "a Reply", repr(raw), "Return `Reply(text, calls)`.")
        expect((found.text, list(found.calls)), (text, calls), repr(raw), mistake)
    why = "A model can write anything between the tags. Give that call a `problem`, and go on."
    for broken in (lamp[:-9], '["stock"]', '{"name": "stock", "arguments": "lamp"}'):
        raw = block(broken) + block(lamp)
        found = attempt(partial(parse_reply, raw), repr(raw), why)
        problems = [bool(call.problem) for call in found.calls]
        expect(problems, [True, False], f"which calls have a problem, in {raw!r}", why)
    raw, why = block(lamp) + block(lamp)[:30], "A block may be cut short before its closing tag."
    found = attempt(partial(parse_reply, raw), repr(raw), why)
    problems = [bool(call.problem) for call in found.calls]
    expect((found.text, problems), ("", [False, True]), f"the text and problems of {raw!r}", why)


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
            if "desk" not in str(error).lower():
                why = (
                    "Give the ValueError a message about the desks: it is all that the model reads."
                )
                fail(repr(str(error)), "a message that says what to change", f"{desks} desks", why)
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
    Exercise("parse_reply", verify_parse_reply),
    Exercise("shipping_cost", verify_shipping_cost),
    Exercise("dispatch_text", verify_dispatch_text),
]
