"""Lesson 18 as a learner would use it: upload quotes, and step the agent on them."""

import re

import pytest
from playwright.sync_api import expect

from agentlib.scenarios.quotes import Outbox
from tests.lab import press, run_all

pytestmark = pytest.mark.browser
TOO_LARGE = 12_000_000
QUOTES = {
    "north.txt": "Supplier: North Desks\nFour desks\nTotal: $2,410.50\n",
    "South Office.csv": "Item,Qty,Amount\nDesk,4,$2100.00\nDelivery,1,$95.00\nTotal,,$2195.00\n",
}


def upload(page, files):
    widget = page.locator(".agentlib-upload")
    with page.expect_file_chooser() as chooser:
        widget.get_by_role("button", name="Add files").click()
    chooser.value.set_files(
        [{"name": n, "mimeType": "text/plain", "buffer": t.encode()} for n, t in files.items()]
    )
    return widget


def test_uploaded_quotes_reach_the_approval_card_with_their_places(lab):
    with lab.lesson("18_your_own_agent.ipynb") as page:
        widget = upload(page, QUOTES | {"late.txt": "We will call you."})
        expect(widget).to_contain_text("These cannot be compared yet")
        expect(widget).not_to_contain_text("is cheapest")
        press(widget, "Set aside")
        expect(widget).to_contain_text("South Office is cheapest at $2,195.")

        run_all(page)
        expect(widget).to_contain_text("Your files are in scratch/my_files/quotes")
        stepper = page.locator(".agentlib-stepper").last
        press(stepper, "To the end")
        expect(stepper).to_contain_text("Waiting for you")
        for total, place in [("2410.50", "north.txt.*line 3"), ("2195.00", r"Office\.csv.*C4")]:
            expect(stepper.get_by_role("row").filter(has_text=total)).to_have_text(
                re.compile(place)
            )
        outbox = Outbox(lab.notebooks / "scratch/18/outbox")
        assert outbox.messages() == []
        press(stepper, "Approve")
        expect(stepper).to_contain_text("Approved.")
        [sent] = outbox.messages()
        assert "South Office is cheapest at $2,195." in sent.get_content()


def test_a_file_that_is_too_large_is_refused_and_the_widget_goes_on(lab):
    with lab.cells("from agentlib.views.upload import Upload\nUpload('scratch/large')") as page:
        widget = upload(page, {"big.txt": "x" * TOO_LARGE})
        expect(widget).to_contain_text("big.txt is over the limit of 10 MB", timeout=20_000)
        expect(upload(page, QUOTES)).to_contain_text("Saved 2 files.")
        expect(widget).not_to_contain_text("over the limit")


def test_a_doubt_is_settled_by_typing_and_the_approval_card_says_whose_total_it_is(lab):
    show = "from agentlib.views.upload import Upload\nUpload('scratch/doubt')"
    step = (
        "from agentlib.scenarios.quotes import GOAL, Outbox, quote_agent\n"
        "from agentlib.views import Stepper\n"
        "Stepper(quote_agent('scratch/doubt', Outbox('scratch/doubt_outbox')), GOAL)"
    )
    doubtful = {"RE.txt": "Total: $2,150\nGetting it to you adds $95."}
    with lab.cells(show) as page:
        widget = upload(page, QUOTES | doubtful)
        expect(widget).to_contain_text("Getting it to you adds $95.")
        widget.get_by_label("Supplier").fill("Oak")
        widget.get_by_label("Total").fill("2,145")
        press(widget, "Confirm")
        expect(widget).to_contain_text("Oak is cheapest at $2,145.")
    with lab.cells(step) as page:
        stepper = page.locator(".agentlib-stepper")
        press(stepper, "To the end")
        expect(stepper).to_contain_text("Waiting for you")
        row = stepper.get_by_role("row").filter(has_text="2145.00")
        expect(row).to_contain_text("total confirmed by you")
