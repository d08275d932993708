import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def slider(page, words):
    return page.locator(".widget-slider", has_text=words)


def drag_to(page, words, share):
    """Take the handle to this share of the track, and keep hold of it."""
    slider(page, words).locator(".noUi-handle").hover()
    track = slider(page, words).locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] * share, track["y"], steps=5)


def test_the_sliders_of_lesson_04_rerun_the_jobs_by_mouse_and_keyboard(lab):
    with lab.lesson("04_limits_and_cost.ipynb") as page:
        widget = page.locator(".agentlib-live", has_text="Step limit")
        picture = widget.locator("img")
        expect(picture).to_have_js_property("complete", True)
        assert picture.evaluate("image => image.naturalWidth") > 0
        first = picture.get_attribute("src")

        drag_to(page, "Step limit", 0)
        page.mouse.up()
        expect(widget).to_contain_text("step limit: 24")
        assert picture.get_attribute("src") != first

        drag_to(page, "Step limit", 1)
        page.mouse.up()
        expect(widget).to_contain_text("step limit: 0")

        slider(page, "Same-error limit").locator(".noUi-handle").focus()
        for _ in range(7):
            page.keyboard.press("ArrowRight")
        expect(widget).to_contain_text("same-error limit: 0")

        drag_to(page, "Spend limit", 0)
        page.mouse.up()
        expect(widget).to_contain_text("spend limit: 24")

        drag_to(page, "Time limit", 0)
        page.mouse.up()
        drag_to(page, "Spend limit", 1)
        page.mouse.up()
        expect(widget).to_contain_text("spend limit: 0")
        expect(widget).not_to_contain_text("time limit: 0")
        widget.get_by_role("button", name="Reset").click()
        expect(picture).to_have_attribute("src", first)
        expect(widget).not_to_contain_text("That did not work")
        assert widget.locator("mjx-container").count() == 0
