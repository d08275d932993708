import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

from agentlib.cli import main
from agentlib.course.site.building import Site
from agentlib.course.site.playing import stay_on_this_computer
from agentlib.scenarios.quotes import GOAL, Outbox, quote_agent
from agentlib.views import trace
from tests.lab import press
from tests.notebooks import LESSONS, ROOT, WIDGET, read
from tests.servers import Says, playing


def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "le site d'été"
    Site(ROOT).write(folder)
    return folder


@pytest.fixture
def course(tmp_path):
    """A small course of a teacher's own, as the working folder."""
    for folder in ("data/quotes", "notebooks/solutions", "docs"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "README.md").write_text("# Ours", encoding="utf-8")
    return tmp_path


def add_lesson(course, *outputs, prose="# 00 · Ours"):
    cells = [new_markdown_cell(prose), new_code_cell("'<b>code</b>'", outputs=list(outputs))]
    nbformat.write(new_notebook(cells=cells), course / "notebooks" / "00_ours.ipynb")


def add_steppers(course, *sources):
    """A lesson of the teacher's own, saved with a still picture under each cell."""
    shutil.copytree(ROOT / "data/quotes", course / "data/quotes", dirs_exist_ok=True)
    still = new_output("display_data", {"text/plain": "<Stepper>", "text/html": "A picture."})
    imports = "from agentlib.scenarios.quotes import *\nfrom agentlib.views import Stepper"
    cells = [new_code_cell(imports), *(new_code_cell(each, outputs=[still]) for each in sources)]
    nbformat.write(new_notebook(cells=cells), course / "notebooks" / "00_ours.ipynb")


def test_every_link_and_picture_is_there_and_nothing_comes_from_elsewhere(site):
    pages = {path.resolve(): soup(path) for path in site.rglob("*.html")}
    sections = {path: {each["id"] for each in page.select("[id]")} for path, page in pages.items()}
    for path, page in pages.items():
        for element in page.select("[href], [src]"):
            url = urlsplit(element.get("href") or element["src"])
            if url.scheme or url.netloc:
                assert element.name == "a" or url.scheme == "data", element
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            assert target.is_file(), (path.name, url)
            assert not url.fragment or unquote(url.fragment) in sections[target], (path.name, url)
        assert all(picture["alt"] for picture in page.select("img"))


def test_the_navigation_has_every_lesson_in_order_and_every_docs_page(site):
    page = soup(site / "notebooks" / f"{LESSONS[1].stem}.html")
    listed = [Path(link["href"]).stem for link in page.select("#contents a")]
    assert listed[: len(LESSONS) + 1] == ["index", *(path.stem for path in LESSONS)]
    assert set(listed[len(LESSONS) + 1 :]) == {path.stem for path in (ROOT / "docs").glob("*.md")}
    turns = [link["href"] for link in page.select(".turn a, [aria-current=page]")]
    assert turns == [f"{LESSONS[number].stem}.html" for number in (0, 2, 1)]


def test_every_trace_in_the_lessons_is_marked_for_stepping(site):
    for path in LESSONS:
        last_lines = [cell.source.rpartition("\n")[2] for cell in read(path).cells]
        traces = sum(line.startswith("trace(") for line in last_lines)
        page = soup(site / "notebooks" / f"{path.stem}.html")
        assert len(page.select(".agentlib-trace:has(.agentlib-step)")) >= traces, path.name


def test_every_stepper_of_every_lesson_has_a_whole_run_and_says_what_was_decided(site):
    shows_one = re.compile(r"^(\w*Stepper|investigate|\w+\.step_through)\(.*\)\Z", re.M)
    total = 0
    for path in LESSONS:
        page = soup(site / "notebooks" / f"{path.stem}.html")
        played = page.select(".played")
        assert len(played) == sum(bool(shows_one.search(c.source)) for c in read(path).cells)
        assert not page.select(".unplayed")
        for run in played:
            cards = [card.text for card in run.select(".agentlib-step > div")]
            assert re.match(r"\d+\. Done|.*The catalogue is invented", cards[-1], re.S), path.name
            assert "no recording" not in run.text
            for card in cards:
                assert bool(re.match(r"\d+\. Guardrail", card)) == ("for this page" in card)
        total += len(played)
    assert total >= 25


