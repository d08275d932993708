import tempfile
from copy import deepcopy
from pathlib import Path
from typing import Any

from agentlib import Agent, Call, ScriptedModel, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.events import Observe
from agentlib.messages import Reply, system, tool_result, user


def verify_inbox(inbox: Any) -> None:
    @tool(risky=True)
    def pay(amount: int) -> str:
        """Pay a bill."""
        return "Paid."

    with tempfile.TemporaryDirectory() as name:
        folder, waiting = Path(name), []
        Agent(ScriptedModel(["Hello."])).run("Hi.").save(folder / "a.json")
        why = "A run that is over has nothing to judge."
        expect(attempt(lambda: inbox(folder), "one finished run", why), [], "one finished run", why)
        for stem, amount in [("c", 5), ("d", 70)]:
            run = Agent(ScriptedModel([Call("pay", {"amount": amount})]), tools=[pay]).run("Pay.")
            run.save(folder / f"{stem}.json")
            if call := run.waiting_for:
                waiting.append({"url": f"/runs/{stem}", "call_id": call.id, "text": str(call)})
        why = "The address is the file's name without `.json`, and the rest is from `waiting_for`."
        expect(sorted(inbox(folder), key=lambda each: each["url"]), waiting, "two pauses", why)
        (folder / "b.json").write_text('{"half', encoding="utf-8")
        case, why = "a damaged file among them", "Catch the error for each file, and go on."
        expect(len(attempt(lambda: inbox(folder), case, why)), 2, case, why)


def verify_attributes_of(attributes_of: Any) -> None:
    call, private = Call("lookup", {"who": "a patient"}), "a patient's diagnosis"
    cases = [
        (Observe(call, private), "lookup", "A call that worked has two attributes, and no error."),
        (Observe(call, private, "error"), "lookup", "Give the outcome. The result is private."),
        (Observe(call, private, "denied"), "lookup", "Every outcome but `ok` is an `error.type`."),
        (Observe(Call(private), "", "error"), "unknown", "That name is the model's own text."),
    ]
    for event, name, why in cases:
        wanted = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
        wanted |= {} if event.outcome == "ok" else {"error.type": event.outcome}
        expect(attributes_of(event, ["lookup"]), wanted, f"{event.call}: {event.outcome}", why)


def verify_with_clock(with_clock: Any) -> None:
    call = Call("stock", {}, "one")
    history = [system("Keep the store."), user("Is it open?")]
    later = [*history, Reply(calls=(call,)).message, tool_result(call, "3")]
    for messages, now in [(history, "14:05"), (later, "14:06")]:
        given, case = deepcopy(messages), f"{len(messages)} messages at {now}"
        sent = with_clock(given, now)
        expect(given, messages, case, "You changed the run's own list. Make a new one.")
        why = "The cache ends at the first change, so the time must come after the history."
        expect(sent[: len(messages)], messages, case, why)
        added = [each for each in sent[len(messages) :] if each.get("role") in ("user", "system")]
        if not any(now in each["content"] for each in added):
            wanted = f"a user or system message with {now}"
            fail(repr(sent), wanted, case, "The model is not told the time.")


EXERCISES = [
    Exercise("inbox", verify_inbox),
    Exercise("attributes_of", verify_attributes_of),
    Exercise("with_clock", verify_with_clock),
]
