"""Whose a hand-in is. Where a path could mean two things, the path is the name."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from agentlib.course.copying import FOLDER
from agentlib.course.grading.reading import file_names
from agentlib.documents.folders import parts_of

NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json|\.ipynb)?$", re.I)  # mail and browsers add endings
OTHER_WORK = re.compile(r"\.(zip|py|html?|pdf|docx?)$", re.I)
# How Moodle, Blackboard and Canvas name what a teacher downloads.
PLATFORMS = (
    r"(.+?)_\d+_assignsubmission_",
    r"[^_]+_(.+?)_attempt_\d{4}-",
    r"([^_]+)_(?:LATE_)?\d{3,}_\d{3,}_",
)
NOT_A_NAME = (
    rf"(lesson|week|homework|assignment|hw)[\W_]?\d+|copy of|copy ?\d*|\(\d+\)|{FOLDER}"
    r"|notebooks|submissions|hand-?ins|untitled\d*"
)
ABOUT_THE_WORK = {"answers", "draft", "final", "my", "notebook", "solution", "solutions", "work"}


def names_in(parts: Sequence[str]) -> tuple[str, ...]:
    """What the folders' and the file's names say, besides which lesson this is."""
    titles = [r"[\W_]?".join(stem.split("_")) for stem in file_names()]
    not_a_name = rf"(?<![^\W_])((lesson[\W_]?)?({'|'.join(titles)})(-\d+)?|{NOT_A_NAME})(?![^\W_])"
    names: list[str] = []
    for part in parts:
        part = OTHER_WORK.sub("", NOTEBOOK.sub("", unicodedata.normalize("NFC", part)))
        for platform in PLATFORMS:
            if named := re.match(platform, part):
                return (named[1],)
        name = re.sub(not_a_name, "", part, flags=re.I).strip(" _-.")
        if name and not (names and words_of(name) <= ABOUT_THE_WORK):
            names.append(name)
    return tuple(names)


def without_lesson_numbers(named: dict[Path, str], lesson_of: dict[Path, int]) -> dict[Path, str]:
    """ada_00 and ada_01 are ada, if every such number is that of the lesson in the file."""
    numbered = {file: m for file, n in named.items() if (m := re.fullmatch(r"(.+)[\W_](\d\d)", n))}
    counting = {m[1] for file, m in numbered.items() if int(m[2]) != lesson_of.get(file)}
    return named | {file: m[1] for file, m in numbered.items() if m[1] not in counting}


def read_class_list(path: Path) -> list[str]:
    """One learner a line."""
    names = [" ".join(line.text.split()) for line in parts_of(path)[0] if words_of(line.text)]
    if not names or len(set(map(words_of, names))) < len(names):
        raise ValueError(f"{path.name} needs one name a line, and no name twice.")
    return names


def on_the_list(name: str, listed: Sequence[str]) -> str | None:
    """The one learner all of whose names are in this one. Ada Byron fits better than Ada."""
    words = words_of(name)
    fitting = [each for each in listed if words_of(each) <= words]
    best = [one for one in fitting if not any(words_of(one) < words_of(e) for e in fitting)]
    return best[0] if len(best) == 1 else None


def words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold()))
