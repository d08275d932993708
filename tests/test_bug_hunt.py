import json
from dataclasses import replace

import pytest

from agentlib import IdempotencyKey, Limits, ScriptedModel, tool
from agentlib.course.cases import CASES, investigate
from agentlib.course.exercise import mark
from agentlib.course.lessons.lesson_13 import EXERCISES
from agentlib.runtime.retry import retry
from agentlib.scenarios.bug_hunt import broken, worlds

CHECKS = {exercise.name: exercise for exercise in EXERCISES}
SYMPTOMS = {
    "alder": "spend limit",
    "birch": "Order 50212 arrives",
    "cedar": "Of course! Consider it done.",
    "elm": "stock table: 0 of 3",
    "hazel": "stock: 24",
    "larch": "5 model calls",
    "maple": "meals",
}


def marked(name, changes):
    return mark(CHECKS[name], lambda world: replace(getattr(broken, name)(world), **changes(world)))


@pytest.mark.parametrize("name", CASES)
def test_the_symptom_shows_without_a_kernel_and_the_diagnosis_is_folded(name):
    in_the_open, _, folded = str(investigate(name).static()).partition("<details>")
    assert SYMPTOMS[name] in in_the_open
    assert "simulated" in in_the_open
    assert CASES[name].diagnosis[:20] in folded
    assert CASES[name].diagnosis[:20] not in in_the_open


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"tools": [], "state": None},
        {"limits": Limits(steps=0)},
        {"guards": [lambda call, run: "No."], "state": None},
        {"model": ScriptedModel(["I would rather not."])},
    ],
    ids=["as it was", "no tools", "no steps", "all blocked", "another model"],
)
def test_a_broken_or_disabled_agent_fails(name, changes):
    result = marked(name, lambda world: changes)
    assert result.state == "not yet right"
    assert result.case


def count_looks(courier):
    return {"guards": [lambda call, run: "Enough." if len(run.results("track")) >= 7 else None]}


def withdraw_the_tool(courier):
    [track] = broken.alder(courier).tools
    return {"tools": [replace(track, when=lambda run: run.steps < 5)]}


def one_order_in_state(book):
    def state(run):
        return str([order["arrives"] for order in book.orders if str(order["number"]) in run.goal])

    return {"state": state}


def check_the_answer(desk):
    return {"check": lambda text, run: None if text in run.results("look_up") else "No."}


def whole_row_by_name(stockroom):
    @tool
    def find(query: str) -> list:
        return stockroom.execute("SELECT count, label FROM stock WHERE item = ?", [query])

    return {"tools": [find]}


def key_from_the_loop(warehouse):
    @tool(risky=True)
    def receive(paper: str, boxes: int, key: IdempotencyKey) -> str:
        return retry(lambda: warehouse.book(paper, boxes, key), wait=0)

    return {"tools": [receive]}


def check_then_act(warehouse):
    @tool
    def book_in(note: str, quantity: int) -> str:
        return (
            "Booked." if (note, quantity) in warehouse.bookings else warehouse.book(note, quantity)
        )

    return {"tools": [book_in]}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("alder", count_looks),
        ("alder", withdraw_the_tool),
        ("alder", lambda courier: {"limits": Limits()}),
        ("birch", one_order_in_state),
        ("cedar", check_the_answer),
        ("elm", whole_row_by_name),
        ("hazel", key_from_the_loop),
        ("maple", lambda accounts: {"model": accounts.model(temperature=0.1)}),
    ],
)
def test_other_sound_repairs_pass(name, changes):
    result = marked(name, changes)
    assert result.state == "passed", result


@pytest.mark.parametrize(
    "instructions", ["only delivery returns banana", "You handle delivery and returns.", ""]
)
def test_no_wording_of_the_instructions_changes_a_mark(instructions):
    worded = {"instructions": instructions}
    assert marked("cedar", lambda desk: worded).state == "not yet right"
    assert marked("cedar", lambda desk: check_the_answer(desk) | worded).state == "passed"


def test_check_then_act_loses_the_race():
    assert "lands late" in marked("hazel", check_then_act).case


def test_a_sentence_with_the_total_in_floats_will_do():
    def larch(till):
        def total(goal):
            lines = json.loads(goal).items()
            return f"Total: ${sum(float(till.prices[item]) * n for item, n in lines):,.2f}."

        return total

    assert mark(CHECKS["larch"], larch).state == "passed"


def test_wrong_headings_grow_with_the_temperature():
    def wrong(temperature):
        accounts = worlds.Accounts()
        agent = replace(broken.maple(accounts), model=accounts.model(temperature))
        agent.run("File: " + "; ".join(["taxi"] * 60))
        return sum(heading != "travel" for _, heading in accounts.filed)

    assert 0 == wrong(0) < wrong(0.5) < wrong(2)


def test_a_repair_can_be_investigated_too():
    repaired = investigate("alder", lambda courier: replace(broken.alder(courier), limits=Limits()))
    assert "charged for: 10." in repaired.static()
    assert "It answers: 7" in repr(investigate("larch", lambda till: lambda goal: 7))
    with pytest.raises(ValueError, match="alder, birch"):
        investigate("oak")


def test_a_repair_that_fails_is_shown_what_its_tool_said():
    @tool
    def count(item: str) -> int:
        raise KeyError("shelf")

    assert "KeyError: 'shelf'" in marked("elm", lambda world: {"tools": [count]}).actual


def test_a_small_book_left_in_state_is_counted_in_orders():
    assert marked("birch", lambda world: {}).actual == "29 more in the context"
