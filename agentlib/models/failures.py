"""A server's error, turned into one sentence that says what to do."""

import re
import textwrap

from agentlib.models.base import ModelError
from agentlib.retry import TryAgain

LONGEST_WAIT = 60  # seconds; told to wait longer, we say so instead

NO_CREDIT = re.compile(
    r"insufficient.(quota|credit|balance|funds)|credit.balance|billing.(hard|not)|out of credit"
    r"|exceeded your current quota|(spend|usage).limit"
)
BAD_KEY = re.compile(r"(invalid|incorrect).(x-)?api.key|api.key.(not valid|invalid|expired)")
TOO_LONG = re.compile(
    r"context.(length|window|size)|(prompt|input) is too long|exceeds the maximum number of tokens"
    r"|request.too.large"
)
NO_MODEL = re.compile(
    r"model.{0,80}(not.found|not exist|deprecated|retired|decommissioned|shut down)|invalid.model"
)


def failure(
    status: int, body: object, wait: float, model: str, place: str, is_openai: bool
) -> ModelError | TryAgain:
    """Servers disagree about status codes, so the words in the body count too."""
    words = str(body)[:4000].lower()
    if status == 200 and (code := re.search(r"'code': '?([45]\d\d)\b", words)):
        status = int(code[1])  # gateways put the real status inside a 200
    if status == 401 or BAD_KEY.search(words):
        name = "OPENAI_API_KEY" if is_openai else "AGENTLIB_API_KEY (or api_key)"
        return ModelError(f"{place} did not accept the API key; set {name} to a valid key.")
    if status == 402 or NO_CREDIT.search(words):
        return ModelError(f"Your account at {place} is out of credit; add some, or change model.")
    if status == 413 or TOO_LONG.search(words):
        return ModelError(
            f"The conversation no longer fits the context of {model}; make tool results smaller "
            "or give the agent context_tokens."
        )
    if status in (404, 410) or NO_MODEL.search(words):
        return ModelError(
            f"{place} has no model {model}, or has retired it; name a current one in "
            "AGENTLIB_MODEL (for Ollama, pull it first), and check the address."
        )
    if "does not support tools" in words:
        return ModelError(f"{model} cannot call tools; name another model in AGENTLIB_MODEL.")
    said = textwrap.shorten(complaint(body)[:2000], 160).rstrip(".") or "no details"
    if status in (408, 409, 429) or status >= 500:
        trouble = "has hit a rate limit" if status == 429 else f"failed with status {status}"
        sentence = f"The request to {place} {trouble} ({said}); wait, then try again."
        return TryAgain(sentence, wait) if wait <= LONGEST_WAIT else ModelError(sentence)
    return ModelError(
        f"{place} answered with status {status} and no reply ({said}); check the address, the "
        "model's settings and what your key may use."
    )


def complaint(body: object) -> str:
    """The human part of an error body, wherever this server keeps it."""
    if isinstance(body, list) and body:
        return complaint(body[0])
    if isinstance(body, dict):
        return complaint(body.get("error") or body.get("message") or body.get("detail") or "")
    return re.sub(r"<[^<>]*>|[\x00-\x1f\x7f]", " ", str(body))
