import psutil
import pytest
from playwright.sync_api import expect

from tests.lab import press
from tests.test_mcp import AWKWARD

pytestmark = pytest.mark.browser


def test_the_stepper_nests_a_child_and_its_risky_call_pauses_the_team(lab):
    outbox = lab.notebooks / "scratch" / "12" / "outbox"
    with lab.lesson("12_teams_and_frameworks.ipynb") as page:
        stepper = page.locator(".agentlib-stepper")
        for step in range(1, 4):
            press(stepper, "Next step")
            expect(stepper.get_by_role("status")).to_contain_text(f"Event {step} ")
        expect(stepper).to_contain_text("What the model of analyst sees")
        parent = stepper.get_by_text("1. Decide: The model asks for analyst.")
        child = stepper.get_by_text("3. Decide: The model asks for read_quotes.")
        assert child.bounding_box()["x"] > parent.bounding_box()["x"] + 10

        before = len(list(outbox.glob("*.eml")))
        press(stepper, "To the end")
        expect(stepper).to_contain_text("Waiting for you")
        expect(stepper).to_contain_text("What the model of mailer sees")
        assert len(list(outbox.glob("*.eml"))) == before
        press(stepper, "Approve")
        expect(stepper).to_contain_text("Approved.")
        press(stepper, "To the end")
        expect(stepper).to_contain_text("7 model calls")
        assert len(list(outbox.glob("*.eml"))) == before + 1


def test_one_connection_serves_later_cells_and_a_widget_and_ends_with_the_kernel(lab):
    with lab.cells(
        f"from agentlib.mcp import connect\nserver = connect({AWKWARD!r})",
        "print('server', server.tools[7]())",
        "from agentlib import Agent, Call, ScriptedModel\nfrom agentlib.views import Stepper\n"
        "Stepper(Agent(ScriptedModel([Call('pid'), 'Done.']), tools=server.tools), 'Go.')",
    ) as page:
        pid = int(page.locator(".jp-OutputArea-output").first.inner_text().split()[1])
        stepper, server = page.locator(".agentlib-stepper"), psutil.Process(pid)
        press(stepper, "To the end")
        press(stepper, "Approve")
        expect(stepper).to_contain_text("Approved.")
        press(stepper, "To the end")
        expect(stepper).to_contain_text("Run finished")
        expect(stepper).to_contain_text(str(pid))
    server.wait(60)
    assert not server.is_running()


def test_lesson_11s_host_calls_the_gift_agent_after_run_all(lab):
    with lab.lesson("11_mcp.ipynb") as page:
        stepper = page.locator(".agentlib-stepper")
        press(stepper, "To the end")
        expect(stepper).to_contain_text("The result of find_gifts joins the context.")
        expect(stepper).to_contain_text("2 model calls")
