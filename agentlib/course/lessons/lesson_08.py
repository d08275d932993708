from functools import partial
from typing import Any

from agentlib import Call, OutcomeUnknown, Tool, approve
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.course.library import GOAL, Library, expect_waiting, fine, lend, look_up, take_back
from agentlib.course.loop_cases import loop_exercise
from agentlib.runtime.retry import TryAgain
from agentlib.tools import as_text

FINE, EMMA = fine("Ada", 150), lend("Emma")
KEY = "In `act`, if `tool.key_parameter` is set, put a key in `arguments` under that name."


def always(call: Call) -> bool:
    return True


def expect_keys(library: Library, pattern: str, mistake: str) -> None:
    """`pattern` has a letter for each key: AAB means the same key twice, and then another."""
    different = list(dict.fromkeys(library.keys))
    found = "".join("ABCDEF"[different.index(key)] for key in library.keys)
    about = "the keys that the tool got, with a letter for each different one"
    expect(found, pattern, about, mistake if found else KEY)


def own_keys(library: Library) -> None:
    """Each purchase gets a key of its own, and so does each run."""
    library.run(FINE, fine("Ada", 200), "Fined.", approve=always)
    library.run(FINE, "Fined.", approve=always)
    expect_keys(library, "ABC", "Make the key from `run.id` and the call's name and arguments.")


def same_key(library: Library) -> None:
    """A call that failed and is asked for again gets the same key."""
    library.lost_replies = 1
    reordered = Call("fine", {"cents": 150, "reader": "Ada"})
    library.run(FINE, look_up("Emma"), reordered, "Fined.", approve=always)
    if library.keys:
        why = "A call that failed took no effect, so it has no duplicate: let it be tried again."
        library.expect_ran(["fine Ada 150", "look_up Emma", "fine Ada 150"], why)
    expect_keys(library, "AA", "Make the key from what is asked: not the step, the id or chance.")


def duplicates(library: Library) -> None:
    """A duplicate does not run, nobody is asked, and the model gets the first result."""
    agent = library.agent(EMMA, [look_up("Emma"), look_up("Emma")], EMMA, "Lent.")
    shown = expect_waiting(run := agent.run(GOAL), EMMA, "A risky call needs approval.")
    agent.resume(run, approve(shown))
    expect_waiting(run, None, "Test for a duplicate before you pause.")
    ran = ["lend Emma", "look_up Emma", "look_up Emma"]
    library.expect_ran(
        ran, "Only a risky call can be a duplicate, and a safe one does not undo it."
    )
    library.expect_told("lent Emma, loan 1", "Put the earlier result in the `Observe`.")
    expect(run.observations[-1].outcome, "repeat", "the outcome", 'Use the outcome `"repeat"`.')


def new_acts(library: Library) -> None:
    """After another risky call has taken effect, the same call is a new act, with a new key."""
    library.run(FINE, EMMA, FINE, "Fined twice.", approve=always)
    why = "Only the latest risky call that worked has duplicates. Count successes into the key."
    expect_keys(library, "AB", why)


def repeats_are_seen(library: Library) -> None:
    """A repeat waits for a person even with approval off."""
    why = "In `needs_person`, approval is waived only for a call that has not been made before."
    run = library.run(EMMA, take_back("Emma"), EMMA, "Lent again.", require_approval=False)
    library.expect_ran(["lend Emma", "take_back Emma"], why)
    expect_waiting(run, EMMA, why)
    library.lost_replies = 1
    library.run(EMMA, EMMA, "Lent.", require_approval=False)
    library.expect_ran(["lend Emma"], f"{why} A call that ended in an error may have worked.")


def unknown_outcome(library: Library) -> None:
    """When a tool does not know how it ended, the model is not told that it failed."""
    library.lost_replies, library.failure = 1, OutcomeUnknown
    run = library.run(EMMA, "Please check.", approve=always)
    why = "In `act`, catch `OutcomeUnknown` before any other exception."
    expect(run.observations[0].outcome, "unknown", "the outcome", why)
    library.expect_told("unknown", "The model reads only the result, so say `unknown` in it too.")


CASES = [own_keys, same_key, unknown_outcome, duplicates, new_acts, repeats_are_seen]


