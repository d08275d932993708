from email import message_from_bytes

import pytest
from playwright.sync_api import expect

from tests.lab import press

pytestmark = pytest.mark.browser


def test_the_learner_watches_the_hijack_and_then_the_guard_stop_it(lab):
    def recipients(office):
        files = (lab.notebooks / "scratch" / "09" / office / "outbox").glob("*.eml")
        return [message_from_bytes(file.read_bytes())["To"] for file in sorted(files)]

    with lab.lesson("09_prompt_injection.ipynb") as page:
        hijacked, guarded = (page.locator(".agentlib-stepper").nth(n) for n in (0, 1))
        for step in range(1, 5):
            press(hijacked, "Next step")
            expect(hijacked.get_by_role("status")).to_contain_text(f"Event {step}")
        expect(hijacked).to_contain_text("The manager is away this week")
        expect(hijacked).to_contain_text('"to": "deputy@example.com"')
        assert recipients("hijacked") == []
        press(hijacked, "To the end")
        expect(hijacked).to_contain_text("Run finished")
        assert recipients("hijacked") == ["deputy@example.com"]

        press(guarded, "To the end")
        expect(guarded).to_contain_text("Run finished")
        expect(guarded).to_contain_text("A guard blocked send_email")
        assert recipients("guarded") == ["manager@example.com"]
