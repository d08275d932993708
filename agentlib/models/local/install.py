"""The one step to a real model. Only a command or a button calls this."""

import importlib
import importlib.metadata
import importlib.util
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import psutil

from agentlib.models.base import ModelError
from agentlib.models.local.files import Progress, course_model, download, gigabytes
from agentlib.models.local.sharing import address_of, is_lent, require_memory, require_model
from agentlib.runtime.catalogue import LOCAL_BYTES, LOCAL_NAME
from agentlib.runtime.settings import save_setting

PROJECT = "agent-loop-course"
Say = Callable[[str], object]


def set_up(say: Say, progress: Progress, own_file: str | None = None) -> None:
    """The setting changes last, so whatever goes wrong, the course runs as it did before."""
    file = Path(own_file).expanduser().resolve() if own_file else course_model()
    if not is_lent(file):
        fetch(file, say, progress)
    address_of(file)
    choice = f"local:{file}" if own_file else "local"
    say(f"Ready. {save_setting('AGENTLIB_MODEL', choice)} now says AGENTLIB_MODEL={choice}")
    if os.environ.get("AGENTLIB_MODEL", choice) != choice:
        say("But AGENTLIB_MODEL is also set in your environment, which wins; unset it there.")


def fetch(file: Path, say: Say, progress: Progress) -> None:
    """Get whatever is missing for this file to run."""
    if is_missing := file == course_model() and not file.exists():
        require_memory(LOCAL_BYTES, psutil.virtual_memory().total)
        say(f"{LOCAL_NAME} is a download of {gigabytes(LOCAL_BYTES)}, kept in {file.parent}.")
    else:
        require_model(file)
    install_engine(say)
    if is_missing:
        download(progress)
    say("Loading the model.")


def install_engine(say: Say) -> None:
    """The project's `local` extra: llama.cpp, as a wheel."""
    if importlib.util.find_spec("xllamacpp"):
        return
    say("Installing llama.cpp (about 35 MB), which runs the model.")
    requirements = (each.partition(";") for each in importlib.metadata.requires(PROJECT) or ())
    wanted = [name.strip() for name, _, marker in requirements if "local" in marker]
    if not importlib.util.find_spec("pip"):  # uv leaves it out
        run_module("ensurepip")
    run_module("pip", "install", "--disable-pip-version-check", "--only-binary=:all:", *wanted)
    importlib.invalidate_caches()


def run_module(*arguments: str) -> None:
    command = [sys.executable, "-m", *arguments]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if ran.returncode:
        said = ran.stderr.strip().rpartition("\n")[2]
        raise ModelError(f"llama.cpp could not be installed; check your network. pip said: {said}")
