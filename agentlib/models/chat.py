"""Chat Completions: the API of Ollama and most other compatible servers."""

from collections.abc import Sequence

from agentlib.messages import Call, Ending, Json, Message, Reply
from agentlib.models.base import ModelError, Options
from agentlib.models.live import LiveModel
from agentlib.models.responses import OUTPUT
from agentlib.models.tidy import read_call, read_text, read_usage

ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(["length", "max_tokens", "model_length"], "cut_off"),
    **dict.fromkeys(["model_context_window_exceeded", "max_output_tokens"], "cut_off"),
    **dict.fromkeys(["content_filter", "refusal", "safety", "recitation"], "refused"),
}
BROKEN_OFF = {"error", "abort", "cancelled", "insufficient_system_resource", "network_error"}
# Any field but these is the server's own, and it may refuse the next request without it.
MESSAGE_FIELDS = {"role", "content", "tool_calls", "function_call", "refusal", "annotations"}
CALL_FIELDS = {"id", "type", "function", "index"}


class ChatModel(LiveModel):
    path = "/chat/completions"

    def request(self, messages: Sequence[Message], tools: Sequence[Json], options: Options) -> Json:
        messages = [others(m, {OUTPUT}) if OUTPUT in m else m for m in messages]
        body: Json = {"model": self.name, "messages": messages}
        if tools:
            body["tools"] = tools
        if options.schema:
            shape = {"name": "reply", "schema": options.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        if self.is_openai and (tools or "temperature" in self.settings):
            body["reasoning_effort"] = "none"  # OpenAI takes neither here while it reasons
        cap = "max_completion_tokens" if self.is_openai else "max_tokens"
        if "max_completion_tokens" in self.settings:
            cap = "max_completion_tokens"
        most = min(options.max_tokens, self.settings.get(cap, options.max_tokens))
        return body | self.settings | {cap: most}

    def read(self, response: Json) -> Reply:
        choice = response["choices"][0]
        message, finish = choice["message"], str(choice.get("finish_reason")).lower()
        if finish in BROKEN_OFF or choice.get("error"):
            raise ModelError("The server broke off in the middle of the reply; try again.")
        calls = message.get("tool_calls") or []
        if not calls and message.get("function_call"):
            calls = [{"function": message["function_call"]}]
        parts = content if isinstance(content := message.get("content"), list) else []
        refusal = message.get("refusal") or any("refusal" in part for part in map(kind, parts))
        return Reply(
            read_text(content) or read_text(message.get("refusal")),
            tuple(map(one_call, calls if isinstance(calls, list) else [calls])),
            read_usage(response.get("usage"), "prompt_tokens", "completion_tokens"),
            "refused" if refusal else ENDINGS.get(finish, "complete"),
            others(message, MESSAGE_FIELDS),
        )


def one_call(call: Json) -> Call:
    function = call.get("function") or {}
    extra = others(call, CALL_FIELDS)
    return read_call(function.get("name"), function.get("arguments"), call.get("id"), extra)


def kind(part: object) -> str:
    return str(part.get("type")) if isinstance(part, dict) else "text"


def others(fields: Json, known: set[str]) -> Json:
    return {
        name: value for name, value in fields.items() if name not in known and value is not None
    }
