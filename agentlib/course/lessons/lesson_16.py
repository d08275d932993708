from contextlib import suppress
from functools import partial
from typing import Any

from agentlib import Call, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail


def verify_forgiving(forgiving: Any) -> None:
    cases = [
        ("print(double(21))", ["42"], "Hand in the functions, and return what is printed."),
        ("kept = 1\nprint('so far')\n1 / 0", ["so far", "ZeroDivision"], "Give both, in order."),
        ("print(kept)", ["NameError"], "Each program needs a session of its own."),
        ("print(", [], "A syntax error is a `MontyError` too."),
        ("open('no-such-file')", ["PermissionError"], "Run it in Monty, which has no files."),
        ("text = 'x' * 400_000_000", ["MemoryError"], "Keep the limit on memory."),
        ("for n in range(10**9): pass", ["TimeoutError"], "Keep the limit on time."),
    ]
    for code, words, why in cases:
        said = attempt(partial(forgiving, code, {"double": lambda n: 2 * n}), code, why)
        places = [str(said).find(word) for word in words]
        if not (said and isinstance(said, str)) or -1 in places or places != sorted(places):
            fail(repr(said), " and then ".join(words) or "the error", code, why)


def verify_guarded(guarded: Any) -> None:
    read: list[str] = []

    @tool
    def salary(name: str, year: int = 2026) -> str:
        """One person's salary."""
        read.append(name)
        return f"{name}, {year!r}"

    def not_the_boss(call: Call, run: object) -> str | None:
        is_private = call.arguments["name"] == "boss" or call.arguments.get("year") == 1999
        return f"{run} may not." if call.name == "salary" and is_private else None

    inside = guarded(salary, [lambda call, run: None, not_the_boss], "This run")
    case, why = (
        "salary('me', '2025')",
        "Bind the arguments to their names, and use the validated ones.",
    )
    expect(attempt(lambda: inside("me", "2025"), case, why), "me, 2025", case, why)
    for case, call in {
        "salary('boss')": partial(inside, "boss"),
        "salary('you', '1999')": partial(inside, "you", "1999"),
        "salary(name='boss')": partial(inside, name="boss"),
    }.items():
        try:
            said = f"no error: {call()}"
        except PermissionError as error:
            said = str(error)
        expect(said, "This run may not.", case, "Show every guard the validated call.")
        expect(read, ["me"], case, "Ask the guards before the tool runs.")


def verify_rationed(rationed: Any) -> None:
    made: list[str] = []

    def broken() -> None:
        made.append("broken")
        raise ValueError("It is down.")

    def note(text: str) -> str:
        made.append(text)
        return text

    functions = {"note": note, "broken": broken}
    for turn in ("a first ration of 3", "a second ration of 3"):
        made.clear()
        given = rationed(functions, 3)
        why = "Each name needs its own function, and each ration its own count."
        expect(attempt(partial(given["note"], text="a"), turn, why), "a", turn, why)
        for name, arguments in [("broken", ()), ("note", ("b",)), ("broken", ()), ("note", ("c",))]:
            with suppress(ValueError, RuntimeError):
                given[name](*arguments)
        why = "Keep one count for them all, and count a call before it is made."
        expect(made, ["a", "broken", "b"], f"five calls on {turn}", why)


EXERCISES = [
    Exercise("forgiving", verify_forgiving),
    Exercise("guarded", verify_guarded),
    Exercise("rationed", verify_rationed),
]
