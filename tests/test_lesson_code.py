"""Lessons 14 to 17 hold code that learners will copy, so it is tested where it stands."""

import ast
import asyncio
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from inspect import iscoroutine

import pytest
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from pydantic_monty import MontyError

from agentlib import Agent, Call, ScriptedModel, approve, deny
from tests.notebooks import LESSONS, read


@pytest.fixture
def names_of(tmp_path, monkeypatch):
    """What a lesson has defined by the end of the cell that holds some words."""
    monkeypatch.chdir(tmp_path)

    @cache
    def run(number, words):
        names = {"__name__": "__main__"}
        for cell in read(LESSONS[number]).cells:
            if cell.cell_type == "code":
                code = compile(cell.source, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                if iscoroutine(waiting := eval(code, names)):
                    asyncio.run(waiting)
                if words in cell.source:
                    return names
        raise LookupError(words)

    return run


def test_a_search_is_never_read_as_a_query(names_of):
    find = names_of(14, "def keyword_search")["find"]
    for text in ('hotel" OR', "NEAR(hotel", "text:hotel*", "-hotel AND NOT"):
        assert any("hotel" in each["text"] for each in find(text)), text
    assert find("?!") == []


def test_no_word_is_lost_in_chunking(names_of):
    chunks_of = names_of(14, "def chunks_of")["chunks_of"]
    words = [f"word{number}" for number in range(400)]
    for text in (" ".join(words), "\n".join(words), "\n\n".join(words), words[0]):
        kept = " ".join(each["text"] for each in chunks_of({"a.txt": text}))
        assert set(text.split()) <= set(kept.replace(".", "").split())
    assert list(chunks_of({"empty.txt": ""})) == []


def test_only_a_real_quote_in_its_own_file_is_accepted(names_of):
    names = names_of(14, "def citation_check")
    check = names["citation_check"](names["documents"])
    for quote, file, is_real in [
        ("a hotel may cost up to $140", "policy-travel.md", True),
        ("A hotel may cost up to $14", "policy-travel.md", False),
        ("A hotel may cost up to $140", "policy-leave.md", False),
        ("A hotel may cost up to $140", "../policy-travel.md", False),
        ("economy class. A hotel may", "policy-travel.md", True),
        ("a", "policy-travel.md", False),
        ("policy-travel.md", "policy-travel.md", False),
        ("...", "policy-travel.md", False),
    ]:
        assert (check(names["Cited"](quote=quote, file=file, answer=""), None) is None) == is_real


def test_the_sandbox_has_no_files_network_or_environment(names_of, tmp_path, monkeypatch):
    in_sandbox = names_of(16, "def in_sandbox")["in_sandbox"]
    monkeypatch.setenv("A_MADE_UP_KEY", "made up")
    (private := tmp_path / "private.txt").write_text("private", encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as ours:
        for code in [
            f"open({str(private)!r}).read()",
            f"open({str(private)!r}, 'w').write('changed')",
            f"from pathlib import Path\nPath({str(private)!r}).unlink()",
            f"import os\nos.listdir({str(tmp_path)!r})",
            f"import socket\nsocket.create_connection({ours.getsockname()})",
            "import os\nos.getenv('A_MADE_UP_KEY')",
            "import subprocess",
            "handed_in.__globals__",
        ]:
            with pytest.raises(MontyError):
                in_sandbox(code, {"handed_in": os.getcwd})
    assert private.read_text(encoding="utf-8") == "private"


def test_the_sandbox_stops_what_takes_too_much(names_of):
    in_sandbox = names_of(16, "def in_sandbox")["in_sandbox"]
    for code, words in [
        ("while True:\n    try:\n        pass\n    except BaseException:\n        pass", "time"),
        ("import time\ntime.sleep(60)", "sleep limit"),
        ("kept = []\nwhile True:\n    kept.append('x' * 1_000_000)", "memory limit"),
        ("while True:\n    print('x' * 100)", "memory limit"),
        ("def down():\n    down()\ndown()", "recursion"),
        ("while True:\n    now()", "limit"),
    ]:
        with pytest.raises(MontyError, match=words):
            in_sandbox(code, {"now": time.time})


def test_a_risky_call_in_a_program_waits_for_its_own_verdict(names_of):
    names = names_of(16, "class WithProposals")
    agent, frozen = names["careful"], names["frozen"]
    run = agent.run("Freeze overspenders.")
    first = run.waiting_for
    assert (first.name, frozen) == ("freeze", [])
    run = agent.resume(run, approve(first))
    run = agent.resume(run, deny(run.waiting_for))
    assert (run.answer, frozen) == (names["script"][-1], [first.arguments["team"]])


def test_two_verdicts_at_once_book_once_and_bad_requests_book_nothing(names_of):
    names = names_of(17, "runs = lesson")
    state, booked = names["state"], names["booked"]
    verdict = {"call_id": state["call_id"], "approved": True}
    with names["serving"](names["make_app"](names["booker"], names["runs"])) as client:
        for url, body, headers, status in [
            (state["url"], verdict, {"Authorization": ""}, 401),
            ("/runs", {"goal": "Book Oak."}, {"Authorization": "Bearer é".encode()}, 401),
            (state["url"], verdict | {"approved": "no"}, {}, 422),
            (state["url"], verdict | {"call_id": "another"}, {}, 409),
            ("/runs/..%2Fruns", verdict, {}, 404),
        ]:
            assert client.post(url, json=body, headers=headers).status_code == status
        assert booked == []
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: client.post(state["url"], json=verdict), range(4)))
    assert booked == [("Elm", "Friday")]


def test_a_chat_goes_on_after_stop(names_of):
    names = names_of(17, "class Chat")

    def stop(messages):
        raise KeyboardInterrupt

    model = ScriptedModel(["Hello."])
    chat = names["Chat"](replace(names["booker"], model=model), "Hi.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model, "reply", lambda messages, *rest: stop(messages))
        chat.send()
    chat.entry.value = "Hi again."
    chat.send()
    assert [line[2] for line in chat.lines] == ["Hi.", "Stopped.", "Hi again.", "Hello."]


def test_spans_reach_a_collector_as_one_trace_with_nobodys_words(names_of):
    names, bodies = names_of(17, "def traced"), []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    script = [Call("book", {"room": "PRIVATE", "day": "PRIVATE"}), "PRIVATE"]
    agent = Agent(ScriptedModel(script), "PRIVATE", [names["book"]], require_approval=False)
    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        exporter = OTLPSpanExporter(f"http://127.0.0.1:{server.server_port}/v1/traces")
        names["traced"](agent, "PRIVATE", exporter)
        server.shutdown()
    requests = map(ExportTraceServiceRequest.FromString, bodies)
    *children, root = (each.resource_spans[0].scope_spans[0].spans[0] for each in requests)
    assert [span.name.split()[0] for span in children] == ["chat", "execute_tool", "chat"]
    assert {span.parent_span_id for span in children} == {root.span_id}
    assert b"PRIVATE" not in b"".join(bodies)
