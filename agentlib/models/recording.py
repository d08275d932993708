"""Capture a real model's responses once, then replay them by request with no server and no key.

The file is JSON Lines: a header, then a line for each response with the hash of its request.
"""

import copy
import hashlib
import json
import os
import threading
import time
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

from agentlib.memory import STATE, speaker
from agentlib.messages import Json, Message, Reply
from agentlib.models.base import DEFAULTS, Model, ModelError, Options
from agentlib.models.chat import ChatModel
from agentlib.models.choose import choose_model
from agentlib.models.dialect import CHAT
from agentlib.models.live import LiveModel, Post
from agentlib.models.local.sharing import SET_UP
from agentlib.models.pieces import Listener
from agentlib.models.reading import read_ending
from agentlib.models.responses import ResponsesModel
from agentlib.runtime.catalogue import OLLAMA_URL, OPENAI_URL
from agentlib.runtime.paths import data
from agentlib.runtime.storage import UnreadableFile, require_version, write_atomically

FORMAT = 1
APIS = {api.path: api for api in (ChatModel, ResponsesModel)}
CAPS = {"max_tokens", "max_completion_tokens", "max_output_tokens"}  # they follow the budget left
# The rest of a response may echo the prompt.
KEPT = {"choices", "output", "status", "incomplete_details", "usage"}

Live = TypeVar("Live", bound=LiveModel)
writing = threading.Lock()


def record(model: Live, path: str | Path) -> Live:
    """The model, writing down each response. What the file already holds is not asked again."""
    path = Path(path)
    identity = {"api": model.path, "model": model.name, "openai": model.is_openai}
    with writing:
        if not path.exists():
            header = {"format": "agentlib-recording", "version": FORMAT, "date": str(date.today())}
            about = {"settings": model.settings, "small": model.is_small}
            write_atomically(path, as_line(header | identity | about))
        tape = Tape(path, model.post)
    if any(tape.header[name] != value for name, value in identity.items()):
        raise ValueError(f"{path.name} records another model or API; choose a new file.")
    recorder = copy.copy(model)
    recorder.post = tape.post
    return recorder


def replay(path: str | Path, **settings: Any) -> LiveModel:
    """The recorded model. `settings` choose among recordings made with several, such as seed=2."""
    tape = Tape(Path(path), None)
    header = tape.header
    url = OPENAI_URL if header["openai"] else OLLAMA_URL
    model = APIS[header["api"]](header["model"], base_url=url, **header["settings"] | settings)
    model.post, model.label = tape.post, f"recorded model {header['model']}"
    model.is_small = header.get("small", False)
    return model


def recorded(name: str, **settings: Any) -> Model:
    """One of the course's recordings. Whatever you change goes to your live model, if any."""
    recording = replay(data("recordings", f"{name}.jsonl"), **settings)
    live = choose_model(recording, **recording.settings)
    return recording if live is recording else RecordedOrLive(recording, live)


class NotRecorded(ModelError):
    pass


class RecordedOrLive(Model):
    def __init__(self, recording: LiveModel, live: Model) -> None:
        self.recording, self.live = recording, live
        self.label = f"{recording.label}, or {live.label} after a change"
        self.price, self.is_small = live.price, recording.is_small
        self.settings = recording.settings

    def reply(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), options: Options = DEFAULTS
    ) -> Reply:
        try:
            return self.recording.reply(messages, tools, options)
        except NotRecorded:
            return self.live.reply(messages, tools, options)


class Tape:
    def __init__(self, path: Path, live: Post | None) -> None:
        self.path, self.live = path, live
        try:
            self.header, *entries = map(json.loads, whole_lines(path.read_bytes()).splitlines())
            require_version(path, self.header["version"], FORMAT)
            if self.header["api"] not in APIS or {"model", "openai", "settings"} - set(self.header):
                raise LookupError
            self.responses = {entry["request"]: entry["response"] for entry in entries}
            self.seconds = {entry["request"]: entry.get("seconds") for entry in entries}
        except UnreadableFile:
            raise
        except (ValueError, LookupError, TypeError) as error:
            raise UnreadableFile(path, "it is damaged, or is not a recording.") from error

    def post(self, path: str, body: Json, seconds: float, *listener: Listener) -> Json:
        request = request_hash(path, body, self.header["openai"])
        if request not in self.responses:
            if self.live is None:
                raise NotRecorded(
                    f"{self.path.name} has no recording of this request; undo your change, or "
                    f"connect a real model: {SET_UP}."
                )
            started = time.monotonic()
            sent = self.live(path, body, seconds, *listener)
            response = {name: value for name, value in sent.items() if name in KEPT}
            if not holds_reply(response):
                return response  # so that it is asked again next time
            took = round(time.monotonic() - started, 1)
            append(self.path, as_line({"request": request, "seconds": took, "response": response}))
            self.seconds[request], self.responses[request] = took, response
        found: Json = self.responses[request]
        return found


def request_hash(path: str, body: Json, is_openai: bool) -> str:
    asked = {name: value for name, value in body.items() if name not in CAPS}
    history = "messages" if path == CHAT else "input"
    asked[history] = with_state_first(asked[history])
    # In format 1, a hash for OpenAI includes these, whether or not the model is sent them.
    if is_openai and path == CHAT and asked.keys() & {"tools", "temperature"}:
        asked.setdefault("reasoning_effort", "none")
    elif is_openai and "temperature" in asked:
        asked.setdefault("reasoning", {"effort": "none"})
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:32]


def with_state_first(messages: list[Json]) -> list[Json]:
    """In format 1, a hash has the session state under the instructions."""
    first, last = messages[0], messages[-1]
    if last.get("role") != "user" or speaker(last) == "user":
        return messages
    state = last["content"].removeprefix(STATE)
    return [first | {"content": f"{first['content']}\n\n{state}"}, *messages[1:-1]]


def holds_reply(response: Json) -> bool:
    match response:
        case {"choices": [{"finish_reason": reason}, *_]} | {"output": [_, *_], "status": reason}:
            return read_ending(reason) != "broken_off"
    return bool(response.get("choices") or response.get("output"))


def as_line(entry: Json) -> bytes:
    return json.dumps(entry).encode() + b"\n"


def whole_lines(content: bytes) -> bytes:
    """Without a last line that was only partly written, as when the power failed."""
    last = content.rpartition(b"\n")[2]
    try:
        json.loads(last)
    except ValueError:
        return content.removesuffix(last)
    return content + b"\n"


def append(path: Path, line: bytes) -> None:
    """Add the whole line or none of it."""
    with writing:
        if not ends_in_newline(path):
            write_atomically(path, whole_lines(path.read_bytes()))
        size = path.stat().st_size
        try:
            with path.open("ab") as file:
                file.write(line)
        except BaseException:
            os.truncate(path, size)
            raise


def ends_in_newline(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"
