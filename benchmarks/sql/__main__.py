"""Score ways of answering SQL questions, on the model that AGENTLIB_MODEL names.

python benchmarks/sql FOLDER tuning|held-out ROW...     measure; stop it at any time and go on later
python benchmarks/sql                                   print what has been measured

FOLDER holds questions.jsonl and an SQLite dump for each database, as docs/database.md describes.
"""

import argparse
import json
import sqlite3
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import copy
from itertools import permutations
from pathlib import Path
from statistics import fmean

from designs import ROWS

from agentlib import ModelError, choose_model
from agentlib.evals import wilson
from agentlib.messages import Json
from agentlib.models.live import LiveModel
from agentlib.models.recording import Tape, record, request_hash
from agentlib.scenarios.database.connection import Database, QueryError

RESULTS = Path(__file__).with_name("results.jsonl")
COUNTS = ("requests", "read", "reused", "written", "seconds")
writing = threading.Lock()


def rows_of(path: Path, sql: str) -> set[tuple[object, ...]]:
    found = Database(path).select(sql).rows
    return {tuple(round(x, 3) if isinstance(x, float) else x for x in row) for row in found}


def is_right(path: Path, sql: str | None, golds: list[str]) -> bool:
    """Row order, repeated rows, column order and extra columns do not count."""
    try:
        got = rows_of(path, sql or "")
    except QueryError:
        return False
    width = min(len(next(iter(got), ())), 10)
    return any(
        {tuple(row[i] for i in columns) for row in got} == gold
        for gold in (rows_of(path, each) for each in golds)
        for columns in permutations(range(width), len(next(iter(gold))))
    )


def metered(model: LiveModel, tape: Tape, counts: Json) -> LiveModel:
    """Rows share some requests. Each is asked once, and counts in full for every row."""

    def post(path: str, body: Json, seconds: float, *listener: object) -> Json:
        response = tape.post(path, body, seconds)
        usage = response["usage"]
        reused = usage.get("prompt_tokens_details", {}).get("cached_tokens", 0)
        took = tape.seconds[request_hash(path, body, model.is_openai)]
        spent = 1, usage["prompt_tokens"], reused, usage["completion_tokens"], took
        counts.update(
            {n: round(counts[n] + more, 1) for n, more in zip(COUNTS, spent, strict=True)}
        )
        return response

    watched = copy(model)
    watched.post = post
    return watched


def measure(args: argparse.Namespace, row: str, scratch: Path) -> None:
    lines = (args.folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    tasks = {
        n: task for n, task in enumerate(map(json.loads, lines)) if task["split"] == args.split
    }
    done = {each["question"] for each in results(args.results) if each["row"] == row}
    for name in {task["database"] for task in tasks.values()}:
        with closing(sqlite3.connect(scratch / name)) as db:
            db.executescript((args.folder / f"{name}.sql").read_text(encoding="utf-8"))
    model = choose_model(temperature=0)
    record(model, args.recording)
    tape = Tape(args.recording, model.post)

    def answer(number: int) -> None:
        task, counts = tasks[number], dict.fromkeys(COUNTS, 0)
        path = scratch / task["database"]
        sql = ROWS[row](path, metered(model, tape, counts), task["question"])
        result = {"split": args.split, "row": row, "question": number, "at_once": args.at_once}
        result |= {"right": is_right(path, sql, task["gold"])} | counts
        with writing, args.results.open("a", encoding="utf-8") as file:
            file.write(json.dumps(result) + "\n")
        print(time.strftime("%X"), row, number, result["right"], flush=True)

    with ThreadPoolExecutor(args.at_once) as pool:
        list(pool.map(answer, sorted(tasks.keys() - done)))


def results(path: Path) -> list[Json]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines]


def table(found: list[Json]) -> str:
    """Counts are means for one question. Questions asked at once share their seconds."""
    lines = ["| row | right | 95% interval | requests | read | reused | written | seconds |"]
    lines.append("|---" * 8 + "|")
    for row in ROWS:
        if marks := [each for each in found if each["row"] == row]:
            right, mean = (
                sum(m["right"] for m in marks),
                {n: fmean(m[n] for m in marks) for n in COUNTS},
            )
            seconds = fmean(each["seconds"] / each["at_once"] for each in marks)
            cells = [
                row,
                f"{right} of {len(marks)}",
                "{:.0%} to {:.0%}".format(*wilson(right, len(marks))),
                f"{mean['requests']:.1f}",
                f"{mean['read']:,.0f}",
                f"{mean['reused'] / mean['read']:.0%}",
                f"{mean['written']:,.0f}",
                f"{seconds:.1f}" + "*" * any(each["at_once"] > 1 for each in marks),
            ]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("folder", nargs="?", type=Path)
    add("split", nargs="?", choices=["tuning", "held-out"])
    add("rows", nargs="*", metavar="ROW", help=" | ".join(ROWS))
    add("--results", type=Path, default=RESULTS, help="what this holds is not measured again")
    add("--recording", type=Path, default=Path("scratch/sql.jsonl"))
    add("--at-once", type=int, default=1, help="questions, for a server that batches them")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)!r}")
    for row in args.rows:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                measure(args, row, Path(scratch).resolve())
            except ModelError as error:
                raise SystemExit(str(error)) from None
    for split in ("held-out", "tuning"):
        print(f"\n{split}\n\n{table([r for r in results(args.results) if r['split'] == split])}")


if __name__ == "__main__":
    main()
