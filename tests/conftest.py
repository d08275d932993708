import os
import shutil
from importlib.util import find_spec

import psutil
import pytest
from hypothesis import settings

from agentlib.models.local.sharing import is_running
from agentlib.scenarios.quotes import Outbox
from tests.notebooks import OFFLINE_SETTINGS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folder_and_settings(request, tmp_path, tmp_path_factory, monkeypatch):
    """No test sees the user's key, model or mail server, unless it is marked live."""
    monkeypatch.setenv("AGENTLIB_LEDGER", str(tmp_path_factory.mktemp("state") / "ledger.sqlite"))
    if request.node.get_closest_marker("live"):
        return
    monkeypatch.chdir(tmp_path)
    for name, value in OFFLINE_SETTINGS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def sent():
    return []


@pytest.fixture
def outbox(tmp_path):
    return Outbox(tmp_path / "outbox")


@pytest.fixture
def tiny_model(tmp_path, monkeypatch):
    """A GGUF file, and folders of the test's own for llama.cpp's processes, which end with it."""
    from tests.tiny_model import write_tiny_model

    if not find_spec("xllamacpp"):
        why = "llama.cpp is not installed; run `python start.py local --engine-only`"
        pytest.fail(why) if os.environ.get("CI") else pytest.skip(why)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("AGENTLIB_MODEL_FOLDER", str(tmp_path / "models"))
    yield write_tiny_model(tmp_path / "tiny.gguf")
    for owner in (tmp_path / "state").rglob("owner"):
        if is_running(owner.parent):
            psutil.Process(int(owner.read_bytes().split()[0])).kill()


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """JupyterLab on a copy of the course, and Chromium."""
    from tests.lab import find_chromium, running_lab

    if not find_chromium():
        why = "no Chromium on PATH; install it, or set CHROMIUM to a Chrome or Edge program"
        pytest.fail(why) if os.environ.get("CI") else pytest.skip(why)
    folder = tmp_path_factory.mktemp("lab")
    with running_lab(folder) as running:
        yield running
    shutil.rmtree(folder, ignore_errors=True)
