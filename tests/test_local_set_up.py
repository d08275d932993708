"""`agentlib local`, against a stand-in hub."""

import shutil
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from agentlib import ModelError, choose_model
from agentlib.cli import main
from agentlib.messages import user
from agentlib.models.base import Options
from agentlib.models.local.files import course_model
from agentlib.models.local.sharing import NOTICE
from agentlib.runtime.settings import save_setting, setting
from agentlib.views.connect import LocalModelButton
from tests.hub import hub_with


@pytest.fixture
def hub(tiny_model, monkeypatch):
    monkeypatch.delenv("AGENTLIB_MODEL")
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    with hub_with(tiny_model.read_bytes()) as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        yield running


def fails_with(words, capsys):
    """A set-up that fails leaves the course as it was."""
    assert main(["local"]) == 1
    assert words in capsys.readouterr().err
    assert not setting("AGENTLIB_MODEL") and not course_model().exists()


def test_one_command_states_the_size_downloads_and_connects(hub, capsys):
    assert main(["local"]) == 0
    said = capsys.readouterr()
    assert "1.9 GB" in said.out.splitlines()[0] and "100%" in said.err
    assert setting("AGENTLIB_MODEL") == "local"
    assert choose_model().reply([user("hello")], (), Options(max_tokens=4)).text
    assert "hf_private" not in str(hub.headers)
    assert main(["local"]) == 0 and hub.sent == len(hub.content)


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_download_that_broke_off_goes_on(hub, capsys, takes_ranges):
    hub.breaks_after, hub.takes_ranges = 50_000, takes_ranges
    fails_with("goes on where it stopped", capsys)
    hub.breaks_after = None
    assert main(["local"]) == 0
    assert course_model().read_bytes() == hub.content
    assert hub.sent == len(hub.content) + (1 if takes_ranges else 50_000)


@pytest.mark.parametrize("spoil", [lambda good: good[:-1] + b"!", lambda good: b"<html>Log in"])
def test_a_file_that_is_not_the_model_is_not_kept(hub, capsys, spoil):
    good, hub.content = hub.content, spoil(hub.content)
    fails_with("not the model's file", capsys)
    hub.content = good
    assert main(["local"]) == 0


def test_a_refusal_says_how_to_get_the_file(hub, capsys, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"{hub.url}/elsewhere")
    fails_with("status 404; try again, or get SmolLM3", capsys)


def test_too_little_disk_or_memory_stops_it_before_the_download(hub, capsys, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    fails_with("more of disk", capsys)
    hub.headers.clear()
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=2e9))
    fails_with("2.7 GB of memory", capsys)
    assert hub.headers == []


def test_a_file_of_ones_own_needs_no_download(hub, tiny_model):
    own = tiny_model.rename(tiny_model.with_name("it's #1 é.gguf"))
    assert main(["local", own.name]) == 0
    assert choose_model().file == own.resolve() and hub.headers == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("value", ["local", r"local:C:\new\tom's #1.gguf"])
def test_saving_a_setting_keeps_the_others(tmp_path, monkeypatch, encoding, value):
    monkeypatch.delenv("AGENTLIB_MODEL")
    text = "# mine\r\nagentlib_model=openai\r\nMY_KEY='a b'"
    (tmp_path / ".env").write_bytes(text.encode(encoding))
    saved = save_setting("AGENTLIB_MODEL", value).read_text(encoding="utf-8")
    assert (setting("AGENTLIB_MODEL"), setting("MY_KEY")) == (value, "a b")
    assert saved.startswith("# mine") and "openai" not in saved


def test_a_class_shares_one_model_and_downloads_nothing(hub, tmp_path, capsys, monkeypatch):
    (folder := tmp_path / "class").mkdir()
    (folder / NOTICE).write_text("left by a teacher who was cut off", encoding="utf-8")
    command = [sys.executable, "-m", "agentlib.cli", "local", "--share", folder]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as teacher:
        try:
            while not (folder / NOTICE).read_bytes().startswith(b"http://127.0.0.1:"):
                assert teacher.poll() is None
                time.sleep(0.05)
            assert stat.S_IMODE((folder / NOTICE).stat().st_mode) == 0o640
            monkeypatch.setenv("AGENTLIB_CLASS_MODEL", str(folder))
            monkeypatch.setenv("AGENTLIB_MODEL_FOLDER", str(tmp_path / "the learner's"))
            assert LocalModelButton().start.description == "Use the class's model"
            assert main(["local"]) == 0
            ask = partial(choose_model().reply, tools=(), options=Options(max_tokens=4))
            with ThreadPoolExecutor(30) as pool:
                assert all(each.text for each in pool.map(ask, [[user("hello")]] * 30))
            assert hub.sent == len(hub.content) and not course_model().exists()
            assert len(list((tmp_path / "state").rglob("owner"))) == 1
        finally:
            teacher.terminate()
    with pytest.raises(ModelError, match="ask your teacher"):
        ask([user("hello")])
