"""Copy the course into a folder of your own, or update it there, and open it. Your work is kept."""

import argparse
from pathlib import Path

from agentlib.course.copying import FOLDER, whole_course
from agentlib.course.lab import open_lab
from agentlib.course.updating import update
from agentlib.messages import visible
from agentlib.runtime.paths import SHIPPED, course_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", metavar="DIR", help=f"the copy that you are in, or else {FOLDER}")
    add("--no-launch", action="store_true", help="only copy")
    add("--no-browser", action="store_true", help="print JupyterLab's address without opening it")
    add("--port", type=int, help="for JupyterLab to listen on")


def main(args: argparse.Namespace) -> int:
    in_a_copy = Path.cwd().is_relative_to(course_folder())
    folder = Path(args.folder or (course_folder() if in_a_copy else FOLDER)).expanduser().resolve()
    if folder.is_file():
        raise ValueError(f"{folder} is a file; name a folder for the course.")
    if folder != SHIPPED.resolve():
        changes = update(whole_course(), folder)
        counts = f"{len(changes.added)} files added, {len(changes.updated)} updated"
        print(visible(f"The course is in {folder}: {counts}, {len(changes.removed)} removed."))
        for yours, new in changes.beside.items():
            print(f"Your {yours.name} is as you left it. Its new version is {new}.")
        for name in changes.kept:
            print(f"Your {name} is as you left it. To get the course's, rename it and start again.")
    else:
        print(visible(f"The course is in {folder} already."))
    if not args.no_launch:
        port = [] if args.port is None else [f"--port={args.port}"]
        open_lab(folder, ["--no-browser"] * args.no_browser + port)
    return 0
