"""Responses: OpenAI's own API. It speaks in items, so messages are translated both ways."""

from collections.abc import Iterator, Sequence

from agentlib.messages import Ending, Json, Message, Reply
from agentlib.models.base import ModelError, Options
from agentlib.models.live import LiveModel
from agentlib.models.tidy import read_call, read_text, read_usage

OUTPUT = "responses_output"  # where a message keeps the items that it came as


class ResponsesModel(LiveModel):
    path = "/responses"

    def request(self, messages: Sequence[Message], tools: Sequence[Json], options: Options) -> Json:
        items = [item for message in messages for item in as_items(message)]
        body: Json = {"model": self.name, "input": items, "store": False}
        if tools:  # left unsaid, `strict` is on, and it forbids optional parameters
            body["tools"] = [{"type": "function", "strict": False} | t["function"] for t in tools]
        if options.schema:
            shape = {"name": "reply", "schema": options.schema, "strict": False}
            body["text"] = {"format": {"type": "json_schema", **shape}}
        if self.is_openai and "temperature" in self.settings:
            body["reasoning"] = {"effort": "none"}  # a temperature needs reasoning off
        most = min(options.max_tokens, self.settings.get("max_output_tokens", options.max_tokens))
        return body | self.settings | {"max_output_tokens": most}

    def read(self, response: Json) -> Reply:
        if response.get("status") in ("failed", "cancelled", "queued", "in_progress"):
            raise ModelError("The server broke off in the middle of the reply; try again.")
        output = [{k: v for k, v in item.items() if v is not None} for item in response["output"]]
        calls = tuple(
            read_call(item.get("name"), item.get("arguments"), item.get("call_id"), {})
            for item in output
            if item.get("type") == "function_call"
        )
        said = [item for item in output if item.get("type") == "message"]
        answers = said if calls else [item for item in said if item.get("phase") != "commentary"]
        return Reply(
            "\n".join(read_text(item.get("content")) for item in answers),
            calls,
            read_usage(response.get("usage"), "input_tokens", "output_tokens"),
            ending(response, said),
            {OUTPUT: [{k: v for k, v in item.items() if k != "arguments"} for item in output]},
        )


def ending(response: Json, said: list[Json]) -> Ending:
    why = (response.get("incomplete_details") or {}).get("reason")
    parts = [part for item in said for part in item.get("content") or () if isinstance(part, dict)]
    if why == "content_filter" or any(part.get("type") == "refusal" for part in parts):
        return "refused"
    statuses = [each.get("status") for each in (response, *response["output"])]
    return "cut_off" if why or "incomplete" in statuses else "complete"


def as_items(message: Message) -> Iterator[Json]:
    """Every item goes back as it came, in order, but for the tidied id, name and arguments."""
    if message["role"] == "tool":
        call_id, output = message["tool_call_id"], message["content"]
        yield {"type": "function_call_output", "call_id": call_id, "output": output}
        return
    calls = (
        {"type": "function_call", "call_id": call["id"], **call["function"]}
        for call in message.get("tool_calls") or ()
    )
    if OUTPUT in message:
        for item in message[OUTPUT]:
            yield item | next(calls) if item.get("type") == "function_call" else item
        return
    if message.get("content") is not None:
        yield {"role": message["role"], "content": message["content"]}
    yield from calls
