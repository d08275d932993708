"""Lesson 00's button, against a stand-in hub, and Stop on the model that it sets up."""

import pytest
from playwright.sync_api import expect

from tests.hub import hub_with
from tests.lab import find_chromium, press, running_lab

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not find_chromium(), reason="no Chromium")]

BUTTON = "from agentlib.views.connect import LocalModelButton\nLocalModelButton()"
LABEL = "Download and use the local model (1.9 GB)"
ENDLESS = """
from agentlib import Agent, Limits, choose_model
from agentlib.views import Stepper
Stepper(Agent(choose_model(), limits=Limits(reply_tokens=19_000)), "Go.")
"""


def test_the_button_connects_every_notebook_and_stop_frees_the_model(
    tiny_model, tmp_path, monkeypatch
):
    monkeypatch.delenv("AGENTLIB_MODEL")
    with hub_with(tiny_model.read_bytes()) as hub:
        settings = {"HF_ENDPOINT": hub.url, "AGENTLIB_LOCAL_CONTEXT": "20000"}
        with running_lab(tmp_path / "lab", settings) as lab:
            with lab.cells(BUTTON) as page:
                expect(page.get_by_role("button", name=LABEL)).to_be_visible()
                assert hub.headers == []
                hub.breaks_after = 50_000
                press(page, LABEL)
                expect(page.get_by_text("The download broke off")).to_be_visible()
                hub.breaks_after = None
                press(page, LABEL)
                expect(page.get_by_text("Cells that you run from now on use it.")).to_be_visible()
            assert (lab.notebooks.parent / ".env").read_bytes() == b"AGENTLIB_MODEL=local\n"
            with lab.cells(ENDLESS) as page:
                stepper = page.locator(".agentlib-stepper")
                expect(stepper).to_contain_text("live model SmolLM3-3B")
                for _ in range(2):
                    press(stepper, "Next step")
                    expect(stepper).not_to_contain_text("carry the run on")
                    expect(stepper).to_contain_text("The model is writing")
                    page.evaluate("window.jupyterapp.commands.execute('notebook:interrupt-kernel')")
                    expect(stepper).to_contain_text("press Next step to carry the run on")