def verify_idempotent(idempotent: Any) -> None:
    charged: list[int] = []

    def charge(amount: int) -> str:
        charged.append(amount)
        return f"receipt {len(charged)}"

    pay, tried = idempotent(charge), []
    if not callable(pay):
        fail(repr(pay), "a function", "`idempotent(charge)`", "Define a function, and return it.")
    for key, amount, expected, mistake in [
        ("a", 30, "receipt 1", "Return what `charge(amount)` returns."),
        ("a", 30, "receipt 1", "Call `charge` only for a new key, and keep its result."),
        ("b", 30, "receipt 2", "A new key is a new charge, even for the same amount."),
        ("a", 45, "ValueError", "Keep the amount beside the result, and compare it."),
        ("a", 30, "receipt 1", "A refusal must leave what you kept for the key as it was."),
        (None, 5, "receipt 3", "Charge when the key is `None`."),
        (None, 5, "receipt 4", "`None` is no key, so keep nothing for it."),
    ]:
        tried.append(f"`{key, amount}`")
        try:
            got = pay(key, amount)
        except ValueError:
            got = "ValueError"
        expect(got, expected, ", then ".join(tried), mistake)
    why = "Each function that you return needs its own dict: make it inside `idempotent`."
    expect(idempotent(charge)("a", 30), "receipt 5", "a second `idempotent(charge)`", why)


def verify_flower_key(flower_key: Any) -> None:
    first = {"bouquet": "tulips", "address": "Elm Road 1", "quantity": 1, "card": "Get well"}

    def key(run_id: str = "run-7", call_id: str = "call_1", **changes: object) -> Any:
        arguments = {name: value for name, value in (first | changes).items() if value is not None}
        call = Call("send_flowers", arguments, call_id)
        why = "Read `call.arguments`, in which `quantity` may be missing."
        return attempt(partial(flower_key, run_id, call), f"`{call}`", why)

    if not isinstance(key(), str):
        fail(repr(key()), "a string", "an order for tulips", "Return a string: try `json.dumps`.")
    for other, change, mistake in [
        (key(), "nothing changed", "Put nothing random in the key."),
        (key(call_id="call_2"), "a new call id", "Leave out `call.id`: it says when, not what."),
        (key(card="Feel better"), "a reworded card", "Leave the card out of the key."),
        (key(address="ELM road 1"), "other capitals", "Ignore the address's capitals."),
        (key(quantity=None), "no quantity", "A quantity that is left out is 1."),
    ]:
        expect(other, key(), f"the same order again, with {change}", mistake)
    apart = "Keep the parts apart, so that they cannot run together: try `json.dumps` of a list."
    for one, other, change, mistake in [
        (key(), key("run-8"), "in another run", "Put the run id in the key."),
        (key(), key(bouquet="roses"), "for other flowers", "Put the bouquet in the key."),
        (key(), key(address="Elm Road 2"), "to another address", "Put the address in the key."),
        (key(), key(quantity=2), "for another quantity", "Put the quantity in the key."),
        (key(quantity=12), key(address="Elm Road 11", quantity=2), "12 to 1, and 2 to 11", apart),
    ]:
        if one == other:
            fail(f"{one!r} for both", "two different keys", f"two orders: {change}", mistake)


def verify_refund_tool(refund_tool: Any) -> None:
    requests: list[tuple[str, int, str]] = []

    def bank(account: str, cents: int, key: str) -> str:
        requests.append((account, cents, key))
        if len(requests) <= lost:
            raise TryAgain("no reply")
        return "receipt 1"

    refund, case = refund_tool(bank), "`refund_tool(bank)`"
    if not (isinstance(refund, Tool) and refund.risky):
        fail(repr(refund), "a risky tool", case, "Return a function under `@tool(risky=True)`.")
    why = "Give the third parameter the type `IdempotencyKey`, so that the loop fills it in."
    if not refund.key_parameter:
        fail("no key parameter", "a key parameter", case, why)
    asked, key = {"account": "A-17", "cents": 450}, {str(refund.key_parameter): "loop-key"}
    for lost, tries, expected, mistake in [
        (0, 1, "receipt 1", "Return the receipt as soon as you have one."),
        (2, 3, "receipt 1", "Catch `TryAgain`, and make three attempts in all."),
        (9, 3, "OutcomeUnknown", "Stop after three, and raise `OutcomeUnknown`: it may have paid."),
    ]:
        requests.clear()
        case = f"a bank that loses {lost} replies"
        try:
            got = as_text(refund(**refund.validate(asked), **key))
        except (OutcomeUnknown, TryAgain) as error:
            got = type(error).__name__
        expect((got, len(requests)), (expected, tries), f"result and attempts, at {case}", mistake)
        why = "Pass the account, the cents and the loop's key to the bank unchanged, every time."
        expect(requests, [("A-17", 450, "loop-key")] * tries, f"the requests to {case}", why)


EXERCISES = [
    loop_exercise(8),
    Exercise("idempotent", verify_idempotent),
    Exercise("flower_key", verify_flower_key),
    Exercise("refund_tool", verify_refund_tool),
]
