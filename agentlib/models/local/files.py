"""The course's model file: where it is kept, and how it gets there."""

import hashlib
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from agentlib.models.base import ModelError
from agentlib.runtime.catalogue import HUB_URL, LOCAL_FILE, LOCAL_REPOSITORY
from agentlib.runtime.settings import setting

if TYPE_CHECKING:
    from httpx2 import Response

Progress: TypeAlias = Callable[[int, int], object]  # bytes so far, and bytes in all
SHA256 = re.compile(r"[0-9a-f]{64}")


def course_model() -> Path:
    from platformdirs import user_cache_path

    folder = setting("AGENTLIB_MODEL_FOLDER") or user_cache_path("agentlib", appauthor=False)
    return Path(folder).expanduser().resolve() / LOCAL_FILE


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def download(progress: Progress) -> None:
    """Fetch the file from the Hugging Face hub, going on from wherever the last try stopped.

    huggingface_hub would throw away a download that was broken off.
    """
    import httpx2
    from filelock import FileLock, Timeout

    target = course_model()
    target.parent.mkdir(parents=True, exist_ok=True)
    part, hub = target.with_suffix(".part"), (setting("HF_ENDPOINT") or HUB_URL).rstrip("/")
    url = f"{hub}/{LOCAL_REPOSITORY}/resolve/main/{LOCAL_FILE}"
    try:
        with FileLock(target.with_suffix(".lock"), timeout=0):
            part.touch()
            # A server refuses an empty range, so the last byte that we have is fetched again.
            start = max(part.stat().st_size - 1, 0)
            headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
            with httpx2.stream(
                "GET", url, headers=headers, follow_redirects=True, timeout=60
            ) as got:
                receive(got.raise_for_status(), part, start, progress)
            verify(part, got)
            part.replace(target)
    except Timeout:
        raise ModelError("Another program is downloading the model; let it finish.") from None
    except httpx2.HTTPStatusError as error:
        if error.response.status_code == 416:  # what we have is longer than the hub's file
            part.unlink()
        raise ModelError(
            f"The hub answered with status {error.response.status_code}; try again, or get "
            f"{LOCAL_FILE} from {LOCAL_REPOSITORY} yourself and put it in {target.parent}."
        ) from None
    except httpx2.HTTPError:
        raise ModelError(
            "The download broke off; check your network and try again. It goes on where it stopped."
        ) from None


def receive(response: "Response", part: Path, start: int, progress: Progress) -> None:
    done = start if response.status_code == 206 else 0  # a server may ignore the range
    to_come = int(response.headers.get("content-length", 0))
    total, free = done + to_come, shutil.disk_usage(part.parent).free
    if free < to_come:
        raise ModelError(
            f"The model needs {gigabytes(to_come)} more of disk, and {part.parent} has "
            f"{gigabytes(free)} free; make room, or name another folder in AGENTLIB_MODEL_FOLDER."
        )
    with part.open("ab") as file:
        file.truncate(done)
        for chunk in response.iter_bytes():
            done += file.write(chunk)
            progress(done, max(done, total))


def verify(part: Path, response: "Response") -> None:
    """The hub gives the file's hash as it redirects us. A Wi-Fi login page gives none."""
    tags = " ".join(each.headers.get("x-linked-etag", "") for each in [*response.history, response])
    with part.open("rb") as file:
        is_model = file.read(4) == b"GGUF"
        file.seek(0)
        is_whole = set(SHA256.findall(tags)) <= {hashlib.file_digest(file, "sha256").hexdigest()}
    if not (is_model and is_whole):
        part.unlink()
        raise ModelError("What arrived is not the model's file, so it was removed; try again.")
