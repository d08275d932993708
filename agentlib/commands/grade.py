"""Grade handed-in notebooks. This RUNS the learners' code, under your account and in no sandbox."""

import argparse
import asyncio
import math
import signal
import sys
import tempfile
from pathlib import Path

import psutil
from tqdm import tqdm

from agentlib.course.grading.handins import find
from agentlib.course.grading.marking import CELL_SECONDS, grade_class
from agentlib.course.grading.names import read_class_list
from agentlib.course.grading.report import lesson_of, save
from agentlib.messages import sendable, visible

WARNING = "This runs the learners' code under your account: without your keys, but in no sandbox."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, cores = parser.add_argument, min(psutil.cpu_count() or 1, 8)
    add("folder", type=Path, metavar="DIR", help="the hand-ins, or a single notebook")
    add("--class-list", type=Path, metavar="FILE", help="a .txt or .csv file with one name a line")
    add("--out", type=Path, default="grades.csv", help="the plot goes beside it (%(default)s)")
    add("--seconds", type=float, default=CELL_SECONDS, help="for each cell (%(default)s)")
    add("--jobs", type=int, default=cores, help="notebooks at a time (%(default)s)")


def main(args: argparse.Namespace) -> int:
    if not 1 <= args.seconds < math.inf or args.jobs < 1:
        raise ValueError("--seconds and --jobs each take a number, 1 or more.")
    if args.out.suffix.lower() != ".csv":
        raise ValueError(f"--out takes a file name that ends in .csv, not {args.out}.")
    listed = read_class_list(args.class_list.expanduser()) if args.class_list else []
    handins = find(args.folder.expanduser(), listed)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=args.out.parent).close()  # fail now if it cannot be written to
    print(WARNING, file=sys.stderr)
    # Being told to end is taken as Ctrl+C, so that the kernels are ended too.
    before = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        with tqdm(total=len(handins), unit="notebook") as bar:
            grades = asyncio.run(grade_class(handins, args.seconds, args.jobs, bar.update))
    finally:
        signal.signal(signal.SIGTERM, before)
    grades.sort(key=lambda grade: (grade.handin.learner.casefold(), lesson_of(grade)))
    table, picture = save(grades, args.out)
    width = max(len(grade.handin.learner) for grade in grades)
    for grade in grades:
        marks = f"{grade.passed} of {len(grade.results)}" if grade.results else "no marks"
        what = lesson_of(grade) or grade.handin.file.name
        line = "  ".join([grade.handin.learner.ljust(width), what, marks, *grade.notes])
        print(visible(sendable(line)))
    print(f"Wrote {table} and {picture}." + " The earlier grades are kept." * (table != args.out))
    return 0
