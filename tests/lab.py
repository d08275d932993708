"""Real JupyterLab in real Chromium, on a copy of the course."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
from playwright.sync_api import Browser, expect, sync_playwright

from agentlib.course.lab import lab_environment
from tests.notebooks import METADATA, OFFLINE_SETTINGS, copy_course

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
NOTEBOOK = "window.jupyterapp.shell.currentWidget"
expect.set_options(timeout=60_000)


def find_chromium():
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@dataclass
class Lab:
    browser: Browser
    url: str
    token: str
    home: Path

    @property
    def notebooks(self):
        return self.home / "course" / "notebooks"

    def prefer(self, plugin, **settings):
        file = self.home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings), encoding="utf-8")

    @contextmanager
    def lesson(self, name, *, theme="Light", run=True, size=(1400, 1100)):
        """The page of an open notebook, after Run All. Its kernel ends with the block."""
        self.prefer("apputils-extension/themes", theme=f"JupyterLab {theme}")
        page = self.browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.set_default_timeout(90_000)
        place = f"lab/workspaces/{secrets.token_hex(4)}/tree/notebooks/{name}"
        try:
            page.goto(f"{self.url}{place}?token={self.token}")
            page.wait_for_function(
                "window.jupyterapp?.shell.currentWidget?.sessionContext"
                "?.session?.kernel?.status === 'idle'"
            )
            page.locator("#jupyterlab-splash").wait_for(state="detached")
            page.evaluate("window.jupyterapp.shell.collapseLeft()")
            if run:
                run_all(page)
            yield page
            page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        finally:
            page.close()

    def cells(self, *sources, **options):
        """The same, for a notebook made of these cells."""
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        name = f"test-{secrets.token_hex(4)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=cells, metadata=nbformat.from_dict(METADATA))
        nbformat.write(notebook, self.notebooks / name)
        return self.lesson(name, **options)


def run_all(page):
    command(page, "notebook:run-all-cells")
    errors = page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    assert errors.all_inner_texts() == []


def command(page, name):
    page.evaluate(f"window.jupyterapp.commands.execute('{name}')")


def run_cell(page, index, how="notebook:run-cell", *, wait=True):
    page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {index}")
    page.evaluate("void " * (not wait) + f"window.jupyterapp.commands.execute('{how}')")
    return page.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-Cell").nth(index)


def evaluate(page, python):
    reply = "e => e.content.status"
    request = f"{NOTEBOOK}.sessionContext.session.kernel.requestExecute({{code}}).done"
    return page.evaluate(f"code => {request}.then({reply})", python)


def press(widget, label):
    widget.get_by_role("button", name=label, exact=True).click()


@contextmanager
def running_lab(home, settings=OFFLINE_SETTINGS):
    copy_course(home / "course")
    token = secrets.token_hex(16)
    places = {
        "AGENTLIB_LEDGER": "ledger.sqlite",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
    }
    environment = (
        os.environ | lab_environment() | settings | {k: str(home / v) for k, v in places.items()}
    )
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port=0"]
    command += ["--ip=127.0.0.1", "--expose-app-in-browser"]
    with (home / "lab.log").open("wb") as log:
        server = subprocess.Popen(
            command,
            cwd=home / "course",
            env=environment | {"JUPYTER_TOKEN": token},
            stdout=log,
            stderr=log,
        )
    try:
        url = address_of(server, home)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
            lab = Lab(browser, url, token, home)
            lab.prefer("notebook-extension/tracker", windowingMode="none")
            lab.prefer("docmanager-extension/plugin", autosave=False)
            yield lab
    finally:
        server.terminate()
        server.wait(60)


def address_of(server, home):
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        for file in (home / "runtime").glob("jpserver-*.json"):
            with suppress(ValueError, OSError):  # the file is written before the server listens
                about = json.loads(file.read_text(encoding="utf-8"))
                socket.create_connection(("127.0.0.1", about["port"])).close()
                return about["url"]
        time.sleep(0.1)
    raise RuntimeError((home / "lab.log").read_text(encoding="utf-8"))
