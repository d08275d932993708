from copy import deepcopy
from functools import partial
from typing import Any

from agentlib import Call, Reply
from agentlib.course.exercise import Exercise, attempt, expect
from agentlib.course.quiz import Question
from agentlib.messages import system, tool_result, user

DROPPED = "[dropped]"


def verify_blank_old_results(blank_old_results: Any) -> None:
    oak, ash, elm = (Call("look", {"at": tree}, tree) for tree in ("oak", "ash", "elm"))
    history = [system("Be brief."), user("Which is tallest?"), Reply(calls=(oak,)).message]
    history += [tool_result(oak, "20 m"), Reply("Two more.", (ash, elm)).message]
    history += [tool_result(ash, "25 m"), tool_result(elm, "30 m"), Reply("The elm.").message]
    newest = "Count tool results only, and leave the newest `keep` of them alone."
    for keep, contents, mistake in [
        (1, [DROPPED, DROPPED, "30 m"], newest),
        (2, [DROPPED, "25 m", "30 m"], newest),
        (0, [DROPPED] * 3, "With `keep=0` they all go. Mind that `[:-0]` is an empty slice."),
        (4, ["20 m", "25 m", "30 m"], "With fewer results than `keep`, none is dropped."),
    ]:
        given, case = deepcopy(history), f"keep={keep}, on a history with three results"
        found = blank_old_results(given, keep)
        expect(
            found and [m["content"] for m in found if m["role"] == "tool"], contents, case, mistake
        )
        left = iter(contents)
        whole = [m | {"content": next(left)} if m["role"] == "tool" else m for m in history]
        expect(found, whole, case, "Keep every message, and each result's `tool_call_id`.")
        expect(given, history, case, "You changed the history itself. Change a copy of a message.")


def verify_only_allowed(only_allowed: Any) -> None:
    allowed = {"name", "total", "contact", "items"}
    desk = {"name": "desk", "margin": 0.4}
    cases: list[tuple[Any, Any, str]] = [
        ({"name": "Ash", "iban": "X"}, {"name": "Ash"}, "Keep a key only if it is in `allowed`."),
        (
            {"contact": {"name": "Sales", "phone": "1"}},
            {"contact": {"name": "Sales"}},
            "A dict inside a dict needs the same treatment: call your function on each value.",
        ),
        (
            [{"items": [desk, [desk], "lamp"]}],
            [{"items": [{"name": "desk"}, [{"name": "desk"}], "lamp"]}],
            "Go into each item of a list too, and return anything else as it is.",
        ),
        (
            {"bank": {"name": "Ash"}},
            {},
            "A key that is not allowed goes, with all that is under it.",
        ),
        ({"total": 0, "items": []}, {"total": 0, "items": []}, "An empty or zero value stays."),
    ]
    for value, expected, mistake in cases:
        given, case = deepcopy(value), f"`{value}`, allowing {', '.join(sorted(allowed))}"
        found = attempt(partial(only_allowed, given, set(allowed)), case, mistake)
        expect(found, expected, case, mistake)
        expect(given, value, case, "You changed the record itself. Build a new one.")


def verify_notes_for(notes_for: Any) -> None:
    rows = {
        "oak": ("sales", "wood", 3),
        "ash": ("sales", "wood", 8),
        "red": ("sales", "colour", 5),
        "May": ("sales", "date", 1),
        "elm": ("legal", "wood", 9),
    }
    private = "A note by someone else must neither show, nor hide one of this owner's."
    for texts, most, expected, mistake in [
        ("May red oak", 5, ["red", "oak", "May"], "Return the texts, sorted by day, newest first."),
        ("red elm oak", 5, ["red", "oak"], private),
        ("oak ash", 5, ["ash"], "Keep only the newest note on each topic."),
        (
            "ash oak",
            5,
            ["ash"],
            "The newest on each topic has the highest day, wherever it stands.",
        ),
        ("May red oak", 2, ["red", "oak"], "Return at most `most`, and let the oldest go."),
        ("elm oak ash red May", 3, ["ash", "red", "May"], "Cut to `most` last, after choosing."),
        ("elm", 5, [], "An owner with no notes gets an empty list."),
    ]:
        notes = [
            dict(zip(("owner", "topic", "day"), rows[text], strict=True), text=text)
            for text in texts.split()
        ]
        case = f'`notes_for({notes}, "sales", {most})`'
        expect(notes_for(notes, "sales", most), expected, case, mistake)


EXERCISES = [
    Exercise(
        "blank_old_results",
        verify_blank_old_results,
        [
            "First list the positions of the tool results. Which of those are the old ones?",
            '`message | {"content": "[dropped]"}` is a changed copy. Use it at the old positions.',
        ],
    ),
    Exercise(
        "only_allowed",
        verify_only_allowed,
        [
            "There are three cases: a dict, a list, and anything else. `isinstance` tells which.",
            "For a dict or a list, build a new one, and call `only_allowed` on each thing inside.",
        ],
    ),
    Exercise(
        "notes_for",
        verify_notes_for,
        [
            "Take this owner's notes, and sort them by day with the newest first.",
            "Go through them, skipping any topic that you have already seen. Cut the list last.",
        ],
    ),
]

QUIZ = [
    Question(
        "Trimming has dropped an early tool result. Who can still read it?",
        ("Your code, in the history", "Trimming changes what is sent, not what is stored."),
        {
            "The model, which saw it at an earlier step": "The model keeps nothing between calls.",
            "Nobody": "It left the context only. That is how `cheapest_so_far` found Birch.",
        },
    ),
    Question(
        "A reply made three calls. The budget has room for it and two results. What is sent?",
        (
            "All of that turn or none of it",
            "A server refuses a call without its result. So an old turn is dropped whole, and "
            "the newest is sent whole even if it is over the budget.",
        ),
        {
            "The reply and the two newest results": "One call would be left without a result.",
            "The three results alone": "They would answer calls that the server cannot see.",
        },
    ),
    Question(
        "With trimming alone, the run named the wrong supplier. What warned you?",
        (
            "Nothing in the run",
            "It was done, with no error. The model cannot miss what is not sent.",
        ),
        {
            "Its status": 'The status was "done". That means answered, and not correct.',
            "The model said that letters were missing": "It named the cheapest that it could see.",
        },
    ),
    Question(
        "A tool fetches customer records, with card numbers that the task does not need. "
        "Where do you take them out?",
        (
            "In the tool, before it returns its result",
            "Then they never reach the history, the provider or a saved run.",
        ),
        {
            "In the instructions: ignore all card numbers": "By the time the model could ignore "
            "them, they have been sent.",
            "By trimming": "The newest turn is always sent, so each result goes out at least once.",
        },
    ),
]
