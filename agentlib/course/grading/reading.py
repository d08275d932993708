"""Read a handed-in notebook: its code, and which lesson it is. Saved output is never looked at."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from agentlib.course.copying import files
from agentlib.course.progress import content, words
from agentlib.runtime.paths import SHIPPED

MOST_MEGABYTES, MOST_CELLS = 100, 2000
KEY = re.compile(r'(?<!\\)"(cell_type|source)"\s*:\s*')


class Ungradable(ValueError):
    """Why a file gets no marks, in words for the teacher."""


@dataclass(frozen=True)
class Notebook:
    lesson: int
    code: dict[int, str]  # by the cell's place in the notebook, from 1
    damaged: bool


@cache
def lessons() -> dict[int, str]:
    """The course's own, whatever the teacher's copy has gained or lost."""
    solutions = files(SHIPPED / "notebooks" / "solutions", "[0-9][0-9]_*/*")
    return {int(file.parts[0][:2]): file.parts[0] for file in solutions}


def exercise_names(lesson: int) -> list[str]:
    return [exercise.name for exercise in content(lesson).EXERCISES]


def read(path: Path) -> Notebook:
    if path.stat().st_size > MOST_MEGABYTES * 10**6:
        raise Ungradable(f"It is over {MOST_MEGABYTES} MB; clear its outputs and save it again.")
    data = path.read_bytes()
    try:
        cells, damaged = [(c["cell_type"], c["source"]) for c in json.loads(data)["cells"]], False
    except (ValueError, LookupError, TypeError, RecursionError):
        cells, damaged = salvage(data.decode("utf-8", "replace")), True
    if len(cells) > MOST_CELLS:
        raise Ungradable(f"It has over {MOST_CELLS:,} cells.")
    texts = [(kind, text_of(source)) for kind, source in cells]
    code = {place: text for place, (kind, text) in enumerate(texts, 1) if kind == "code" and text}
    if not code:
        raise Ungradable("It is empty, or is not a notebook: no code could be read from it.")
    prose = "\n".join(text for kind, text in texts if kind == "markdown")
    lesson = recognise(python := "\n".join(code.values()), prose, path.name)
    if is_earlier(lesson, python, prose):
        raise Ungradable(f"It is {lessons()[lesson]} of an earlier release, with other exercises.")
    return Notebook(lesson, code, damaged)


def is_earlier(lesson: int, code: str, prose: str) -> bool:
    if any(f"# {lesson:02} · {title}\n" in prose for title in words(lesson)["earlier_titles"]):
        return True
    is_whole = all(defines(code, name) for name in exercise_names(lesson))
    return not is_whole and any(defines(code, name) for name in words(lesson)["retired"])


@cache
def file_names() -> list[str]:
    """What the lessons' files are called, or once were."""
    earlier = (f"{n:02}_{title}" for n in lessons() for title in words(n)["earlier_titles"])
    return [*lessons().values(), *earlier]


def text_of(source: object) -> str:
    lines = source if isinstance(source, list) else [source]
    return "".join(line for line in lines if isinstance(line, str))


def salvage(text: str) -> list[tuple[Any, Any]]:
    """The cells that are still whole in a file that was cut short, merged badly or overwritten."""
    cells, kind, decoder = [], "code", json.JSONDecoder(strict=False)
    keys = list(KEY.finditer(text))
    for key, following in zip(keys, [*keys[1:], None], strict=False):
        value = None
        with suppress(ValueError, RecursionError):
            value, _ = decoder.raw_decode(text[key.end() : following and following.start()])
        if key[1] == "cell_type":
            kind = value or "code"
        else:
            cells.append((kind, value))
            kind = "code"  # prose that is taken for code only raises an error
    return cells


def defines(code: str, name: str) -> bool:
    return bool(re.search(rf"^((async def|def|class) +{name}\b|{name} *[:=])", code, re.M))


def recognise(code: str, prose: str, file_name: str) -> int:
    """By the exercises in it above all, since a file's name and its title are easily changed."""

    def signs(lesson: int) -> tuple[int, bool]:
        names = exercise_names(lesson) + words(lesson)["retired"]
        answers = sum(defines(code, name) for name in names)
        title = bool(re.search(rf"^# {lesson:02} ", prose, re.M))
        inside = 2 * answers + title + (f"Lesson({lesson})" in code)
        return inside, lessons()[lesson] in file_name.lower()

    scores = {lesson: signs(lesson) for lesson in lessons()}
    best = [lesson for lesson, score in scores.items() if score == max(scores.values())]
    if not any(scores[best[0]]):
        raise Ungradable("It is not one of the course's lessons: none of their exercises is in it.")
    if len(best) > 1:
        either = " or ".join(lessons()[lesson] for lesson in best)
        raise Ungradable(f"It could be {either}; put the right one in the file's name.")
    return best[0]
