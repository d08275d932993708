"""Chat Completions: the API of Ollama and most other compatible servers."""

from collections.abc import Sequence

from agentlib.messages import Call, Json, Message, Reply
from agentlib.models.base import Options
from agentlib.models.dialect import CHAT
from agentlib.models.live import LiveModel
from agentlib.models.reading import read_call, read_ending, read_text, read_thinking, read_usage
from agentlib.models.responses import OUTPUT

# Any field but these is the server's own, and it may refuse the next request without it.
MESSAGE_FIELDS = {"role", "content", "tool_calls", "function_call", "refusal", "annotations"}
CALL_FIELDS = {"id", "type", "function", "index", "name", "arguments"}


class ChatModel(LiveModel):
    path = CHAT

    def request(self, messages: Sequence[Message], tools: Sequence[Json], options: Options) -> Json:
        messages = [others(m, {OUTPUT}) if OUTPUT in m else m for m in messages]
        body: Json = {"model": self.name, "messages": messages}
        if tools:
            body["tools"] = tools
        if options.schema:
            shape = {"name": "reply", "schema": options.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        cap = "max_completion_tokens" if "max_completion_tokens" in self.settings else "max_tokens"
        most = min(options.max_tokens, self.settings.get(cap, options.max_tokens))
        return body | self.settings | {cap: most}

    def read(self, response: Json) -> Reply:
        choices = response["choices"]  # some gateways put the text in one, the calls in the next
        choice = next(
            (c for c in choices if (c.get("message") or {}).get("tool_calls")), choices[0]
        )
        finish = choice.get("finish_reason")
        ending = "broken_off" if choice.get("error") else read_ending(finish)
        if choice.get("native_finish_reason") in ("MAX_TOKENS", "max_tokens", "length"):
            ending = "cut_off"
        message = choice["message"] if ending == "complete" else choice.get("message") or {}
        content, calls = message.get("content"), message.get("tool_calls") or []
        calls = [*filter(None, calls if isinstance(calls, list) else [calls])]
        if not calls and message.get("function_call"):
            calls = [message["function_call"]]
        parts = content if isinstance(content, list) else []
        kinds = {part.get("type") for part in parts if isinstance(part, dict)}
        if message.get("refusal") or "refusal" in kinds:
            ending = "refused"
        elif ending == "complete" and not calls and (finish == "tool_calls" or "tool_use" in kinds):
            ending = "call_as_text"  # it meant to call a tool, so its text is only a preamble
        extra = others(message, MESSAGE_FIELDS)
        return Reply(
            read_text(content).lstrip("\n") or read_text(message.get("refusal")),
            tuple(map(one_call, calls)),
            read_usage(response.get("usage"), "prompt_tokens", "completion_tokens"),
            ending,
            extra | {"content": content} if "thinking" in kinds else extra,
            thinking=read_thinking(message),
        )


def one_call(sent: object) -> Call:
    call: Json = sent if isinstance(sent, dict) else {"name": sent}
    function = call["function"] if isinstance(call.get("function"), dict) else call
    extra = others(call, CALL_FIELDS)
    if function is not call and (inner := others(function, CALL_FIELDS)):
        extra["function"] = inner
    return read_call(function.get("name"), function.get("arguments"), call.get("id"), extra)


def others(fields: Json, known: set[str]) -> Json:
    return {
        name: value for name, value in fields.items() if name not in known and value is not None
    }
