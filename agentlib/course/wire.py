"""The real openai SDK with no network: its HTTP requests are answered here, by any Model."""

import json
from dataclasses import dataclass, field

import httpx2
from openai import AsyncOpenAI, OpenAI

from agentlib import Model, ModelError
from agentlib.messages import Json

FINISH = {"cut_off": "length", "refused": "content_filter"}
ADDRESS = "http://practice.invalid/v1"


@dataclass
class PracticeServer:
    """Speaks Chat Completions, and keeps the JSON of every request and response."""

    model: Model
    requests: list[Json] = field(default_factory=list, repr=False)
    responses: list[Json] = field(default_factory=list, repr=False)

    def client(self) -> OpenAI:
        http = httpx2.Client(transport=httpx2.MockTransport(self.handle))
        return OpenAI(base_url=ADDRESS, api_key="none", http_client=http, max_retries=0)

    def async_client(self) -> AsyncOpenAI:
        http = httpx2.AsyncClient(transport=httpx2.MockTransport(self.handle))
        return AsyncOpenAI(base_url=ADDRESS, api_key="none", http_client=http, max_retries=0)

    def handle(self, request: httpx2.Request) -> httpx2.Response:
        self.requests.append(body := json.loads(request.content))
        try:
            reply = self.model.reply(body["messages"], body.get("tools", ()))
        except ModelError as error:
            return httpx2.Response(400, json={"error": {"message": str(error)}})
        finish = "tool_calls" if reply.calls else FINISH.get(reply.ending, "stop")
        response: Json = {
            "id": f"chatcmpl-{len(self.requests)}",
            "object": "chat.completion",
            "model": self.model.label,
            "choices": [{"index": 0, "message": reply.message, "finish_reason": finish}],
        }
        if usage := reply.usage:
            response["usage"] = {
                "prompt_tokens": usage.input,
                "completion_tokens": usage.output,
                "total_tokens": usage.input + usage.output,
            }
        self.responses.append(response)
        return httpx2.Response(200, json=response)
