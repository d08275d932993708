import re
from copy import deepcopy
from functools import partial
from typing import Any

from agentlib import Agent, Call, Limits, Price, Reply, tool
from agentlib.course.examiner import Examiner
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.course.library import GOAL, Library, expect_ending, read
from agentlib.course.loop_cases import loop_exercise
from agentlib.messages import count_tokens, system, tool_result, user
from agentlib.scenarios.letters import offers

DROPPED = "[dropped]"


BUDGET = "In `decide`, send `trim(run.messages, agent.context_tokens)` if the agent has a budget."


def fits(library: Library) -> None:
    """Every request fits the budget, and still holds the instructions and the goal."""
    run = library.run(*[read(1)] * 8, "Read.", context_tokens=600)
    library.expect_ran(["read 1"] * 8, "A safe call runs every time that it is asked for.")
    if (largest := max(map(count_tokens, library.model.requests))) > 630:
        fail(f"{largest} tokens", "about 600 at most", "the largest request", BUDGET)
    library.expect_told("You run a library.", "Never drop the instructions.", place=0)
    library.expect_told(GOAL, "Never drop the goal.", place=1)
    if len(library.model.requests[-1]) < 6:
        fail("one turn", "as many turns as fit", "the last request", "Drop no more than you must.")
    expect(len(run.conversation.messages), 19, "messages in the history", "Trim only a copy.")
    library.run(*[read(1)] * 8, "Read.")
    why = "With `context_tokens=None` the agent has no budget, so send everything."
    expect(len(library.model.requests[-1]), 18, "messages sent, with no budget", why)


def newest_turn(library: Library) -> None:
    """The newest turn is sent whole, even if it is over the budget."""
    library.run(read(1), [read(2), read(3)], "Read.", context_tokens=100)
    roles = [message["role"] for message in library.model.requests[-1]]
    expected = ["system", "user", "assistant", "tool", "tool"]
    expect(roles, expected, "the roles in the last request", f"{BUDGET} It keeps the last turn.")


def state(library: Library) -> None:
    """The agent's state is the last message, and is written afresh for each step."""
    for budget in (None, 100):
        options: Any = {"context_tokens": budget, "state": lambda run: f"Steps taken: {run.steps}."}
        library.run(read(1), read(1), "Read.", **options)
        why = "If `agent.state` is set, add `agent.state(run)` after the messages, trimmed or not."
        library.expect_told("Steps taken: 2.", why)
        copies = str(library.model.requests[-1]).count("Steps taken")
        expect(copies, 1, "copies of the state in one request", "Add it to the context only.")
    expect(len(library.model.requests[-1]), 5, "messages sent, with a small budget", why)


def ceiling(library: Library) -> None:
    """A long run with a small budget gets to its answer."""
    limits, script = Limits(steps=30, usd=0.035, reply_tokens=50), [read(5)] * 25
    run = library.run(*script, "Read.", context_tokens=100, limits=limits, price=Price(1, 1))
    why = "`ceiling` must measure the same messages that `decide` sends."
    expect_ending(run, "done", 26, why)


CASES = [fits, newest_turn, state, ceiling]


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


def verify_two_cheapest(two_cheapest: Any) -> None:
    totals = {1: ("Teak", 870), 2: ("Yew", 1020), 3: ("Ash", 640), 4: ("Lime", 905)}

    @tool
    def read_letter(number: int) -> str:
        if number not in totals:
            raise ValueError("No such letter. They look like this: Supplier: Sample, Total: $1")
        return "Supplier: {}\nTotal: ${:,}\nPay to account: 5150".format(*totals[number])

    cases: list[tuple[list[int], set[str], str]] = [
        ([], set(), "Before any letter has been read there is nothing to say."),
        ([2], {"Yew"}, "With one letter, name that one."),
        ([1, 2, 3, 4], {"Ash", "Teak"}, "State is small: keep the two lowest totals, and no more."),
        ([3, 3, 4], {"Ash", "Lime"}, "A letter that is read twice is still one offer."),
        ([9, 2, 7, 9, 4], {"Lime", "Yew"}, "Use only the results of calls that worked."),
    ]
    for numbers, names, mistake in cases:
        model = Examiner("", [*(Call("read_letter", {"number": n}) for n in numbers), "Done."])
        run = Agent(model, tools=[read_letter], context_tokens=1).run("Compare them.")
        case = f"a run that has read letters {numbers}, and has trimmed all but its last turn"
        if not isinstance(state := attempt(partial(two_cheapest, run), case, mistake), str):
            fail(repr(state), "text", case, 'Return a string, or `""` if there is nothing to say.')
        expected = {name: total for name, total in totals.values() if name in names}
        why = f"{mistake} Write each as `Supplier: NAME, Total: $N`, from `run.results`."
        expect(offers(state), expected, f"{case}: the offers in the state", why)
        failed = sorted({*numbers} - {*totals})
        found = re.findall(r"^Could not read: .*", state, re.MULTILINE)
        expected_lines = [f"Could not read: {', '.join(map(str, failed))}"] * bool(failed)
        why = "Look in `run.observations` for the calls that failed, and name each number once."
        expect(found, expected_lines, f"{case}: the line about failures", why)
        if "5150" in state:
            fail(state, "names and totals", case, "Keep the account number out of the state.")


EXERCISES = [
    loop_exercise(6),
    Exercise("blank_old_results", verify_blank_old_results),
    Exercise("two_cheapest", verify_two_cheapest),
]
