"""Copy the course into a folder of your own, or update it there, and open it. Your work is kept."""

import argparse
from pathlib import Path

from agentlib.course.copying import FOLDER, committed, take_work_along, whole_course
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
    add("options", nargs="*", metavar="-- OPTION", help="after DIR, more options for JupyterLab")


def main(args: argparse.Namespace) -> int:
    folder = Path(args.folder or usual_folder()).expanduser().resolve()
    if folder.is_file():
        raise ValueError(f"{folder} is a file; name a folder for the course.")
    if folder != SHIPPED.resolve():
        contents = whole_course()
        if folder == SHIPPED.resolve() / FOLDER:
            take_work_along(folder)
            contents = committed(contents)
        changes = update(contents, folder)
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
        open_lab(folder, ["--no-browser"] * args.no_browser + port + args.options)
    return 0


def usual_folder() -> Path:
    """Never a checkout itself, where work would stand in the way of `git pull` and the tests."""
    if not Path.cwd().is_relative_to(here := course_folder()):
        return Path(FOLDER)
    return here / FOLDER if here == SHIPPED else here
