"""Check the install, the Jupyter kernel and the chosen model, and say how to mend each."""

import argparse
import importlib.metadata as installed
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dotenv import find_dotenv

from agentlib import ModelError, choose_model
from agentlib.messages import user, visible
from agentlib.models.base import Options
from agentlib.models.live import LiveModel
from agentlib.models.local import LocalModel
from agentlib.runtime.jobs import OutOfTime
from agentlib.runtime.paths import data
from agentlib.runtime.prices import Usage
from agentlib.scenarios.quotes import Outbox, quote_tools, simulated_model

REINSTALL = "delete the .venv folder and run `python start.py` again, or reinstall the project"
PASSAGE = "An agent decides, acts and observes. " * 16 + "Write a long story about one."


class Trouble(Exception):
    """What is wrong, and how to mend it."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="do not call a live model")


def main(args: argparse.Namespace) -> int:
    checks: dict[str, Callable[[], str]] = {
        "install": install,
        "kernel": kernel,
        "model": partial(model, args.offline),
    }
    healthy = True
    for name, check in checks.items():
        try:
            print(visible(f"ok       {name}: {check()}"), flush=True)
        except (Trouble, ModelError, ValueError, ImportError) as trouble:
            print(visible(f"PROBLEM  {name}: {trouble}"), flush=True)
            healthy = False
    return 0 if healthy else 1


def install() -> str:
    needs = [line for line in installed.requires("agent-loop-course") or () if ";" not in line]
    for name in (re.split(r"[^\w.-]", line)[0] for line in needs):
        try:
            installed.version(name)
        except installed.PackageNotFoundError:
            raise Trouble(f"{name} is missing; {REINSTALL}.") from None
    if not any(data("quotes").glob("*")):
        raise Trouble(
            "data/quotes is missing or empty; restore it from a fresh copy of the course."
        )
    return f"Python {sys.version.split()[0]}, and all {len(needs)} libraries."


def kernel() -> str:
    """The usual fault is a kernel that runs another Python than the one with the course in it."""
    from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel

    mend = f'run: "{Path(sys.executable)}" -m ipykernel install --sys-prefix'
    try:
        python = KernelSpecManager().get_kernel_spec("python3").argv[0]
    except NoSuchKernel:
        raise Trouble(f"Jupyter has no Python kernel; {mend}") from None
    if re.fullmatch(r"python[\d.]*", python):  # Jupyter reads a bare name as its own Python
        python = sys.executable
    try:
        command = [python, "-c", "import agentlib, ipykernel, ipywidgets"]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
    except (OSError, subprocess.SubprocessError):
        raise Trouble(f"the kernel runs {python}, which lacks the course; {mend}") from None
    return "it can import agentlib and ipywidgets."


def model(offline: bool) -> str:
    chosen = choose_model(simulated_model())
    if not isinstance(chosen, LiveModel):
        if misnamed := find_dotenv(".env.txt", usecwd=True):
            raise Trouble(f"{misnamed} is not read; rename it to .env, with no .txt at the end.")
        return "simulated. `python start.py local` sets up a real one."
    if offline:
        return f"{chosen.label}, not called."
    read_quotes, _ = quote_tools(outbox=Outbox("outbox"))
    request = [user("Call the read_quotes tool now.")]
    try:
        reply = chosen.reply(request, [read_quotes.definition], Options(1024, seconds=300))
    except OutOfTime:
        raise Trouble(
            f"{chosen.name} gave no reply in 5 minutes; choose a smaller model."
        ) from None
    if read_quotes.name not in [call.name for call in reply.calls]:
        raise Trouble(
            f"{chosen.name} answers, but did not call a tool when told to; name a model that is "
            "trained for tool calling in AGENTLIB_MODEL."
        )
    return f"{chosen.label} answers and calls tools.{speed(chosen)}"


def speed(model: LiveModel) -> str:
    """One request that is nearly all reading, then the same again, which is nearly all writing."""
    if not isinstance(model, LocalModel):
        return ""  # it would cost money, and would mostly measure the network
    request = [user(f"{time.time()} {PASSAGE}")]  # its start is new, so none of it can be reused
    started = time.monotonic()
    first = model.reply(request, (), Options(max_tokens=1)).usage or Usage(0, 0)
    between = time.monotonic()
    second = model.reply(request, (), Options(max_tokens=40)).usage or Usage(0, 0)
    reads = (first.input - first.cache_read) / (between - started)
    writes = second.output / (time.monotonic() - between)
    return f" It reads {reads:.0f} tokens a second, and writes {writes:.0f}."
