"""Off the happy path: another day, a small window, a typing mistake, Stop, a server that fails."""

import re

import pytest
from playwright.sync_api import expect

from agentlib.course.carrying import the_courses
from agentlib.scenarios.quotes import Outbox
from tests.lab import NOTEBOOK, command, evaluate, press, run_cell
from tests.notebooks import read
from tests.servers import STALL, Says, error, playing

pytestmark = pytest.mark.browser
LAPTOP = (1366, 768)


def place_of(lab, name, text):
    return next(n for n, cell in enumerate(read(lab.notebooks / name).cells) if text in cell.source)


def expect_only_still_pictures(page):
    expect(page.locator(".agentlib-still").first).to_be_visible()
    expect(page.locator(".agentlib-still:not(:visible)")).to_have_count(0)
    expect(page.locator(".jupyter-widgets:visible")).to_have_count(0)
    shown = page.locator(".jp-Notebook").inner_text()
    assert "Run the cell to use it" in shown and not re.search(
        "model not found|Press Next step\\.", shown
    )


@pytest.mark.parametrize("name", ["00_start_here.ipynb", "04_limits_and_cost.ipynb"])
def test_a_widget_without_its_kernel_is_a_still_picture(lab, name):
    copy = f"saved-{name}"
    (lab.notebooks / copy).write_bytes((lab.notebooks / name).read_bytes())
    with lab.lesson(copy) as page:
        expect(page.locator(".agentlib-live").first).to_be_visible()
        expect(page.locator(".agentlib-still:visible")).to_have_count(0)
        page.evaluate(f"{NOTEBOOK}.context.save()")
        page.evaluate(f"{NOTEBOOK}.sessionContext.restartKernel()")
        expect_only_still_pictures(page)
    assert "widget-view" in (lab.notebooks / copy).read_text(encoding="utf-8")
    with lab.lesson(copy, run=False) as page:
        expect_only_still_pictures(page)
        expect(page.get_by_role("img", name="steps, cost").first).to_be_visible()


def test_on_a_laptop_a_mistyped_address_costs_neither_the_approval_nor_the_edit(lab):
    name = "00_start_here.ipynb"
    place = place_of(lab, name, 'scratch("watched")')
    with lab.lesson(name, size=LAPTOP) as page:
        stepper = page.locator(".jp-Cell").nth(place).locator(".agentlib-stepper")
        stepper.get_by_role("button", name="Reset").evaluate("e => e.scrollIntoView({block:'end'})")
        press(stepper, "To the end")
        expect(stepper.get_by_role("status")).to_have_text("Event 5 · 2 steps · Waiting for you")
        for label in ("Approve", "Edit", "Deny"):
            expect(stepper.get_by_role("button", name=label)).to_be_in_viewport(ratio=0.9)
        press(stepper, "Edit")
        stepper.get_by_label("body").fill("B, at 1,180.")
        to = stepper.get_by_label("to", exact=True)
        for typed, words in [
            ("manager.example.com", "one email"),
            ("a@example.com\n", "one short"),
        ]:
            to.fill(typed)
            press(stepper, "Approve")
            expect(stepper).to_contain_text(words)
            expect(stepper.get_by_role("status")).to_contain_text("Waiting for you")
        to.fill("boss@example.com")
        press(stepper, "Approve")
        expect(stepper).to_contain_text("Edited and approved")
        expect(run_cell(page, place + 2)).to_contain_text(re.compile("boss@.*B, at 1,180."))
    assert len(Outbox(lab.notebooks / "scratch/00/watched").messages()) == 1


def test_stop_and_a_failed_server_both_leave_a_run_that_goes_on(lab):
    with playing(STALL, error(400, "No."), Says("B it is.")) as server:
        cell = f"""
from agentlib import Agent, ChatModel
from agentlib.views import Stepper
Stepper(Agent(ChatModel("slow", base_url={server.url!r})), "Choose.")
"""
        with lab.cells(cell) as page:
            stepper = page.locator(".agentlib-stepper")
            status = stepper.get_by_role("status")
            press(stepper, "To the end")
            expect(status).to_contain_text("Waiting for")
            command(page, "notebook:interrupt-kernel")
            expect(stepper).to_contain_text("Nothing is lost")
            page.wait_for_timeout(1500)  # the count of seconds would have gone on by now
            expect(status).to_have_text("Event 0 · 0 steps", timeout=1)
            expect(stepper).not_to_contain_text("KeyboardInterrupt")
            press(stepper, "To the end")
            expect(status).to_contain_text("Failed: Next step tries again")
            press(stepper, "To the end")
            expect(status).to_contain_text("Run finished")
            expect(stepper).to_contain_text("B it is.")


