"""What the two OpenAI APIs share: build a request, post it, and read the response."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from agentlib.messages import Json, Message, Reply
from agentlib.models.base import DEFAULTS, Model, ModelError, Options
from agentlib.models.failures import NO_REPLY
from agentlib.models.history import history_fault
from agentlib.models.normalize import with_own_ids
from agentlib.models.pieces import Listener
from agentlib.models.server import Server
from agentlib.models.strict import without_added_nulls
from agentlib.runtime.catalogue import OPENAI_DEFAULT, OPENAI_URL
from agentlib.runtime.prices import Price

Post = Callable[..., Json]  # (path, body, seconds), and a Listener too when streaming


class LiveModel(Model):
    """`settings`, such as temperature=0, go into every request as they are."""

    path: str
    is_small = False

    def __init__(
        self,
        name: str = OPENAI_DEFAULT,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        price: Price | None = None,
        ollama: bool = False,
        **settings: Any,
    ) -> None:
        self.name, self.label = name, f"live model {name}"
        if stray := {"extra_headers", "extra_query", "extra_body", "stream"}.intersection(settings):
            raise TypeError(f"{min(stray)} is not supported; keywords go into the request's body.")
        self.settings = {key: value for key, value in settings.items() if value is not None}
        server = Server(base_url or OPENAI_URL, api_key, self.settings, ollama)
        self.post: Post = server.post
        self.is_openai = server.is_openai
        self.price = price or (None if server.is_local else Price.of(name, server.url))

    def request(self, messages: Sequence[Message], tools: Sequence[Json], options: Options) -> Json:
        """The same for every server. What differs among them is in dialect.py."""
        raise NotImplementedError

    def read(self, response: Json) -> Reply:
        raise NotImplementedError

    def reply(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), options: Options = DEFAULTS
    ) -> Reply:
        if not (messages and isinstance(messages[0], dict)):  # the rest is for the server to judge
            raise ModelError(f"These are not messages: {history_fault(messages)}.")
        request, listener = self.request(messages, tools, options), Listener(options)
        if options.on_text is None or options.schema:  # JSON may yet lose its added nulls
            response = self.post(self.path, request, options.seconds)
        else:
            response = self.post(self.path, request, options.seconds, listener)
        try:
            reply = self.read(response)
        except (LookupError, TypeError, AttributeError):
            raise ModelError(NO_REPLY) from None
        if reply.usage and reply.usage.output == options.max_tokens:  # whatever the server calls it
            reply = replace(reply, ending="cut_off")
        if reply.ending != "complete":  # a call that was cut short may still look whole
            return replace(reply, calls=(), extra={})
        if not all(call.id.strip() for call in reply.calls):
            reply = replace(reply, calls=with_own_ids(reply.calls, messages))
        if options.schema:
            reply = replace(reply, text=without_added_nulls(reply.text, options.schema))
        if options.on_text is not None:
            listener.catch_up(reply)
        return reply
