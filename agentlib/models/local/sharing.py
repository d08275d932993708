"""One process for each model file, shared by all of a user's notebooks, or lent to a class.

They meet in a folder that only that user can open. `owner` names the process and is touched at
every use; `address` appears once the model has loaded, and holds the URL and the key.
"""

import hashlib
import platform
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from agentlib.models.base import ModelError
from agentlib.models.local.files import course_model, gigabytes
from agentlib.runtime.catalogue import LOCAL_BYTES
from agentlib.runtime.settings import setting
from agentlib.runtime.storage import write_atomically

SET_UP = "press the button in lesson 00, or run `python start.py local` where you started"
DEFAULTS = {"AGENTLIB_LOCAL_CONTEXT": 8192, "AGENTLIB_LOCAL_IDLE_SECONDS": 600}
CLASS_MODEL, NOTICE = "AGENTLIB_CLASS_MODEL", "agentlib-model-address"
NOT_LENT = (
    f"Your class's model, which {CLASS_MODEL} names, is off or is not open to you; ask your "
    "teacher to run `agentlib local --share`."
)
BYTES_PER_TOKEN_OF_CONTEXT = 75_000  # for the course's model; a larger one needs more
WORKING_BYTES = 200_000_000


def address_of(file: Path) -> tuple[str, str]:
    """The URL and the key of the process that serves this file."""
    if not is_lent(file):
        return own_address(file)
    try:
        url, key = Path(setting(CLASS_MODEL), NOTICE).read_text(encoding="utf-8").split()
    except (OSError, ValueError):
        raise ModelError(NOT_LENT) from None
    return url, key


def is_lent(file: Path) -> bool:
    return bool(setting(CLASS_MODEL)) and file == course_model()


def lend(folder: Path) -> NoReturn:
    """Keep the course's model running, with its address in a file that only our group can read."""
    (notice := folder / NOTICE).touch()
    try:
        notice.chmod(0o640)
        while True:
            if (address := " ".join(own_address(course_model())).encode()) != notice.read_bytes():
                write_atomically(notice, address)
            time.sleep(1)
    finally:
        notice.unlink()


def own_address(file: Path) -> tuple[str, str]:
    """The process is started if need be."""
    from filelock import FileLock

    folder = meeting_place(file)
    with FileLock(folder / "lock"):
        if not is_running(folder):
            start(file, folder)
        (folder / "owner").touch()
    while not (folder / "address").exists():
        if not is_running(folder):
            raise ModelError(
                f"llama.cpp could not load {file.name}: the file may be damaged or too new, or "
                f"memory may have run out. {folder / 'log'} says more."
            )
        time.sleep(0.05)
    url, key = (folder / "address").read_text(encoding="utf-8").split()
    return url, key


def meeting_place(file: Path) -> Path:
    from platformdirs import user_state_path

    # A home folder may be shared among computers, and a new context needs a new process.
    purpose = repr((platform.node(), str(file), number("AGENTLIB_LOCAL_CONTEXT")))
    name = hashlib.sha256(purpose.encode()).hexdigest()[:16]
    folder = user_state_path("agentlib", appauthor=False) / "local" / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def is_running(folder: Path) -> bool:
    import psutil

    with suppress(OSError, ValueError, psutil.Error):
        pid, mark = (folder / "owner").read_text(encoding="utf-8").split()
        return mark in psutil.Process(int(pid)).cmdline()  # a pid alone may have been reused
    return False


def start(file: Path, folder: Path) -> None:
    import psutil

    require_model(file)
    if not find_spec("xllamacpp"):
        raise ModelError(f"llama.cpp is not installed; {SET_UP}.")
    require_memory(file.stat().st_size, psutil.virtual_memory().available)
    (folder / "address").unlink(missing_ok=True)
    numbers = [str(number(name)) for name in DEFAULTS]
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.serve", folder.name, str(file), *numbers],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # so that Stop in one notebook does not end it for all
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    (folder / "owner").write_text(f"{process.pid} {folder.name}", encoding="utf-8")
    while not is_running(folder) and process.poll() is None:  # its command line is empty at first
        time.sleep(0.01)


def require_model(file: Path) -> None:
    if file == course_model() and not file.exists():
        raise ModelError(f"The local model ({gigabytes(LOCAL_BYTES)}) is not here yet; {SET_UP}.")
    if not file.is_file():
        raise ModelError(f"There is no model file {file}; give its whole path after `local:`.")
    with file.open("rb") as opened:
        if opened.read(4) != b"GGUF":
            raise ModelError(f"{file.name} is not a GGUF file, which is what llama.cpp runs.")


def require_memory(file_size: int, available: int) -> None:
    context = number("AGENTLIB_LOCAL_CONTEXT") * BYTES_PER_TOKEN_OF_CONTEXT
    if available < (needed := file_size + context + WORKING_BYTES):
        raise ModelError(
            f"The local model needs about {gigabytes(needed)} of memory, and this computer can "
            f"give it {gigabytes(available)}; close other programs, or use a hosted model."
        )


def number(name: str) -> int:
    value = setting(name) or str(DEFAULTS[name])
    if not value.isdecimal() or not int(value):
        raise ModelError(f"{name} must be a whole number above 0, such as {DEFAULTS[name]}.")
    return int(value)
