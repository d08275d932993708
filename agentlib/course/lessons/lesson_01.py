from functools import partial
from typing import Any

from agentlib import Call, Reply
from agentlib.course.examiner import Examiner
from agentlib.course.exercise import Exercise, attempt, expect
from agentlib.messages import Message, system, tool_result, user

TUESDAY = Call("weather", {"day": "Tue"}, "w1")
FRIDAY = Call("weather", {"day": "Fri"}, "a2")
ROOMS = Call("rooms", {}, "r1")
OPENING = [system("You plan meetings."), user("Find a dry day and a free room.")]
NO_KEY = 'Not every message has every key: `message.get("tool_calls", [])` allows for that.'


def asks(*calls: Call) -> Message:
    return Reply(calls=calls).message


def verify_chat(chat: Any) -> None:
    earlier = [system("Be brief."), user("Hello."), Reply("Hello!").message]
    history, case = list(earlier), "a history of three messages, and the text 'Goodbye.'"
    model = Examiner(case, ["Until next time."])
    after = chat(model, history, "Goodbye.")
    sent = [*earlier, user("Goodbye.")]
    why = "Call the model once, with the whole history and then the new user message."
    expect(model.requests, [sent], f"{case}: what the model was sent", why)
    why = "Return the history, the user message and `reply.message`, in one list."
    expect(after, [*sent, Reply("Until next time.").message], case, why)
    why = "`append` and `+=` change the caller's list. Build a new one."
    expect(history, earlier, f"{case}: `history` afterwards", why)


def verify_unanswered(unanswered: Any) -> None:
    ids = list("qwertyuiop")  # so many that a set cannot have them in order by luck
    cases = [
        ("no calls at all", [], [], "With no calls, return an empty list."),
        ("one call, w1, and no result", [asks(TUESDAY)], ["w1"], 'Return each call\'s `"id"`.'),
        (
            "one call and its result",
            [asks(TUESDAY), tool_result(TUESDAY, "rain")],
            [],
            "Leave out the ids that some result's `tool_call_id` names.",
        ),
        (
            "calls w1, r1 and a2 in one message, and a result for r1 only",
            [asks(TUESDAY, ROOMS, FRIDAY), tool_result(ROOMS, "Room 2")],
            ["w1", "a2"],
            "Look at every call in a message, match results by id, and keep the order asked.",
        ),
        (
            "ten calls in one message, and no result",
            [asks(*(Call("rooms", {}, each) for each in ids))],
            ids,
            "Use a list to keep the order asked. A set loses it.",
        ),
    ]
    for case, messages, expected, mistake in cases:
        found = attempt(partial(unanswered, OPENING + messages), case, NO_KEY)
        expect(found, expected, case, mistake)


def verify_results_of(results_of: Any) -> None:
    first = [asks(TUESDAY, ROOMS), tool_result(ROOMS, "Room 2"), tool_result(TUESDAY, "rain")]
    history = [*OPENING, *first, asks(FRIDAY), tool_result(FRIDAY, "fog")]
    for name, expected, mistake in [
        ("rooms", ["Room 2"], "Look at every call's name, and find its result by id, not place."),
        ("weather", ["rain", "fog"], "A tool can be called more than once. Collect every id."),
        ("lunch", [], "For a tool that was never called, return an empty list."),
    ]:
        case = f"`{name}`, where weather and rooms were asked together, then weather again"
        expect(attempt(partial(results_of, history, name), case, NO_KEY), expected, case, mistake)


EXERCISES = [
    Exercise("chat", verify_chat),
    Exercise("unanswered", verify_unanswered),
    Exercise("results_of", verify_results_of),
]
