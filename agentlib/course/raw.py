"""The local model with nothing in between: the prompt that it reads, its tokens, and its own text.

These are captured from llama.cpp in data/recordings/raw.json. Anything else needs the local model.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import httpx2

from agentlib import ModelError, ScriptedModel, choose_model
from agentlib.messages import Json, Message
from agentlib.models.local import LocalModel
from agentlib.models.local.sharing import SET_UP, address_of
from agentlib.models.recording import NotRecorded
from agentlib.runtime.paths import data
from agentlib.runtime.storage import require_version

FORMAT = 1


def prompt(messages: Sequence[Message], tools: Sequence[Json] = ()) -> str:
    """The one piece of text that the chat template makes of a request."""
    body = {"messages": messages, "chat_template_kwargs": {"enable_thinking": False}}
    return str(ask("apply-template", body | ({"tools": tools} if tools else {}), "prompt"))


def tokens(text: str) -> list[tuple[int, str]]:
    """Each token's number in the model's vocabulary, and the piece of text that it stands for."""
    found = ask("tokenize", {"content": text, "with_pieces": True}, "tokens")
    # Where a token is only part of a character, its piece is a list of bytes.
    return [(each["id"], str(each["piece"])) for each in found]


def complete(text: str) -> str:
    """What the model writes next, taking the likeliest token each time."""
    return str(ask("completion", {"prompt": text, "temperature": 0, "n_predict": 200}, "content"))


def ask(path: str, body: Json, field: str) -> Any:
    file = data("recordings", "raw.json")
    recording = json.loads(file.read_text(encoding="utf-8"))
    require_version(file, recording["version"], FORMAT)
    found = recording["responses"].get(request_hash(path, body))
    return ask_live(path, body, field) if found is None else found


def request_hash(path: str, body: Json) -> str:
    return hashlib.sha256(json.dumps([path, body], sort_keys=True).encode()).hexdigest()[:32]


def ask_live(path: str, body: Json, field: str) -> Any:
    if not isinstance(model := choose_model(ScriptedModel([])), LocalModel):
        raise NotRecorded(f"This was not recorded; undo your change, or {SET_UP}.")
    url, key = address_of(model.file)
    response = httpx2.post(
        f"{url.removesuffix('/v1')}/{path}",
        json=body,
        headers={"Authorization": f"Bearer {key}"},
        timeout=600,
        trust_env=False,  # a proxy must not see the key
    )
    if response.is_error:
        raise ModelError(f"The local model refused this: {response.text[:300]}")
    return response.json()[field]
