"""Download a real model (1.9 GB) that runs on this computer, and make the course use it."""

import argparse
import signal
from pathlib import Path

from agentlib.models.local.files import course_model
from agentlib.models.local.install import fetch, install_engine, set_up
from agentlib.models.local.sharing import CLASS_MODEL, lend, own_address


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("file", nargs="?", help="a GGUF file of your own, in place of the download")
    what.add_argument("--engine-only", action="store_true", help="only install llama.cpp")
    what.add_argument("--share", metavar="DIR", help="lend it to the group that owns this folder")


def main(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    bars: list[tqdm] = []

    def progress(done: int, total: int) -> None:
        if not bars:
            bars.append(tqdm(initial=done, total=total, unit="B", unit_scale=True, mininterval=1))
        bars[0].update(done - bars[0].n)

    def say(text: str) -> None:
        while bars:
            bars.pop().close()
        print(text, flush=True)

    if args.engine_only:
        install_engine(say)
        return 0
    if args.share:
        if not (folder := Path(args.share).expanduser().resolve()).is_dir():
            raise ValueError(f"There is no folder {folder}; docs/classroom.md says how to make it.")
        fetch(course_model(), say, progress)
        own_address(course_model())
        say(f"Lending it to whoever has {CLASS_MODEL}={folder}. Ctrl+C ends that.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # as a service is stopped
        lend(folder)
    try:
        set_up(say, progress, args.file)
    finally:
        say("")
    say("`agentlib doctor` measures its speed. To go back, delete that line.")
    return 0
