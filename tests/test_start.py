import ast
import json
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import tomllib
import urllib.error
import urllib.request
import venv
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from agentlib.course.lab import lab_options

PROJECT = Path(__file__).parent.parent


def load(folder):
    """The folder's start.py, with real environments but pip's work only noted in `installs`."""
    spec = spec_from_file_location("start", folder / "start.py")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    really_succeeds = module.succeeds
    module.installs = []
    module.pip_outcome = lambda: True

    def succeeds(*arguments, **settings):
        if "-e" in arguments:
            module.installs.append(arguments)
            return module.pip_outcome()
        return arguments[0] == "-m" or really_succeeds(*arguments)

    module.succeeds = succeeds
    return module


@pytest.fixture
def start(tmp_path):
    folder = tmp_path / "cours d'été"
    folder.mkdir()
    for name in ("start.py", "requirements.txt", "pyproject.toml"):
        shutil.copy(PROJECT / name, folder)
    return load(folder)


def leave_file(start):
    """A file in .venv, which survives an update in place but not a rebuild."""
    path = start.VENV / "added-by-the-user"
    path.touch()
    return path


def change(start, name="requirements.txt"):
    with (start.ROOT / name).open("a", encoding="utf-8") as file:
        file.write("# changed\n")


def test_a_second_start_installs_nothing(start):
    start.set_up()
    start.set_up()
    assert [call[-4:] for call in start.installs] == [("-c", "requirements.txt", "-e", ".")]


def test_the_test_tools_come_only_with_the_tests_and_only_once(start):
    for extra in ["", start.TEST_TOOLS] * 2:
        start.set_up(extra)
    assert [call[-1] for call in start.installs] == [".", ".[test]"]


def test_pip_takes_over_where_uv_fails(start):
    start.pip_outcome = [True, False].pop
    start.set_up()
    start.set_up()
    assert [call[1] for call in start.installs] == ["uv", "pip"]


def test_uv_uses_the_mirror_that_pip_was_given(start, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "http://127.0.0.1:9/simple")
    start.PYTHON = sys.executable
    assert start.mirror() == {"UV_DEFAULT_INDEX": "http://127.0.0.1:9/simple"}


@pytest.mark.parametrize("name", ["requirements.txt", "pyproject.toml"])
def test_changed_pins_are_installed_in_place(start, name):
    start.set_up()
    added = leave_file(start)
    change(start, name)
    start.set_up()
    assert len(start.installs) == 2
    assert added.exists()


def test_an_environment_that_the_user_made_is_kept(start):
    venv.create(start.VENV, symlinks=not start.WINDOWS)
    added = leave_file(start)
    start.set_up()
    assert len(start.installs) == 1
    assert added.exists()


def test_a_broken_off_install_is_rebuilt(start):
    def press_ctrl_c():
        raise KeyboardInterrupt

    start.pip_outcome = press_ctrl_c
    with pytest.raises(SystemExit, match="again to finish"):
        start.main([])
    half_installed = leave_file(start)
    start.pip_outcome = lambda: True
    start.set_up()
    assert len(start.installs) == 2
    assert not half_installed.exists()


def test_an_update_that_fails_offline_leaves_the_environment_and_is_tried_again(start):
    start.set_up()
    added = leave_file(start)
    change(start)
    start.pip_outcome = lambda: False
    for _ in range(2):
        with pytest.raises(SystemExit, match="needs the internet"):
            start.set_up()
    assert len(start.installs) == 5  # a failure is two tries, by uv and by pip
    assert added.exists()


def test_a_moved_folder_is_rebuilt(start):
    start.set_up()
    stale = leave_file(start).name
    moved = load(start.ROOT.rename(start.ROOT.with_name("elsewhere")))
    moved.set_up()
    assert len(moved.installs) == 1
    assert not (moved.VENV / stale).exists()


def test_an_environment_whose_python_is_gone_is_rebuilt(start):
    start.set_up()
    start.PYTHON.unlink()
    start.set_up()
    assert len(start.installs) == 2
    assert start.succeeds("-c", "pass")


def test_the_course_imports_from_an_accented_path_whatever_the_system_encoding(start, monkeypatch):
    def link_as_pip_does():
        (packages,) = {path.resolve() for path in start.VENV.rglob("site-packages")}
        (packages / "_agent_loop_course.pth").write_text(str(start.ROOT), encoding="utf-8")
        return True

    start.pip_outcome = link_as_pip_does
    start.set_up()
    monkeypatch.setenv("LC_ALL", "C")
    assert start.succeeds("-P", "-c", "import start")


def test_a_path_too_long_for_windows_is_named(start):
    start.WINDOWS, start.pip_outcome = True, lambda: False
    for folder, is_named in [("course", False), ("OneDrive" * 15, True)]:
        start.ROOT, start.install_quickly = Path(folder), lambda wanted: False
        assert ("path is too long" in start.install("")) == is_named


