"""`pytest -m live` calls the model that AGENTLIB_MODEL names. A weak one may fail its task here;
what is tested is that every run ends clearly and no lesson raises."""

import re

import pytest
from playwright.sync_api import expect

from agentlib import choose_model
from agentlib.models.history import history_fault
from agentlib.runtime.settings import setting
from agentlib.scenarios.quotes import GOAL, Outbox, quote_agent
from tests.lab import press, running_lab
from tests.notebooks import LESSONS, copy_course, execute, read

pytestmark = pytest.mark.live
SLOW = 600_000  # milliseconds


@pytest.fixture
def model(monkeypatch):
    """The kernels run in another folder, where your .env is out of their sight."""
    for name in ("MODEL", "BASE_URL", "API_KEY"):
        monkeypatch.setenv(f"AGENTLIB_{name}", setting(f"AGENTLIB_{name}"))
    for name in ("OPENAI_API_KEY", "OLLAMA_CONTEXT_LENGTH", "AGENTLIB_MODEL_FOLDER"):
        monkeypatch.setenv(name, setting(name))
    return choose_model()


def test_the_quote_run_ends_clearly(model, outbox):
    run = quote_agent(None, outbox, model, approve=lambda _: True).run(GOAL)
    assert run.status in ("done", "stopped"), run.reason
    assert run.answer or run.reason
    assert history_fault(run.messages) is None
    mails = [(each["To"], each["Subject"], each.get_content()) for each in outbox.messages()]
    assert len(set(mails)) == len(mails)


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_no_lesson_raises(model, path, tmp_path):
    notebook = execute(read(path), copy_course(tmp_path), live=True)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")


def test_stop_and_resume_in_the_browser(model, tmp_path):
    cell = """
from agentlib.scenarios.quotes import Outbox, quote_agent
from agentlib.views import Stepper
Stepper(quote_agent(outbox=Outbox("outbox")), "Email the dearest quote to ada@example.com.")
"""
    with running_lab(tmp_path, settings={}) as lab, lab.cells(cell) as page:
        stepper = page.locator(".agentlib-stepper")
        for _ in range(3):
            press(stepper, "Next step")
        expect(stepper).to_contain_text("1315", timeout=SLOW)
        press(stepper, "To the end")
        expect(stepper).to_contain_text(re.compile(r"Waiting for \S+: \d+ s"))
        page.evaluate("window.jupyterapp.commands.execute('notebook:interrupt-kernel')")
        expect(stepper).to_contain_text("press Next step to carry the run on")
        press(stepper, "To the end")
        expect(stepper.get_by_role("button", name="Approve")).to_be_visible(timeout=SLOW)
        press(stepper, "Approve")
        press(stepper, "To the end")
        expect(stepper).to_contain_text("Run finished", timeout=SLOW)
        [email] = Outbox(lab.notebooks / "outbox").messages()
        assert email["To"] == "ada@example.com"
