"""Build the course as HTML pages, from the saved outputs, with each stepper played offline."""

import argparse
from pathlib import Path

from agentlib.course.site.building import Site, is_free
from agentlib.messages import visible
from agentlib.runtime.paths import course_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default="site", metavar="DIR", help="where to write it (%(default)s)"
    )


def main(args: argparse.Namespace) -> int:
    folder = Path(args.folder).expanduser().resolve()
    if folder.is_file() or not is_free(folder):
        raise ValueError(f"{folder} holds something else; name a new or empty folder for the site.")
    print("Playing the lessons' steppers, offline. This can take a minute.", flush=True)
    site = Site(course_folder())
    site.write(folder)
    for link in site.dead_links:
        print(visible(f"Left as plain text, since the course has no such file: {link}"))
    for page in site.lessons:
        if page.body.select(".unplayed"):
            print(visible(f"A stepper did not run offline, so it is a picture: {page.source}"))
    print(visible(f"Wrote {len(site.pages)} pages. Open {(folder / 'index.html').as_uri()}"))
    return 0