def test_a_missing_file_is_named(start):
    (start.ROOT / "requirements.txt").unlink()
    with pytest.raises(SystemExit, match=r"requirements\.txt"):
        start.main([])


def test_an_old_python_gets_a_plain_message(monkeypatch):
    with monkeypatch.context() as old, pytest.raises(SystemExit, match=r"Python 3\.11 or newer"):
        old.setattr(sys, "version_info", (3, 10, 13))
        runpy.run_path(str(PROJECT / "start.py"))


def test_no_new_syntax_keeps_an_old_python_from_the_message():
    tree = ast.parse((PROJECT / "start.py").read_text(encoding="ascii"), feature_version=(3, 4))
    for node in ast.walk(tree):
        assert not isinstance(node, ast.JoinedStr)
        assert not getattr(node, "annotation", None) and not getattr(node, "returns", None)
        assert not any(isinstance(item, ast.Starred) for item in getattr(node, "elts", []))


def test_options_pass_through(start):
    tests = start.command(["test", "-k", "x"])
    assert tests[:2] + tests[-2:] == ["-m", "pytest", "-k", "x"]
    assert start.command(["local", "m.gguf"])[-2:] == ["local", str(Path("m.gguf").absolute())]
    lab = lab_options(start.ROOT, ["--LabApp.default_url=/lab"])
    assert [option for option in lab if "default_url" in option] == ["--LabApp.default_url=/lab"]


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(address.rpartition(":")[2]))) == 0


@pytest.fixture(params=["start.py", "agentlib start"])
def lab(request, start, tmp_path, monkeypatch):
    """The address and token of a JupyterLab whose user has a "python3" kernel of their own."""
    theirs = tmp_path / "their-jupyter"
    kernel = theirs / "kernels" / "python3" / "kernel.json"
    kernel.parent.mkdir(parents=True)
    kernel.write_text(json.dumps({"argv": ["python"], "display_name": "theirs"}), encoding="utf-8")
    for name in ("JUPYTER_PATH", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"):
        monkeypatch.setenv(name, str(theirs))
    monkeypatch.delenv("JUPYTER_TOKEN", raising=False)
    options = ["--no-browser", f"--port={20000 + os.getpid() % 9000}"]
    if request.param == "start.py":
        command, folder = [sys.executable, *start.command(options)], start.ROOT
    else:
        program = shutil.which("agentlib", path=sysconfig.get_path("scripts"))
        command, folder = [program, "start", "mine", *options], tmp_path
    with subprocess.Popen(
        command, cwd=folder, env=start.environment(), stderr=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            links = (re.search(r"(http://127[\d.:]+)/\S*token=(\w+)", row) for row in server.stderr)
            address, token = next(filter(None, links)).groups()
            while server.poll() is None and not is_listening(address):  # the link comes first
                time.sleep(0.05)
            yield address, token
        finally:
            server.terminate()
            server.communicate()


def test_jupyterlab_opens_lesson_00_with_a_token_our_kernel_and_no_news(lab):
    address, token = lab
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )

    def get(path):
        with browser.open(address + path, timeout=30) as response:
            return response.url, response.read().decode("utf-8")

    with pytest.raises(urllib.error.HTTPError, match="403"):
        get("/api/contents")
    landing, page = get(f"/?token={token}")
    assert "/lab/tree/notebooks/00_start_here.ipynb" in landing
    assert '"news": {"disabled": true}' in page
    offer = json.loads(get("/lab/api/settings/@jupyterlab/apputils-extension:notification")[1])
    assert offer["schema"]["properties"]["fetchNews"]["default"] == "false"
    assert '"path": "notebooks"' in get("/api/contents")[1]
    assert '"path": "start.py"' not in get("/api/contents")[1]
    assert '"display_name": "Python 3 (ipykernel)"' in get("/api/kernelspecs/python3")[1]


def test_the_pins_are_exact_and_satisfy_pyproject():
    text = (PROJECT / "requirements.txt").read_text(encoding="utf-8")
    assert "/" not in text, "an index address or a path got into requirements.txt"
    pins = [Requirement(line) for line in text.splitlines() if not line.lstrip().startswith("#")]
    assert all([clause.operator for clause in pin.specifier] == ["=="] for pin in pins)
    pins = [pin for pin in pins if not pin.marker or pin.marker.evaluate()]
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for line in project["dependencies"] + project["optional-dependencies"]["test"]:
        needed = Requirement(line)
        if needed.marker and not needed.marker.evaluate():
            continue
        versions = [
            next(iter(pin.specifier)).version
            for pin in pins
            if pin.name == canonicalize_name(needed.name)
        ]
        assert versions and all(version in needed.specifier for version in versions), (
            f"requirements.txt does not satisfy {line}: re-pin it, as docs/install.md says"
        )
