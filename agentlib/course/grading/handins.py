"""Find the notebooks in a folder of hand-ins, and whose each one is."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentlib.course.copying import FOLDER, files
from agentlib.course.grading.reading import Notebook, Ungradable, lessons, read

MOST_NOTEBOOKS = 10_000
NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json|\.ipynb)?$", re.I)  # mail and browsers add endings
# How Moodle, Blackboard and Canvas name what a teacher downloads.
PLATFORMS = (
    r"(.+?)_\d+_assignsubmission_",
    r".+_([^_]+)_attempt_\d{4}-",
    r"([^_]+)_(?:LATE_)?\d{3,}_\d{3,}_",
)
NOT_A_NAME = (
    rf"(lesson|week|homework|assignment|hw)[\W_]?\d+|copy of|copy ?\d*|\(\d+\)|{FOLDER}"
    r"|notebooks|submissions|hand-?ins|untitled\d*"
)


@dataclass(frozen=True)
class HandIn:
    learner: str
    file: Path  # relative to the folder
    notebook: Notebook | None
    problem: str = ""  # why there is no notebook


def find(folder: Path) -> list[HandIn]:
    """One for each notebook, and one for each archive or learner's folder that shows none."""
    if not folder.exists():
        raise ValueError(f"There is no folder {folder}.")
    if folder.is_file():
        folder, found = folder.parent, [Path(folder.name)]
    else:
        found = list(files(folder, "**/*", litter=(".*", "__MACOSX")))
    names = [name for name in found if NOTEBOOK.search(name.name)]
    if not names:
        raise ValueError(f"{folder} holds no .ipynb file. If they are in an archive, unpack it.")
    if len(names) > MOST_NOTEBOOKS:
        raise ValueError(f"{folder} holds over {MOST_NOTEBOOKS:,} notebooks; grade a part of it.")
    opened = {name: open_notebook(folder / name) for name in names}
    lesson_of = {name: each.lesson for name, (each, _) in opened.items() if each}
    depth = wrapping(names, lesson_of)
    crowded = shared_names(lesson_of, depth)
    with_work = {name.parts[: depth + 1] for name in names}
    for name in found:
        if name.suffix.lower() == ".zip":
            opened[name] = None, "It is an archive; unpack it and grade again."
        elif len(name.parts) > depth + 1 and name.parts[: depth + 1] not in with_work:
            opened[name] = None, "There is no notebook in this folder."
        else:
            continue
        with_work.add(name.parts[: depth + 1])
    handins = []
    for name, outcome in opened.items():
        who = names_in(name.parts[depth:]) or (folder.resolve().name,)
        handins.append(HandIn("/".join(who) if who[0] in crowded else who[0], name, *outcome))
    return handins


def open_notebook(path: Path) -> tuple[Notebook | None, str]:
    try:
        return read(path), ""
    except (Ungradable, OSError) as problem:
        return None, str(problem)


def shared_names(lesson_of: dict[Path, int], depth: int) -> set[str]:
    """The folders that hold one lesson under several names, and so may be a group's."""
    below = defaultdict(set)
    for file, lesson in lesson_of.items():
        if len(who := names_in(file.parts[depth:])) > 1:
            below[who[0], lesson].add(who[1])
    return {name for (name, _), others in below.items() if len(others) > 1}


def wrapping(notebooks: list[Path], lesson_of: dict[Path, int]) -> int:
    """How many folders wrap the whole class, as unpacking an archive leaves them."""
    common = Path(os.path.commonpath([name.parent for name in notebooks])).parts
    below = [(name.parts[len(common) :], lesson) for name, lesson in lesson_of.items()]
    named = {(who[0], lesson) for parts, lesson in below if (who := names_in(parts))}
    folders = {names_in(parts[:-1])[:1] for parts, _ in below} - {()}
    if len(folders) > 1 or len(named) > len({lesson for _, lesson in named}):
        return len(common)
    return max((depth for depth, part in enumerate(common) if names_in([part])), default=0)


def names_in(parts: Sequence[str]) -> tuple[str, ...]:
    """What the folders' and the file's names say, besides which lesson this is."""
    titles = [r"[\W_]?".join(stem.split("_")) for stem in lessons().values()]
    not_a_name = rf"(?<![^\W_])((lesson[\W_]?)?({'|'.join(titles)})(-\d+)?|{NOT_A_NAME})(?![^\W_])"
    names = []
    for part in parts:
        part = re.sub(r"(?i)\.zip$", "", NOTEBOOK.sub("", unicodedata.normalize("NFC", part)))
        for platform in PLATFORMS:
            if named := re.match(platform, part):
                return (named[1],)
        name = re.sub(not_a_name, "", part, flags=re.I).strip(" _-.")
        if name:
            names.append(name)
    return tuple(names)
