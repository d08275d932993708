"""Run an agent on fixed tasks, and print what passed."""

import argparse
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

from agentlib import Agent
from agentlib.evals import Results, Trial, evaluate
from agentlib.evals.runner import THREADS
from agentlib.messages import visible
from agentlib.scenarios.quotes import quote_agent
from agentlib.scenarios.quotes.tasks import Split, outbox, quote_tasks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    add = parser.add_argument
    what.add_argument(
        "file", nargs="?", help="a Python file that sets `configurations` and `tasks`"
    )
    what.add_argument("--split", choices=get_args(Split), help="the quote agent's tasks (routine)")
    add("--repeats", type=int, default=1, help="runs of each task (%(default)s)")
    add("--threads", type=int, default=THREADS, help="runs at a time (%(default)s)")
    add("--at-least", type=float, default=0, metavar="PERCENT", help="exit with 1 below this rate")
    add("--failures", action="store_true", help="say what each failing check said")


def main(args: argparse.Namespace) -> int:
    if not 0 <= args.at_least <= 100 or args.threads < 1:
        raise ValueError("--at-least takes 0 to 100, and --threads takes 1 or more.")
    results = run(args)
    print(visible(repr(results)))
    for result in results if args.failures else ():
        for check, fault in result.faults.items():
            print(visible(f"{result.configuration}, {result.task}, {check}: {fault}"))
    scores = [results.score(name) for name in results.configurations]
    short = any(100 * score.passed < args.at_least * score.trials for score in scores)
    broken = any(result.run is None for result in results) or not any(s.steps for s in scores)
    return int(short or broken)


def run(args: argparse.Namespace) -> Results:
    if args.file:
        sys.path.insert(0, str(Path(args.file).absolute().parent))  # as `python FILE` would
        names = runpy.run_path(args.file)
        if missing := {"configurations", "tasks"} - set(names):
            raise ValueError(f"{args.file} must set {' and '.join(sorted(missing))}.")
        configurations, tasks = names["configurations"], names["tasks"]
    else:
        tasks, configurations = quote_tasks(args.split or "routine"), {"course": course_agent}
    with ThreadPoolExecutor(args.threads) as pool:
        return evaluate(configurations, tasks, repeats=args.repeats, executor=pool)


def course_agent(trial: Trial) -> Agent:
    return quote_agent(trial.folder / "quotes", outbox(trial))
