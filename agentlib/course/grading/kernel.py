"""A kernel for someone else's code: its own folders, no keys, and nothing left running after.

It guards against accidents. It is no sandbox: the code can do whatever its user's account can.
"""

import asyncio
import os
import site
import subprocess
import sysconfig
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError

from agentlib.course.copying import TO_RUN, create, shipped

PASSED_ON = ("LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONPATH", "COMSPEC", "PATHEXT", "SYSTEMROOT")
OWN_FOLDERS = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP")
GRACE = 3  # seconds for a cell to give way to an interrupt
Ending = Literal["ran", "was interrupted", "would not stop", "killed the kernel"]


def environment(home: Path, fonts: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in PASSED_ON if name in os.environ},
        **dict.fromkeys(OWN_FOLDERS, str(home)),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
        "PYTHONUSERBASE": site.getuserbase(),  # packages installed with --user, despite HOME
        "MPLCONFIGDIR": str(fonts),  # listing the fonts takes seconds, so kernels share the list
        "OPENBLAS_NUM_THREADS": "1",
        "PIP_NO_INDEX": "1",  # a cell's `%pip install` would alter the teacher's Python
        "AGENTLIB_MODEL": "simulated",
    }


class Client(NotebookClient):
    def output(self, *_: Any, **__: Any) -> None:
        """Keep none, however much a cell shows."""


@dataclass
class Kernel:
    client: Client
    manager: AsyncKernelManager
    home: Path

    async def run(self, code: str, seconds: float) -> Ending:
        cell = nbformat.from_dict({"cell_type": "code", "source": code, "metadata": {}})  # type: ignore[no-untyped-call]
        running = asyncio.ensure_future(self.client.async_execute_cell(cell, 0))
        try:
            in_time, _ = await asyncio.wait([running], timeout=seconds)
            if not in_time:
                await self.manager.interrupt_kernel()
                await asyncio.wait([running], timeout=GRACE)
            if not running.done():
                return "would not stop"
            running.result()
            return "ran" if in_time else "was interrupted"
        except DeadKernelError:
            return "killed the kernel"
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)


@asynccontextmanager
async def fresh_kernel(fonts: Path) -> AsyncIterator[Kernel]:
    with tempfile.TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as scratch:
        home = Path(scratch).resolve()
        # The search for a .env goes up from the notebook's folder, and must end here.
        for name, content in (shipped(*TO_RUN) | {Path(".env"): b""}).items():
            create(home / name, content)
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # this Python, and no other
            connection_file=str(home / "kernel.json"),
        )
        notebook = nbformat.from_dict({"cells": [{}], "metadata": {}})  # type: ignore[no-untyped-call]
        client = Client(notebook, manager, allow_errors=True, record_timing=False)
        try:
            await client.async_start_new_kernel(
                cwd=home / "notebooks",
                env=environment(home, fonts),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            channels = client.kc = manager.client()
            channels.start_channels(hb=False)
            channels.allow_stdin = False
            await channels.wait_for_ready(timeout=120)
            yield Kernel(client, manager, home)
        finally:
            end_processes(getattr(manager.provisioner, "pid", None), home)
            if client.kc:
                client.kc.stop_channels()
            if manager.has_kernel:
                await manager.shutdown_kernel(now=True)  # this ends its process group


def end_processes(kernel: int | None, home: Path) -> None:
    """The kernel's descendants, and what it left working in its folder after losing sight of it."""
    strays: list[psutil.Process] = []
    with suppress(psutil.Error):
        strays += psutil.Process(kernel).children(recursive=True) if kernel else []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != kernel and Path(process.cwd()).is_relative_to(home):
                strays.append(process)
    for process in strays:
        with suppress(psutil.Error):
            process.kill()
