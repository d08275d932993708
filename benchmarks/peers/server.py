"""A Chat Completions server that plays scripts. Run as a program, it prints its address.

PUT /NAME sets a script, POST /NAME/chat/completions plays its next turn, and GET /NAME tells what
was asked. Once a script has run out, every reply is the answer.
"""

import json
import random
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

ANSWER = "The cheapest quote is B."
CHANCE = random.Random(0)


def usage() -> Json:
    """Small enough for 3,000 steps to fit the default spend limit; varied, so no cache helps."""
    read, written = CHANCE.randint(50, 250), CHANCE.randint(5, 35)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def call(name: str, arguments: Json | str, call_id: str) -> Json:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}


def asks(*calls: Json) -> Json:
    message = {"role": "assistant", "content": None, "tool_calls": calls}
    return {"message": message, "finish_reason": "tool_calls"}


def says(text: str, finish_reason: str = "stop") -> Json:
    return {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}


@dataclass
class Script:
    turns: list[Json]
    requests: int = 0
    last_request: bytes = b"{}"

    def play(self, request: bytes) -> Json:
        self.requests += 1
        self.last_request = request
        if self.requests <= len(self.turns):
            return self.turns[self.requests - 1]
        if b'"final_answer"' in request:  # smolagents takes its answer through this tool
            return asks(call("final_answer", {"answer": ANSWER}, "call_final"))
        return says(ANSWER)


SCRIPTS: dict[str, Script] = {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    @property
    def name(self) -> str:
        return self.path.split("/")[1]

    def do_PUT(self) -> None:
        SCRIPTS[self.name] = Script(json.loads(self.body()))
        self.send({})

    def do_GET(self) -> None:
        script = SCRIPTS[self.name]
        self.send({"requests": script.requests, "last": json.loads(script.last_request)})

    def do_POST(self) -> None:
        script = SCRIPTS[self.name]
        choice = {"index": 0, **script.play(self.body())}
        head = {"id": f"reply_{script.requests}", "object": "chat.completion", "created": 1}
        self.send({**head, "model": "scripted", "choices": [choice], "usage": usage()})

    def body(self) -> bytes:
        return self.rfile.read(int(self.headers["Content-Length"]))

    def send(self, value: Json) -> None:
        body = json.dumps(value).encode("utf-8")
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal for the tables."""


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
