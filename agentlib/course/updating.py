"""Bring a learner's copy of the course up to date. What they have changed is never touched."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from agentlib.course.copying import create, files
from agentlib.runtime.storage import UnreadableFile, require_version, write_atomically

FORMAT = 1
MANIFEST = Path(".course-files.json")  # the fingerprint of each file, as it was handed out
BEFORE_MANIFESTS = Path(__file__).with_name("earlier_files.txt")  # the same, for older copies
NEW = "-new"


@dataclass
class Changes:
    added: list[Path] = field(default_factory=list)
    updated: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # edited, and unlike the course's newest
    beside: dict[Path, Path] = field(default_factory=dict)  # an edited lesson, and its new version


def fingerprint(name: Path, content: bytes) -> str:
    """Running a notebook and saving it is no edit, so only its cells' text counts."""
    if name.suffix == ".ipynb":
        with suppress(ValueError, LookupError, TypeError):
            cells = ("".join(cell["source"]) for cell in json.loads(content)["cells"])
            content = json.dumps([text for text in cells if text.strip()]).encode()
    return hashlib.sha256(name.as_posix().encode() + content).hexdigest()[:16]


def update(contents: dict[Path, bytes], folder: Path) -> Changes:
    given, changes = read_manifest(folder), Changes()
    earlier = {*given.values(), *BEFORE_MANIFESTS.read_text(encoding="utf-8").split()}

    def now(name: Path) -> str | None:
        file = folder / name
        is_plain = file.is_file() and not file.is_symlink()
        return fingerprint(name, file.read_bytes()) if is_plain else None

    def place(name: Path, content: bytes) -> bool:
        """Make the file hold `content`, unless it holds work of the learner's."""
        file, new = folder / name, fingerprint(name, content)
        if not (file.exists() or file.is_symlink()):
            create(file, content)
            changes.added.append(name)
        elif now(name) != new:
            if now(name) not in earlier:
                return False
            write_atomically(file, content)
            changes.updated.append(name)
        handed_out[name.as_posix()] = new
        return True

    handed_out = dict(given)
    for name, content in contents.items():
        if place(name, content) or given.get(name.as_posix()) == fingerprint(name, content):
            continue
        if name.suffix != ".ipynb":  # a second copy of a data file could be read as more data
            changes.kept.append(name)
            continue
        others = (name.with_stem(name.stem + NEW + str(n) * (n > 1)) for n in count(1))
        changes.beside[name] = next(other for other in others if place(other, content))
        handed_out[name.as_posix()] = fingerprint(name, content)
    for name in list(files(folder, "agentlib/**/*", "data/**/*", "docs/*", "notebooks/**/*")):
        if name not in contents and NEW not in name.stem and now(name) in earlier:
            (folder / name).unlink()
            changes.removed.append(name)
    manifest = {"version": FORMAT, "files": handed_out}
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=0).encode())
    return changes


def read_manifest(folder: Path) -> dict[str, str]:
    """With none, or a damaged one, a file that no release had counts as edited."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        require_version(folder / MANIFEST, manifest["version"], FORMAT)
        return dict(manifest["files"])
    except UnreadableFile:
        raise
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return {}
