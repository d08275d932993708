"""The class's grades as a spreadsheet, and as a plot of what was missed."""

import csv
import io
import re
from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from matplotlib.ticker import MaxNLocator

from agentlib.course.copying import create
from agentlib.course.exercise import Result
from agentlib.course.grading.marking import Grade
from agentlib.course.grading.reading import lessons
from agentlib.messages import sendable, visible
from agentlib.views.figure import Plot
from agentlib.views.html import GREY, RED, clip

# Some spreadsheets split a line at semicolons, so what follows one may begin a cell too.
FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-+=@\uff0b\uff0d\uff1d\uff20])""")


def as_text(value: str) -> str:
    """One line that no spreadsheet takes for a formula."""
    return FORMULA.sub(r"\1'", clip(visible(" ".join(sendable(value).split())), 2000))


def lesson_of(grade: Grade) -> str:
    return lessons()[grade.handin.notebook.lesson] if grade.handin.notebook else ""


def feedback(name: str, result: Result) -> str:
    seen = f" Tried {result.case}." * bool(result.case)
    seen += f" Expected {clip(result.expected, 80)}, got {clip(result.actual, 80)}"
    return f"{name}: {result.mistake}{seen if result.expected or result.actual else ''}"


def spreadsheet(grades: Sequence[Grade]) -> bytes:
    """A row for each notebook. One that could not be graded has no marks, rather than a zero."""
    most = max(len(grade.results) for grade in grades)
    times = Counter((grade.handin.learner.casefold(), lesson_of(grade)) for grade in grades)
    text = io.StringIO()
    writer = csv.writer(text)
    exercises = [f"exercise {number + 1}" for number in range(most)]
    writer.writerow(["learner", "lesson", "passed", "out of", *exercises, "notes", "file"])
    for grade in grades:
        who, lesson, results = grade.handin.learner, lesson_of(grade), grade.results
        marks = [str(grade.passed), str(len(results))] if results else ["", ""]
        states = [result.state for result in results.values()] + [""] * (most - len(results))
        notes = grade.notes + [feedback(*each) for each in results.items() if each[1].mistake]
        if lesson and times[who.casefold(), lesson] > 1:
            notes.insert(0, "This name has handed in this lesson more than once.")
        row = [who, lesson, *marks, *states, " | ".join(notes), grade.handin.file.as_posix()]
        writer.writerow(map(as_text, row))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def plot_missed(grades: Sequence[Grade]) -> Plot:
    states: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for grade in sorted(grades, key=lesson_of):
        for number, (name, result) in enumerate(grade.results.items(), 1):
            states[f"{lesson_of(grade)[:2]}.{number} {name}"][result.state] += 1
    missed = {name: each.total() - each["passed"] for name, each in states.items()}
    title = "Nobody missed an exercise" if states else "No notebook could be graded"
    if any(missed.values()):
        worst = max(missed, key=lambda name: missed[name])
        title = f"Most missed: {worst}, by {missed[worst]} of {states[worst].total()}"
    source = f"The course's checks on {sum(bool(grade.results) for grade in grades)} notebooks"
    plot = Plot(title, source, size=(8.6, 2 + 0.3 * len(states)))
    (axes,) = plot.axes
    wrong = [each["not yet right"] for each in states.values()]
    untried = [each["not tried yet"] for each in states.values()]
    axes.barh(list(states), wrong, color=RED, label="not yet right")
    bars = axes.barh(list(states), untried, left=wrong, color=GREY, hatch="//", label="not tried")
    axes.bar_label(bars, [f" {missed[name]} of {states[name].total()}" for name in states])
    most = max((each.total() for each in states.values()), default=1)
    axes.set(xlabel="notebooks that missed it", ylabel="lesson and exercise", xlim=(0, 1.15 * most))
    axes.set_ylim(max(len(states), 1) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
    return plot


def save(grades: Sequence[Grade], wanted: Path) -> tuple[Path, Path]:
    """Under the wanted name or, if that is taken, the first of NAME-2, NAME-3... that is free."""
    for number in count(1):
        table = wanted.with_stem(f"{wanted.stem}-{number}") if number > 1 else wanted
        picture = table.with_suffix(".png")
        if not table.exists() and not picture.exists():
            break
    create(table, spreadsheet(grades))
    create(picture, b64decode(plot_missed(grades).png()))
    return table, picture
