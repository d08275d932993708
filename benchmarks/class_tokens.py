"""Run every lesson, and count the tokens that a hosted model would be paid for.

    python -m benchmarks.class_tokens [03 04 ...]
    python -m benchmarks.class_tokens --live CACHE.jsonl [03 04 ...]

The first needs no model. It plays every stepper too, and counts the requests to each simulation or
recording that a live model can replace, at four bytes a token. That errs high, since a recorded
request goes to the live model only once the learner has changed it.

With --live, the lessons reach the Chat Completions model that AGENTLIB_MODEL names through a relay
on 127.0.0.1. It records into CACHE, so a repeated request is counted again but not asked again,
and the measurement can be stopped and resumed.
"""

import argparse
import json
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from nbformat.v4 import new_code_cell

from agentlib import ChatModel, ModelError, Price, choose_model
from agentlib.models.recording import record
from agentlib.runtime.catalogue import OPENAI_DEFAULT
from agentlib.runtime.prices import Usage, dollars
from tests.notebooks import LESSONS, copy_course, execute, read, with_steppers_played

# These go first and last in a notebook. The first runs before any scenario imports choose_model.
START_COUNTING = """
import agentlib as _agentlib
from agentlib.messages import count_tokens as _count
_counted = []

def _choose_model(otherwise=None, _choose=_agentlib.choose_model, **settings):
    model = _choose(otherwise, **settings)
    def reply(messages, tools=(), *options, **named):
        said = type(model).reply(model, messages, tools, *options, **named)
        _counted.append([_count([messages, tools]), _count(said.message)])
        return said
    model.reply = reply
    return model

_agentlib.choose_model = _agentlib.models.choose.choose_model = _choose_model
"""
REPORT = "print(_counted)"


def run_offline(lesson: Path, folder: Path) -> list[Usage]:
    notebook = with_steppers_played(read(lesson))
    notebook.cells = [new_code_cell(START_COUNTING), *notebook.cells, new_code_cell(REPORT)]
    printed = execute(notebook, folder).cells[-1].outputs[0].text
    return [Usage(sent, written) for sent, written in json.loads(printed)]


@contextmanager
def relay(cache: str) -> Iterator[list[Usage]]:
    """Point the lessons at a relay to the live model, which adds each usage to this list."""
    live, usages = choose_model(), []
    if not isinstance(live, ChatModel):
        raise SystemExit("--live needs a Chat Completions model in AGENTLIB_MODEL.")
    model = record(live, cache)

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            try:
                status, response = 200, model.post(model.path, body, 900)
                usages.append(model.read(response).usage)
            except ModelError as error:
                status, response = 400, {"error": str(error)}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(response).encode())

        def log_message(self, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.environ["AGENTLIB_MODEL"] = f"ollama:{live.name}"
        os.environ["AGENTLIB_BASE_URL"] = f"http://127.0.0.1:{server.server_port}/v1"
        yield usages


def row(name: str, counted: list[Usage]) -> None:
    sent, written = sum(u.input for u in counted), sum(u.output for u in counted)
    cost = dollars(sum(map(Price.of(OPENAI_DEFAULT).usd, counted)))
    print(f"| {name} | {len(counted)} | {sent:,} | {written:,} | {cost} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lessons", nargs="*", help="such as 03; all of them if none is given")
    parser.add_argument("--live", metavar="CACHE.jsonl", help="ask the live model, and record it")
    args = parser.parse_args()

    with relay(args.live) if args.live else nullcontext([]) as usages:
        print(f"| lesson | model calls | sent | written | at {OPENAI_DEFAULT} prices |")
        print("|---|---|---|---|---|")
        for lesson in LESSONS:
            if lesson.name[:2] in args.lessons or not args.lessons:
                before = len(usages)
                with tempfile.TemporaryDirectory() as scratch:
                    folder = copy_course(Path(scratch))
                    if args.live:
                        execute(read(lesson), folder, live=True)
                    else:
                        usages += run_offline(lesson, folder)
                row(lesson.stem, usages[before:])
        row("all", usages)


if __name__ == "__main__":
    main()
