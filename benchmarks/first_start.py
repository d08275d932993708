"""The first `python start.py`, beside pip's install of every pin: python -m benchmarks.first_start

Each gets a new clone and empty caches. uv leaves compiling to the first import, so each then runs
lesson 00 as well.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.notebooks import ROOT

PYTHON = ".venv/bin/python"
WAYS = {
    "pip": [
        [sys.executable, "-m", "venv", ".venv"],
        [PYTHON, "-m", "pip", "install", "-r", "requirements.txt", "-e", "."],
        [PYTHON, "-m", "jupyterlab", "--version"],
    ],
    "start.py": [[sys.executable, "start.py", "--version"]],
}
LESSON = [[PYTHON, "-m", "jupyter", "execute", "notebooks/00_start_here.ipynb"]]


def seconds(commands: list[list[str]], clone: Path) -> float:
    caches = dict.fromkeys(["PIP_CACHE_DIR", "UV_CACHE_DIR"], str(clone.with_name("cache")))
    settings = os.environ | caches | {"AGENTLIB_MODEL": "simulated"}
    started = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=clone, env=settings, check=True, capture_output=True)
    return time.perf_counter() - started


print("| way | until JupyterLab starts, s | and lesson 00 has run, s | .venv, MB |")
for way, commands in WAYS.items():
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["git", "clone", "-q", ROOT, clone := Path(scratch, "course")], check=True)
        installed, studied = seconds(commands, clone), seconds(LESSON, clone)
        size = sum(file.lstat().st_size for file in (clone / ".venv").rglob("*")) / 1e6
    print(f"| {way} | {installed:.0f} | {installed + studied:.0f} | {size:.0f} |", flush=True)
