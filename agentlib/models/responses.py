"""Responses: OpenAI's own API. It speaks in items, so messages are translated both ways."""

from collections.abc import Iterator, Sequence

from agentlib.messages import Json, Message, Reply
from agentlib.models.base import Options
from agentlib.models.dialect import RESPONSES
from agentlib.models.live import LiveModel
from agentlib.models.reading import read_call, read_ending, read_text, read_usage

OUTPUT = "responses_output"  # where a message keeps the items that it came as


class ResponsesModel(LiveModel):
    path = RESPONSES

    def request(self, messages: Sequence[Message], tools: Sequence[Json], options: Options) -> Json:
        items = [item for message in messages for item in as_items(message)]
        body: Json = {"model": self.name, "input": items, "store": False}
        if tools:  # left unsaid, `strict` is on, and it forbids optional parameters
            body["tools"] = [{"type": "function", "strict": False} | t["function"] for t in tools]
        if options.schema:
            shape = {"name": "reply", "schema": options.schema, "strict": False}
            body["text"] = {"format": {"type": "json_schema", **shape}}
        most = min(options.max_tokens, self.settings.get("max_output_tokens", options.max_tokens))
        return body | self.settings | {"max_output_tokens": most}

    def read(self, response: Json) -> Reply:
        why = (response.get("incomplete_details") or {}).get("reason")
        ending = read_ending(why, response.get("status"))
        output = response["output"] if ending == "complete" else response.get("output") or []
        output = [{k: v for k, v in item.items() if v is not None} for item in output if item]
        calls = tuple(
            read_call(item.get("name"), item.get("arguments"), item.get("call_id"), {})
            for item in output
            if item.get("type") == "function_call"
        )
        said = [item for item in output if item.get("type") == "message"]
        answers = said if calls else [item for item in said if item.get("phase") != "commentary"]
        parts = [
            part for item in said for part in item.get("content", ()) if isinstance(part, dict)
        ]
        if any(part.get("type") == "refusal" for part in parts):
            ending = "refused"
        elif ending == "complete":
            ending = read_ending(*(item.get("status") for item in output))
        if ending == "complete" and any(item.get("type") == "custom_tool_call" for item in output):
            ending = "call_as_text"  # no such tool was offered, so nothing could answer it
        return Reply(
            "\n".join(read_text(item.get("content")) for item in answers).lstrip("\n"),
            calls,
            read_usage(response.get("usage"), "input_tokens", "output_tokens"),
            ending,
            {OUTPUT: [kept(item) for item in output if item not in said or item.get("content")]},
            thinking="\n\n".join(filter(None, thoughts(output))),
        )


def thoughts(output: Sequence[Json]) -> Iterator[str]:
    """OpenAI gives a summary of its reasoning, and open models give the reasoning itself."""
    for item in output:
        if item.get("type") == "reasoning":
            for parts in (item.get("content"), item.get("summary")):
                for part in parts if isinstance(parts, list) else [parts]:
                    yield read_text(part.get("text") if isinstance(part, dict) else part)


def kept(item: Json) -> Json:
    """A call's arguments are kept once, tidied, in the Call."""
    return item | {"arguments": ""} if item.get("type") == "function_call" else item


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
