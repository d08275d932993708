import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlib import Agent, Call, Limits, Run, ScriptedModel, approve, edit
from agentlib.events import Observe
from agentlib.messages import key_for
from agentlib.runtime.retry import TryAgain, retry
from agentlib.scenarios.gifts import BUY_GOAL, checkout, gift_agent
from agentlib.scenarios.gifts.checkout import ATTEMPTS, FIRST_WAIT, TIMEOUT, checkout_tool
from agentlib.scenarios.gifts.shop import Shop

BUY = Call("create_checkout_session", {"gift_id": "G005"})


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setattr(checkout, "FIRST_WAIT", 0)
    with Shop(tmp_path / "shop") as shop:
        yield shop


def buyer(shop, *calls):
    model = ScriptedModel([*(calls or [BUY]), "Done."])
    return Agent(model, tools=[checkout_tool(shop.url)], approve=lambda _: True)


def observed(run):
    return [event for event in run.events if isinstance(event, Observe)]


@pytest.mark.parametrize("switch", ["drop_replies", "drop_requests"])
@pytest.mark.parametrize("lost", range(ATTEMPTS))
def test_every_retry_carries_the_same_key(shop, switch, lost):
    setattr(shop, switch, lost)
    [result] = buyer(shop).run("Buy it.").results(BUY.name)
    assert shop.orders() == [json.loads(result)]
    assert len(shop.visits) == lost + 1
    assert len({visit.key for visit in shop.visits} - {None}) == 1


@pytest.mark.parametrize(("switch", "orders"), [("drop_replies", 1), ("drop_requests", 0)])
def test_when_retries_run_out_the_outcome_is_unknown_not_failed(shop, switch, orders):
    setattr(shop, switch, 99)
    [seen] = observed(buyer(shop).run("Buy it."))
    assert (len(shop.visits), len(shop.orders())) == (ATTEMPTS, orders)
    assert seen.outcome == "unknown"
    assert seen.result.startswith("Outcome unknown")
    assert "error" not in seen.result.lower()


@pytest.mark.parametrize("saved", [False, True])
def test_a_model_that_asks_again_learns_of_the_first_order(shop, saved):
    shop.drop_replies = ATTEMPTS
    agent = buyer(shop, BUY, Call(BUY.name, {"quantity": "1", "gift_id": "G005"}), BUY)
    run = agent.start("Buy it.")
    if saved:
        run.save("run.json")
    _, second, third = observed(agent.resume(run))
    assert shop.orders() == [json.loads(second.result)]
    assert third.outcome == "repeat"


def test_a_no_is_not_retried(shop):
    shop.decline = True
    [seen] = observed(buyer(shop).run("Buy it."))
    assert (seen.outcome, len(shop.visits)) == ("error", 1)
    assert "declined" in seen.result


def test_another_run_or_another_gift_is_another_order(shop):
    buyer(shop).run("Buy it.")
    buyer(shop, BUY, Call(BUY.name, {"gift_id": "G001"})).run("Buy both.")
    assert [order["gift_id"] for order in shop.orders()] == ["G005", "G005", "G001"]


def test_the_model_can_neither_see_nor_choose_the_key(shop):
    agent = buyer(shop, Call(BUY.name, BUY.arguments | {"key": "mine"}))
    assert list(agent.tools[0].parameters["properties"]) == ["gift_id", "quantity"]
    assert [seen.outcome for seen in observed(agent.run("Buy it."))] == ["error"]
    assert shop.visits == []


def test_the_key_holds_where_the_ledger_cannot(shop, monkeypatch):
    agent = replace(buyer(shop), approve=None)
    run = agent.run("Buy it.")
    run.save("run.json")
    for computer in ("here", "there"):
        monkeypatch.setenv("AGENTLIB_LEDGER", f"{computer}/ledger.sqlite")
        copy = Run.load("run.json")
        copy.take_over()
        agent.resume(copy, approve(run.waiting_for))
    assert (len(shop.visits), len(shop.orders())) == (2, 1)


def test_an_edit_cannot_add_an_order_to_one_whose_outcome_is_unknown(shop):
    agent, shop.drop_replies = replace(buyer(shop), approve=None), ATTEMPTS
    run = agent.run("Buy it.")
    run.save("run.json")
    for verdict in (approve(run.waiting_for), edit(run.waiting_for, quantity=2)):
        agent.resume(Run.load("run.json"), verdict)
    assert [order["quantity"] for order in shop.orders()] == [1]


def test_the_gift_agent_buys_once_through_a_lost_reply(shop):
    shop.drop_replies = 1
    run = gift_agent(shop=shop.url, approve=lambda _: True).run(BUY_GOAL)
    [order] = shop.orders()
    assert order["order_id"] in run.answer


@pytest.mark.parametrize("url", ["127.0.0.1:8000", "", None, "file:///orders"])
def test_a_bad_address_is_refused_before_any_run(url):
    with pytest.raises(ValueError, match=r"shop\.url"):
        checkout_tool(url)


def test_all_the_attempts_fit_in_the_default_time_for_a_tool():
    assert Limits.tool_seconds > ATTEMPTS * TIMEOUT + FIRST_WAIT * 2**ATTEMPTS


@given(st.dictionaries(st.text(), st.integers() | st.text(), max_size=4))
def test_a_key_depends_on_the_run_and_the_meaning_alone(arguments):
    key = key_for("run", Call("buy", arguments, "call_1"))
    assert key == key_for("run", Call("buy", dict(reversed(arguments.items())), "call_2"))
    assert key != key_for("other", Call("buy", arguments))
    assert key != key_for("run", Call("sell", arguments))
    assert key != key_for("run", Call("buy", arguments | {"extra": None}))


@pytest.fixture
def waits(monkeypatch):
    waits = []
    clock = SimpleNamespace(sleep=waits.append, monotonic=lambda: sum(waits))
    monkeypatch.setattr("agentlib.runtime.retry.time", clock)  # other threads sleep too
    return waits


def raising(error):
    def action():
        raise error

    return action


def test_retries_back_off_and_are_bounded(waits):
    with pytest.raises(TryAgain):
        retry(raising(TryAgain("busy")), attempts=5, wait=1)
    assert all(0.75 * n <= wait <= n for wait, n in zip(waits, [1, 2, 4, 8], strict=True))


def test_retries_wait_as_long_as_asked_but_never_past_the_deadline(waits):
    with pytest.raises(TryAgain):
        retry(raising(TryAgain("busy", after=4)), attempts=9, wait=0.1, seconds=10)
    assert waits == [4, 4]


def test_other_errors_are_not_retried(waits):
    with pytest.raises(KeyError):
        retry(raising(KeyError()))
    assert waits == []
