"""Lesson 00's stepper, clicked as a learner would."""

import pytest
from playwright.sync_api import expect

from agentlib.scenarios.quotes import Outbox
from tests.lab import press

pytestmark = pytest.mark.browser
EIGHT = ["Decide", "Act", "Observe", "Decide", "Guardrail", "Act", "Observe", "Done"]


def at(stepper, number, phase):
    expect(stepper.get_by_role("status")).to_contain_text(f"Event {number}")
    expect(stepper.get_by_role("img", name=f"now at {phase}")).to_be_visible()


def walk(stepper, phases, start=1):
    for number, phase in enumerate(phases, start):
        press(stepper, "Next step")
        at(stepper, number, phase)


def start_again(stepper):
    press(stepper, "Reset")
    expect(stepper).to_contain_text("1. not reached yet")


def test_approve_switch_off_deny_edit_and_reset(lab):
    outbox = Outbox(lab.notebooks / "scratch" / "00" / "outbox")
    with lab.lesson("00_start_here.ipynb") as page:
        stepper = page.locator(".agentlib-stepper").first
        switch = stepper.get_by_label("Require approval before send_email")

        walk(stepper, EIGHT[:5])
        expect(stepper.get_by_role("button", name="Next step")).to_be_disabled()
        expect(stepper).to_contain_text("b.txt")
        assert outbox.messages() == []
        stepper.get_by_role("button", name="Approve").dblclick()
        at(stepper, 6, "Act")
        walk(stepper, EIGHT[6:], 7)
        for words in (
            "Event 8 of 8 · 3 steps · Run finished",
            "B is cheapest at $1,180",
            "3 model calls",
        ):
            expect(stepper).to_contain_text(words)
        for number in (7, 6, 5, 4):
            press(stepper, "Back")
            at(stepper, f"{number} of 8", EIGHT[number - 1])
        expect(stepper).to_contain_text("5. not reached yet")
        walk(stepper, EIGHT[4:], 5)
        assert len(outbox.messages()) == 1

        switch.uncheck()
        expect(stepper).to_contain_text("1. not reached yet")
        walk(stepper, [phase for phase in EIGHT if phase != "Guardrail"])
        expect(stepper).to_contain_text("Event 7 of 7 · 3 steps · Run finished")
        expect(stepper).to_contain_text("would have left just as easily")
        assert len(outbox.messages()) == 2

        switch.check()
        expect(stepper).to_contain_text("1. not reached yet")
        walk(stepper, EIGHT[:5])
        press(stepper, "Deny")
        at(stepper, 6, "Observe")
        walk(stepper, ["Done"], 7)
        expect(stepper).to_contain_text("No email was sent")
        assert len(outbox.messages()) == 2

        start_again(stepper)
        walk(stepper, EIGHT[:5])
        press(stepper, "Edit")
        stepper.get_by_label("body").fill("")
        stepper.get_by_label("body").press_sequentially("Order from B.")
        press(stepper, "Approve")
        at(stepper, 6, "Act")
        assert outbox.messages()[2].get_content().strip() == "Order from B."
        start_again(stepper)


def test_html_stays_text_errors_show_and_the_keyboard_works(lab):
    cell = """
from agentlib import Agent, Call, ScriptedModel, tool
from agentlib.views import Stepper

HTML = "<img src=x onerror='window.ran=1'><b id=bold>"

@tool(risky=True)
def pay(note: str, amount: int) -> str:
    return HTML

script = ScriptedModel([Call("pay", {"note": HTML, "amount": 1}), HTML])
Stepper(Agent(script, HTML, [pay]), HTML)
"""
    with lab.cells(cell, theme="Dark") as page:
        stepper = page.locator(".agentlib-stepper")
        stepper.get_by_role("button", name="Next step").focus()
        for number, phase in enumerate(["Decide", "Guardrail"], 1):
            page.keyboard.press("Enter")
            at(stepper, number, phase)
        press(stepper, "Edit")
        stepper.get_by_label("amount").fill("1.5")
        press(stepper, "Approve")
        expect(stepper).to_contain_text("Input should be a valid integer")
        stepper.get_by_label("amount").fill("2")
        press(stepper, "Approve")
        at(stepper, 3, "Act")
        press(stepper, "To the end")
        at(stepper, "5 of 5", "Done")
        expect(stepper).to_contain_text("<img src=x")
        assert stepper.locator("img, #bold").count() == 0
        assert page.evaluate("window.ran") is None