def test_building_plays_the_teachers_agent_and_sends_and_changes_nothing(
    course, tmp_path_factory, monkeypatch, capsys
):
    add_steppers(course, "Stepper(quote_agent(), GOAL + ' <i>Now</i>')", "Stepper(missing, GOAL)")
    (course / "data/quotes/b.txt").write_text("Supplier: B\nTotal: $999", encoding="utf-8")
    monkeypatch.setenv("AGENTLIB_LEDGER", str(course / "ledger.sqlite"))
    out = tmp_path_factory.mktemp("out")

    def everything():
        return {file: file.is_file() and file.read_bytes() for file in course.rglob("*")}

    with playing(Says("Live.")) as server:
        settings = {"AGENTLIB_MODEL": "chat:mine", "AGENTLIB_BASE_URL": server.url}
        settings["AGENTLIB_SMTP_HOST"] = "127.0.0.1"
        settings["AGENTLIB_SMTP_PORT"] = str(urlsplit(server.url).port)
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        lines = (f"{name}={value}\n" for name, value in settings.items())
        (course / ".env").write_text("".join(lines), encoding="utf-8")
        before = everything()
        assert main(["site", str(out)]) == 0
    assert server.requests == [] and everything() == before

    page = soup(out / "notebooks/00_ours.html")
    [played], [_] = page.select(".played"), page.select(".unplayed")
    assert "B is cheapest at $999" in played.text and "simulated model" in played.text
    assert "approved for this page" in played.text and "<i>Now</i>" in played.text
    assert "so it is a picture: notebooks" in capsys.readouterr().out


def test_a_cell_with_a_key_of_its_own_is_kept_on_this_computer():
    stay_on_this_computer("socket.connect", (None, ("127.0.0.1", 8000)))
    with pytest.raises(OSError, match="Nothing is sent"):
        stay_on_this_computer("socket.getaddrinfo", ("model.invalid", 443))


@pytest.mark.browser
@pytest.mark.parametrize("size", [(1366, 768), (390, 844)], ids=["laptop", "phone"])
def test_every_stepper_steps_by_mouse_and_keyboard_with_its_card_in_view(site, lab, size):
    in_view = """(box) => {
        const card = box.querySelector("[aria-current] > div").getBoundingClientRect();
        const bar = box.querySelector(".stepping").getBoundingClientRect();
        return bar.top > -1 && card.top > bar.bottom - 1 && card.top < innerHeight - 30
            && document.documentElement.scrollWidth <= innerWidth;
    }"""
    with lab.browser.new_page(viewport={"width": size[0], "height": size[1]}) as page:
        for path in LESSONS:
            page.goto((site / "notebooks" / f"{path.stem}.html").as_uri())
            for box in page.locator(".played").all():
                last = box.locator(".agentlib-step").count()
                moves = [("Next step", 1), *(("ArrowRight", n) for n in range(2, min(last, 9) + 1))]
                moves += [("End", last)] + [("Back", last - 1), ("Enter", last - 2)] * (last > 2)
                for move, position in moves:
                    if move in ("Next step", "Back"):
                        box.locator(".stepping").get_by_text(move).click()
                    else:
                        page.keyboard.press(move)
                    expect(box.locator("[role=status]")).to_have_text(f"Event {position} of {last}")
                    assert box.evaluate(in_view), (path.name, move, position)


def test_text_stays_text_and_a_live_widget_shows_its_still_form(course):
    widget = {WIDGET: {"model_id": "1"}, "text/html": "<i>still</i>"}
    add_lesson(
        course,
        new_output("stream", text="<b>printed</b>"),
        new_output("execute_result", {"text/plain": "<b>shown</b>"}),
        new_output("error", ename="Oops", evalue="<b>raised</b>", traceback=[]),
        new_output("display_data", widget),
        prose="From $5 *up* to $6",
    )
    assert main(["site"]) == 0
    body = soup(course / "site/notebooks/00_ours.html").main
    assert not body.b and body.i.text == "still" and body.em.text == "up"
    assert all(f"<b>{word}</b>" in body.text for word in ("code", "printed", "shown", "raised"))