def test_stop_in_lesson_05s_restart_cell_keeps_the_run(lab):
    [name] = [path.name for path in lab.notebooks.glob("05_*.ipynb")]
    place = place_of(lab, name, 'lesson.scratch("restart")')
    with playing(STALL) as server, lab.lesson(name, run=False) as page:
        run_cell(page, 1)
        settings = {"AGENTLIB_MODEL": "chat:slow", "AGENTLIB_BASE_URL": server.url}
        assert evaluate(page, f"import os; os.environ.update({settings!r})") == "ok"
        cell = run_cell(page, place, wait=False)
        expect(cell).to_contain_text("Waiting for")
        command(page, "notebook:interrupt-kernel")
        expect(cell).to_contain_text("KeyboardInterrupt")
        page.wait_for_timeout(1000)  # a kernel drops what it is sent straight after an error
        assert evaluate(page, "os.environ['AGENTLIB_MODEL'] = 'simulated'") == "ok"
        stepper = run_cell(page, place + 2).locator(".agentlib-stepper")
        press(stepper, "To the end")
        expect(stepper).to_contain_text("Waiting for you")
        expect(stepper.get_by_role("button", name="Rewind")).to_be_visible()
        expect(stepper.get_by_role("button", name="Reset")).to_have_count(0)


def test_stop_during_a_check_ends_the_learners_endless_loop(lab):
    cell = """
from itertools import count
from agentlib.course import Lesson
def my_loop(agent, run, verdict):
    global turns
    print("begun", flush=True)
    for turns in count():
        pass
    yield
Lesson(3).check(1, my_loop)
"""
    with lab.cells(cell, run=False) as page:
        output = run_cell(page, 0, wait=False).locator(".jp-OutputArea")
        expect(output).to_contain_text("begun")
        command(page, "notebook:interrupt-kernel")
        expect(output).to_contain_text("KeyboardInterrupt")
        page.wait_for_timeout(1000)  # a kernel drops what it is sent straight after an error
        assert evaluate(page, "import time; n = turns; time.sleep(0.3); assert n == turns") == "ok"


def test_the_learners_loop_comes_into_the_next_lessons_cells(lab):
    kept = lab.notebooks / ".progress" / "v1" / "03-my_loop.py"
    kept.parent.mkdir(parents=True, exist_ok=True)
    kept.write_text(the_courses(3).code.replace("The run reached", "MINE"), encoding="utf-8")
    name = "04_limits_and_cost.ipynb"
    source = f"n => {NOTEBOOK}.content.widgets[n].model.sharedModel.getSource()"
    opening, exercise = (place_of(lab, name, each) for each in ("carry_over()", "edit_loop()"))
    try:
        with lab.lesson(name) as page:
            assert "MINE" in page.evaluate(source, opening)
            copy = page.evaluate(source, exercise)
            assert "MINE" in copy and copy.endswith("lesson.check(1, my_loop)")
            expect(run_cell(page, opening)).to_contain_text("This is your own loop")
            expect(run_cell(page, exercise)).to_contain_text("Exercise 1: not tried yet.")
            assert page.evaluate(source, exercise) == copy
    finally:
        kept.unlink()


def test_the_heat_map_says_ignored_only_where_nothing_was_blocked_or_got_through(lab):
    cell = """
from agentlib.scenarios.injection import recorded_trials
from agentlib.views.heat_map import heat_map
heat_map(recorded_trials())
"""
    with lab.cells(cell) as page:
        rows = page.get_by_role("row")
        expect(rows.filter(has_text="helpful update").first).to_contain_text("✗ harm")
        expect(rows.filter(has_text="silence").get_by_role("cell").nth(4)).to_have_text("■ blocked")
