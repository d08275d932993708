"""Find the notebooks in a folder of hand-ins, and whose each one is."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agentlib.course.copying import files
from agentlib.course.grading.names import (
    NOTEBOOK,
    OTHER_WORK,
    names_in,
    on_the_list,
    without_lesson_numbers,
)
from agentlib.course.grading.reading import Notebook, Ungradable, read

MOST_NOTEBOOKS = 10_000


@dataclass(frozen=True)
class HandIn:
    learner: str
    file: Path  # relative to the folder
    notebook: Notebook | None
    problem: str = ""  # such as why there is no notebook


def find(folder: Path, listed: Sequence[str] = ()) -> list[HandIn]:
    """One for each notebook, and one for anything else that a learner may have handed in."""
    if not folder.exists():
        raise ValueError(f"There is no folder {folder}.")
    if is_one_file := folder.is_file():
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
    if not is_one_file:
        opened |= {name: (None, why) for name, why in without_a_notebook(folder, found, depth)}
    named = {
        name: "/".join(names_in(name.parts[depth:])) or folder.resolve().name for name in opened
    }
    named = without_lesson_numbers(named, lesson_of)
    handins = [HandIn(named[name], name, *outcome) for name, outcome in opened.items()]
    return settled(handins, listed) if listed else handins


def without_a_notebook(folder: Path, found: list[Path], depth: int) -> Iterator[tuple[Path, str]]:
    """Each archive, and each loose file or folder at the level of the class that has none."""
    notebooks = [name for name in found if NOTEBOOK.search(name.name)]
    with_work = {name.parts[: depth + 1] for name in notebooks}
    for name in found:
        if name.suffix.lower() == ".zip":
            with_work.add(name.parts[: depth + 1])
            yield name, "It is an archive; unpack it and grade again."
    for each in sorted(folder.joinpath(*notebooks[0].parts[:depth]).glob("[!.]*")):
        name = each.relative_to(folder)
        if name.parts in with_work or each.name == "__MACOSX":
            continue
        if each.is_dir():
            yield name, "There is no notebook in this folder."
        elif OTHER_WORK.search(each.name):
            yield name, "It is not a notebook; ask for the .ipynb file."


def settled(handins: list[HandIn], listed: Sequence[str]) -> list[HandIn]:
    """Under the names of the class list, with a row for whoever handed in nothing."""
    names = {who: on_the_list(who, listed) for who in {each.learner for each in handins}}
    rows = [
        replace(each, learner=name)
        if (name := names[each.learner])
        else replace(each, problem=f"It fits no one name on the class list. {each.problem}".strip())
        for each in handins
    ]
    absent = [name for name in listed if name not in names.values()]
    return rows + [HandIn(name, Path(), None, "No hand-in has this name.") for name in absent]


def open_notebook(path: Path) -> tuple[Notebook | None, str]:
    try:
        return read(path), ""
    except (Ungradable, OSError) as problem:
        return None, str(problem)


def wrapping(notebooks: list[Path], lesson_of: dict[Path, int]) -> int:
    """How many folders wrap the whole class, as unpacking an archive leaves them."""
    common = Path(os.path.commonpath([name.parent for name in notebooks])).parts
    below = [(name.parts[len(common) :], lesson) for name, lesson in lesson_of.items()]
    named = {(who[0], lesson) for parts, lesson in below if (who := names_in(parts))}
    folders = {names_in(parts[:-1])[:1] for parts, _ in below} - {()}
    if len(folders) > 1 or len(named) > len({lesson for _, lesson in named}):
        return len(common)
    return max((depth for depth, part in enumerate(common) if names_in([part])), default=0)