def test_only_the_courses_own_visible_files_are_published(course, tmp_path_factory, capsys):
    outside = tmp_path_factory.mktemp("outside") / "notes.md"
    for file in (outside, course / ".env"):
        file.write_text("private", encoding="utf-8")
    (course / "docs" / "a picture.png").write_bytes(b"pixels")
    (course / "README.md").write_text(
        f"[a](.env) [b]({Path(os.path.relpath(outside)).as_posix()}) [c](gone.md) "
        "![d](docs/a%20picture.png) ![badge](https://example.com/badge.svg)",
        encoding="utf-8",
    )
    assert main(["site", "out"]) == 0
    body = soup(course / "out" / "index.html").main
    assert body.text.split() == ["a", "b", "c", "badge"] and not body.a
    assert (course / "out" / unquote(body.img["src"])).read_bytes() == b"pixels"
    assert not [file for file in (course / "out").rglob("*.*") if b"private" in file.read_bytes()]
    assert "README.md: gone.md" in capsys.readouterr().out


def test_it_rebuilds_its_own_folder_and_refuses_any_other(course, capsys):
    assert main(["site"]) == main(["site"]) == 0
    assert main(["site", "notebooks"]) == main(["site", "README.md"]) == 1
    assert "holds something else" in capsys.readouterr().err
    assert [each.name for each in (course / "notebooks").iterdir()] == ["solutions"]


@pytest.mark.parametrize("text", ['{"cells": [', "[]", '{"nbformat": 4}'])
def test_a_damaged_lesson_is_named_and_nothing_is_written(course, capsys, text):
    (course / "notebooks" / "00_ours.ipynb").write_text(text, encoding="utf-8")
    assert main(["site"]) == 1
    assert "00_ours.ipynb is damaged" in capsys.readouterr().err
    assert not (course / "site").exists()


@pytest.mark.browser
def test_traces_step_in_chromium_with_no_network_and_are_lists_without_scripts(course, site, lab):
    shutil.copytree(ROOT / "data/quotes", course / "data/quotes", dirs_exist_ok=True)
    runs = [quote_agent(outbox=Outbox("outbox"), approve=a).run(GOAL) for a in (bool, None)]
    add_lesson(
        course,
        *(new_output("display_data", {"text/html": trace(run)._repr_html_()}) for run in runs),
    )
    assert main(["site"]) == 0
    lesson, faults = (course / "site/notebooks/00_ours.html").as_uri(), []

    with lab.browser.new_page(offline=True) as page:
        page.route("http*://**", lambda route: (faults.append(route.request.url), route.abort()))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.goto(lesson)
        whole, paused = page.locator(".agentlib-trace").all()

        def stands_at(box, step, steps):
            expect(box.get_by_role("status")).to_have_text(f"Event {step} of {steps}")
            expect(box.locator(".agentlib-step:visible")).to_have_count(step)

        stands_at(whole, 1, 8)
        for label, step in [("Next step", 2), ("Next step", 3), ("Back", 2)]:
            press(whole, label)
            stands_at(whole, step, 8)
        for key, step in [("Enter", 1), ("ArrowLeft", 1), ("ArrowRight", 2), ("End", 8)]:
            page.keyboard.press(key)
            stands_at(whole, step, 8)
        stands_at(paused, 1, 5)
        expect(paused.get_by_text("Waiting:")).to_be_hidden()
        press(paused, "To the end")
        expect(paused.get_by_text("Waiting:")).to_be_visible()

        page.set_viewport_size({"width": 360, "height": 600})
        press(whole, "Reset")
        for _ in range(7):
            press(whole, "Next step")
            expect(whole.locator("[aria-current]")).to_be_in_viewport()
            expect(whole.get_by_role("status")).to_be_in_viewport()
        page.set_viewport_size({"width": 1280, "height": 720})

        page.goto((site / "index.html").as_uri())
        page.locator("#contents").get_by_role("link", name="00 ").click()
        for path in LESSONS[1:]:
            page.locator("a[rel=next]").click()
            page.wait_for_url(f"**/{path.stem}.html")
        assert not faults

    with lab.browser.new_page(java_script_enabled=False) as plain:
        plain.goto(lesson)
        assert plain.locator(".agentlib-step:visible").count() == 8 + 5
        assert plain.get_by_role("button").count() == 0
