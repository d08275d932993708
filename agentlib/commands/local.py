"""Download a real model (1.9 GB) that runs on this computer, and make the course use it."""

import argparse

from agentlib.models.local.install import install_engine, set_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("file", nargs="?", help="a GGUF file of your own, in place of the download")
    what.add_argument("--engine-only", action="store_true", help="only install llama.cpp")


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
    try:
        set_up(say, progress, args.file)
    finally:
        say("")
    say("`agentlib doctor` measures its speed. To go back, delete that line.")
    return 0
