"""Give someone a copy of the course to work in."""

import io
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from agentlib.runtime.paths import PACKAGE, SHIPPED

FOLDER = "agent-course"
LESSON_FILES = "notebooks/[0-9][0-9]_*.ipynb"
# The same choice as the wheel's in pyproject.toml, for when the source is a checkout in use.
TO_RUN = (LESSON_FILES, "notebooks/solutions/**/*", "data/**/*")
WORKED_IN = ("notebooks", "data")
TO_READ = ("docs/**/*", "README.md", "CHANGELOG.md", "LICENSE")
LITTER = (".*", "scratch", "outbox", "*-Copy[0-9]*", "__pycache__")
READ_ONLY = b"""This is a copy of the package, for the lessons' links to open.
Python imports the installed package, so a change made here has no effect.
"""


def files(folder: Path, *patterns: str, litter: tuple[str, ...] = LITTER) -> Iterator[Path]:
    """The matching files, less litter, relative to `folder`."""
    for pattern in patterns:
        for file in sorted(folder.glob(pattern)):
            name = file.relative_to(folder)
            if file.is_file() and not any(fnmatch(p, each) for p in name.parts for each in litter):
                yield name


def shipped(*patterns: str) -> dict[Path, bytes]:
    return {name: (SHIPPED / name).read_bytes() for name in files(SHIPPED, *patterns)}


def whole_course() -> dict[Path, bytes]:
    # With no __init__.py of its own, the copy is never imported in place of the installed package.
    source = {
        "agentlib" / name: (PACKAGE / name).read_bytes()
        for name in files(PACKAGE, "**/*.py")
        if name.parts[0] not in ("__init__.py", "shipped")
    }
    return shipped(*TO_RUN, *TO_READ) | source | {Path("agentlib", "README.txt"): READ_ONLY}


def take_work_along(folder: Path) -> None:
    """Begin a checkout's own copy with any answers, progress and files that are in the checkout."""
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=SHIPPED, prefix=".copying-") as draft:
            for name in WORKED_IN:
                shutil.copytree(SHIPPED / name, Path(draft, FOLDER, name), symlinks=True)
            Path(draft, FOLDER).rename(folder)


def committed(contents: dict[Path, bytes]) -> dict[Path, bytes]:
    """With the lessons and data as git has them. Were a learner's edits in the checkout handed out
    as the course, a `git restore` would look like a release, and replace them in their copy too."""
    if not (shutil.which("git") and (SHIPPED / ".git").exists()):
        return contents
    command = ["git", "archive", "--format=zip", "-0", "HEAD", *WORKED_IN]
    if (ran := subprocess.run(command, cwd=SHIPPED, capture_output=True)).returncode:
        return contents
    with zipfile.ZipFile(io.BytesIO(ran.stdout)) as archive:
        lessons = {Path(e.filename): archive.read(e) for e in archive.filelist if not e.is_dir()}
    return {name: contents[name] for name in contents if name.parts[0] not in WORKED_IN} | lessons


def create(path: Path, content: bytes) -> None:
    """Never replaces a file, and leaves no half of one to be taken for someone's work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise
