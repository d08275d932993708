"""Lesson 05's restart, done as the lesson tells a learner to do it."""

import pytest
from playwright.sync_api import expect

from agentlib.scenarios.quotes import Outbox
from tests.lab import NOTEBOOK, evaluate, press, run_cell
from tests.notebooks import LESSONS, read

pytestmark = pytest.mark.browser
[LESSON] = [path for path in LESSONS if path.name.startswith("05")]
RESTART = next(n for n, c in enumerate(read(LESSON).cells) if "Now restart the kernel" in c.source)


def approve_with_a_double_click(stepper):
    press(stepper, "To the end")
    expect(stepper).to_contain_text("Waiting for you")
    stepper.get_by_role("button", name="Approve", exact=True).dblclick()
    expect(stepper.get_by_role("button", name="Approve", exact=True)).to_have_count(0)
    press(stepper, "To the end")
    expect(stepper).to_contain_text("Run finished")
    expect(stepper).to_contain_text("I emailed the summary")
    expect(stepper).not_to_contain_text("That did not work")


def test_a_pause_survives_a_kernel_restart_and_sends_one_email(lab):
    outbox = Outbox(lab.notebooks / "scratch" / "05" / "restart" / "outbox")
    with lab.lesson(LESSON.name, run=False) as page:
        run_cell(page, RESTART, "notebook:run-all-above")
        assert evaluate(page, "assert run.waiting_for") == "ok"

        page.get_by_role("menuitem", name="Kernel", exact=True).click()
        restart = page.locator(".lm-Menu [data-command='kernelmenu:restart']")
        expect(restart).to_contain_text("Restart Kernel…")
        restart.click()
        with page.expect_response(lambda response: "/restart" in response.url):
            page.locator(".jp-Dialog").get_by_text("Restart", exact=True).click()
        page.wait_for_function(f"{NOTEBOOK}.sessionContext.kernelDisplayStatus === 'idle'")
        assert evaluate(page, "assert 'run' not in globals()") == "ok"

        stepper = run_cell(page, RESTART + 1).locator(".agentlib-stepper")
        assert outbox.messages() == []
        approve_with_a_double_click(stepper)
        assert len(outbox.messages()) == 1

        run_cell(page, RESTART + 2, "notebook:run-all-below")
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        expect(page.get_by_text("The last copy was told: Not run again")).to_have_count(1)
        assert len(outbox.messages()) == 1


def test_approving_in_the_stepper_after_run_all_sends_no_second_email(lab):
    with lab.lesson(LESSON.name) as page:
        approve_with_a_double_click(page.locator(".agentlib-stepper").last)
    assert len(Outbox(lab.notebooks / "scratch/05/restart/outbox").messages()) == 1
