"""Bytes to and from a model's server, through the openai SDK. The key goes nowhere else."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic_core import from_json, to_json

from agentlib.messages import Json
from agentlib.models.base import ModelError
from agentlib.models.decoding import parse
from agentlib.models.failures import BadResponse
from agentlib.runtime.jobs import OutOfTime
from agentlib.runtime.retry import TryAgain
from agentlib.runtime.settings import setting

if TYPE_CHECKING:
    from httpx2 import Response
    from openai import OpenAI

# The SDK's headers about your computer. No server needs them, and they add to every step's time.
TELEMETRY = (
    *("Lang", "Package-Version", "OS", "Arch", "Runtime", "Runtime-Version", "Async"),
    *("Retry-Count", "Read-Timeout"),
)


class Connection:
    def __init__(self, url: str, api_key: str | None) -> None:
        self.point_at(url, api_key)

    def point_at(self, url: str, api_key: str | None) -> None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError("A server's address must begin with http:// or https://.")
        self.url = url
        self.place = address.netloc.rpartition("@")[2]  # safe to show: no password, no path
        self.is_openai = address.scheme == "https" and address.hostname == "api.openai.com"
        self.is_local = address.hostname in ("localhost", "127.0.0.1", "::1")
        self._key = (api_key or (setting("OPENAI_API_KEY") if self.is_openai else "")).strip()
        # A placeholder such as "anything" is no secret, and may well be a word in a reply.
        self._secret_in_replies = self._key if len(self._key) > 15 else ""
        self._secret_in_errors = self._key if len(self._key) > 7 else ""
        vars(self).pop("client", None)

    def __getstate__(self) -> Json:
        return {name: value for name, value in vars(self).items() if name != "client"}

    @cached_property
    def client(self) -> OpenAI:
        from openai import DefaultHttpxClient, OpenAI, omit

        if self.is_openai and not self._key:
            raise ModelError("No API key is set; put OPENAI_API_KEY=... in your .env file.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("The API key holds a character that no key has; paste it again.")
        # Left to itself the SDK sends your OpenAI key, ids and headers to any address.
        headers: dict[str, Any] = {}
        if not self.is_openai:
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names = [line.partition(":")[0].strip() for line in custom]
            headers = dict.fromkeys([*names, "OpenAI-Organization", "OpenAI-Project"], omit)
            headers = {n: v for n, v in headers.items() if n.lower() != "authorization"}
            headers["Authorization"] = f"Bearer {self._key or 'none'}"
        headers |= dict.fromkeys((f"X-Stainless-{name}" for name in TELEMETRY), omit)
        return OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            default_headers=headers,
            max_retries=0,  # it would retry "out of credit", and knows nothing of our deadline
            http_client=DefaultHttpxClient(follow_redirects=False, trust_env=not self.is_local),
        )

    def send(self, path: str, body: Json | None, deadline: float) -> Response:
        """POST the body, or GET if there is none. The response is unread, and yours to close."""
        from httpx2 import Response, Timeout

        client = self.client
        if path.startswith("/") and "?" not in self.url:  # the SDK would join them more slowly
            path = self.url.rstrip("/") + path
        seconds = max(deadline - time.monotonic(), 0.001)
        options: Any = {"timeout": Timeout(seconds, connect=min(seconds, 5))}
        with self._plain_errors(deadline):
            if body is None:
                return client.get(path, cast_to=Response, options=options)
            # `create()` would do the same, after walking the whole history to check its types.
            content = to_json(body)
            return client.post(
                path, cast_to=Response, content=content, options=options, stream=True
            )

    def receive(self, response: Response, deadline: float) -> Iterator[bytes]:
        with self._plain_errors(deadline):
            for chunk in response.iter_bytes():
                if time.monotonic() >= deadline:  # the timeout starts afresh with every chunk
                    raise OutOfTime
                yield chunk

    def fetch(self, path: str, body: Json | None, deadline: float) -> Any:
        with closing(self.send(path, body, deadline)) as response:
            return parse(b"".join(self.receive(response, deadline)))

    @contextmanager
    def _plain_errors(self, deadline: float) -> Iterator[None]:
        import httpx2
        import openai

        try:
            yield
        except openai.APIStatusError as error:
            wait = 0.0
            with suppress(ValueError):
                wait = max(0.0, float(error.response.headers.get("retry-after", 0)))
            raise BadResponse(parse(error.response.content), error.status_code, wait) from None
        except (openai.APIConnectionError, httpx2.RequestError):
            if time.monotonic() >= deadline:
                raise OutOfTime from None
            raise TryAgain(self.no_answer()) from None

    def no_answer(self) -> str:
        fix = "start it (for Ollama: ollama serve)" if self.is_local else "check your network"
        return f"No answer from {self.place}; {fix} and check the address."


def redacted(value: Any, secret: str) -> Any:
    if not secret:
        return value
    whole, spelling = to_json(value), to_json(secret)[1:-1]
    return from_json(whole.replace(spelling, b"[key]")) if spelling in whole else value
