import pytest

pytestmark = pytest.mark.browser


def test_answering_the_questions_in_the_stepper_leads_to_the_cards(lab):
    from playwright.sync_api import expect

    from tests.lab import press

    with lab.lesson("07_determinism.ipynb") as page:
        stepper = page.locator(".agentlib-stepper").first
        press(stepper, "To the end")
        expect(stepper).to_contain_text("What are their interests?")
        press(stepper, "Answer")
        expect(stepper).to_contain_text("Type an answer first")

        stepper.get_by_role("textbox").fill("astronomy, but no plastic. She lives in Canada")
        press(stepper, "Answer")
        expect(stepper.get_by_role("textbox")).to_have_count(0)
        press(stepper, "To the end")

        expect(stepper).to_contain_text("Run finished")
        cards = stepper.get_by_role("listitem").filter(has_text="For astronomy; ships to CA.")
        expect(cards).to_have_count(5)
        expect(cards.filter(has_text="rocket")).to_have_count(0)
        assert (
            cards.first.get_by_role("link")
            .get_attribute("href")
            .startswith("https://example.com/G")
        )
