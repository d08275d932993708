from functools import partial
from typing import Any

from agentlib import Call, Reply
from agentlib.course.examiner import Examiner
from agentlib.course.exercise import Exercise, attempt, expect
from agentlib.course.quiz import Question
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
    model = Examiner(case, ["Hello!", "Until next time."])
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
    history = [*OPENING, *first, asks(FRIDAY), tool_result(FRIDAY, "sun")]
    for name, expected, mistake in [
        ("rooms", ["Room 2"], "Look at every call's name, and find its result by id, not place."),
        ("weather", ["rain", "sun"], "A tool can be called more than once. Collect every id."),
        ("lunch", [], "For a tool that was never called, return an empty list."),
    ]:
        case = f"`{name}`, where weather and rooms were asked together, then weather again"
        expect(attempt(partial(results_of, history, name), case, NO_KEY), expected, case, mistake)


EXERCISES = [
    Exercise(
        "chat",
        verify_chat,
        [
            "`[*history, user(text)]` is a new list with one more message at the end.",
            "Pass that list to `model.reply`, and put the reply's `.message` after it.",
        ],
    ),
    Exercise(
        "unanswered",
        verify_unanswered,
        [
            "Make two passes: one for the ids that were asked, one for the ids that were answered.",
            'Asked: `call["id"]` for each call in `message.get("tool_calls", [])`. Answered: '
            '`message["tool_call_id"]` where the role is `"tool"`.',
        ],
    ),
    Exercise(
        "results_of",
        verify_results_of,
        [
            'The name is in the call, at `call["function"]["name"]`. The id leads to the result.',
            "Collect the ids of the calls with that name, then keep the results with those ids.",
        ],
    ),
]

QUIZ = [
    Question(
        "On your tenth turn in a chat, what is the model sent?",
        ("All the messages so far", "It keeps nothing, so the history goes with every request."),
        {
            "Only your newest message": "Then it would forget, as it did at the top of the lesson.",
            "Your newest message and its own last one": "It would know nothing of the eight "
            "turns before.",
        },
    ),
    Question(
        "Which role does a tool call have?",
        ("`assistant`", "The model writes it, so it is an assistant message with `tool_calls`."),
        {
            "`tool`": "That is the role of the result, which your code writes.",
            "`system`": "That role holds your instructions.",
            "`function_call`": "There are four roles, and this is not one of them.",
        },
    ),
    Question(
        "A tool result says that B quoted 5 dollars. How does the model check that the tool ran?",
        (
            "It cannot: it has only the message",
            "You typed a result by hand and it was believed. What you put there is its world.",
        ),
        {
            "It compares the call's id": "The id pairs a result with a call. Anyone can copy it.",
            "The server runs the tool a second time": "The server has never seen your function.",
        },
    ),
    Question(
        "A nightly job starts an agent, and no person is there. Where does the task go?",
        (
            "In a `user` message, as always",
            "`user` means whoever sets the task, person or program.",
        ),
        {
            "In a `tool` message, since a program wrote it": "A tool message must answer a call, "
            "and nothing has been called yet.",
            "In an `assistant` message": "The model would read that as its own words.",
        },
    ),
]
