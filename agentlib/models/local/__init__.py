"""A real model on this computer: llama.cpp in a process of its own, spoken to like any server.

files.py fetches the model, sharing.py finds or starts the process, and serve.py is that process.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentlib.messages import Json
from agentlib.models.base import DEFAULTS, thinks
from agentlib.models.chat import ChatModel
from agentlib.models.local.files import course_model
from agentlib.models.local.sharing import NOT_LENT, address_of, is_lent
from agentlib.models.pieces import Listener
from agentlib.models.server import Server
from agentlib.runtime.catalogue import LOCAL_NAME

if TYPE_CHECKING:
    from httpx2 import Response

NOT_STARTED = "http://127.0.0.1/v1"
END_OF_CALL = "</tool_call>"


class LocalModel(ChatModel):
    """The course's model, or your own GGUF file. With a `reasoning_effort` it thinks first."""

    is_small = True

    def __init__(self, file: str | Path | None = None, **settings: Any) -> None:
        self.file = Path(file).expanduser().resolve() if file else course_model()
        super().__init__(self.file.stem if file else LOCAL_NAME, base_url=NOT_STARTED, **settings)
        self.post = LocalServer(self.file).post


class LocalServer(Server):
    def __init__(self, file: Path) -> None:
        super().__init__(NOT_STARTED, None)
        self.file = file

    def post(self, path: str, body: Json, seconds: float, listener: Listener | None = None) -> Json:
        # Always as a stream, so that a call stopped on any thread hangs up and frees the model.
        return super().post(path, for_llama_cpp(body), seconds, listener or Listener(DEFAULTS))

    def send(self, path: str, body: Json | None, deadline: float) -> "Response":
        """The process ends when it is idle, so its address is looked up for every request."""
        url, key = address_of(self.file)
        if (url, key) != (self.url, self._key):
            self.point_at(url, key)
        return super().send(path, body, deadline)

    def no_answer(self) -> str:
        if is_lent(self.file):
            return NOT_LENT
        return "The local model keeps ending in mid-reply; close other programs to free memory."


def for_llama_cpp(body: Json) -> Json:
    """It thinks only when asked, and makes one call a step unless `parallel_tool_calls` is True.

    Left alone, SmolLM3 writes a call that needs a result before it has seen that result, or one
    call over and over. llama.cpp does not hold it to `parallel_tool_calls=False`; a stop word does.
    """
    thinking = {"enable_thinking": thinks(body)}
    if body.get("tools") and not body.get("parallel_tool_calls"):
        stop = body.get("stop") or []
        body = body | {"stop": [END_OF_CALL, *([stop] if isinstance(stop, str) else stop)]}
    return {"chat_template_kwargs": thinking} | body
