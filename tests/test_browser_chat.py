"""Lesson 17's chat, as a learner would use it."""

import pytest
from playwright.sync_api import expect

from tests.lab import press

pytestmark = pytest.mark.browser


def test_the_chat_pauses_goes_on_and_shows_markup_as_text(lab):
    with lab.lesson("17_shipping.ipynb") as page:
        chat = page.locator(".agentlib-live").first
        expect(chat).to_contain_text("May I?")
        expect(chat.get_by_label("You")).to_be_hidden()
        press(chat, "Approve")
        expect(chat).to_contain_text("booked")
        chat.get_by_label("You").fill("<b>And Oak?</b>")
        press(chat, "Send")
        expect(chat).to_contain_text("<b>And Oak?</b>")
        expect(chat).to_contain_text("connect a real model")
