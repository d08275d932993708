"""The one place where a reply is made fit to use, so that the loop can trust what it gets."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from agentlib.messages import Call, Ending, Json, Message, Reply, Usage, sendable
from agentlib.tools import TOOL_NAME

DEEPEST_ARGUMENTS = 64

GOOD_ENDINGS = re.compile(
    r"|none|null|stop(_sequence)?|tool_(calls?|use)|function_call|end(_turn)?|eos(_token)?|completed?"
)
BROKEN_OFF = re.compile(r"error$|fail|abort|cancel|resource|queued|progress|malformed")
REFUSED = re.compile(r"filter|refus|safety|recitation|prohibited|block|sensitive|spii|guardrail")

THINKING = re.compile(
    r"\A\s*[<\[](think|thinking|thought)[>\]].*?([<\[]/\1[>\]]|\Z)\s*|\A[^<]*</think>\s*",
    re.DOTALL | re.IGNORECASE,
)
CALL_MARKUP = re.compile(
    r"<\W?(tool.calls?|tool_use|function.calls?|DSML|python_tag)|\[TOOL_CALLS]|<function=|<invoke "
    r"|<function name=|```tool_|\bto=functions\.|\"functions\.\w+\""
)
BARE_CALL = re.compile(r'\{\s*"name":\s*"[\w.-]+",\s*"(arguments|parameters)":\s*["{]')
NAMED = re.compile(r"""["'](?:name|tool|tool_name|function|action)["']\s*:\s*["']([\w.-]+)["']""")
ARGUMENTS = re.compile(r"""["'](?:arguments|param(?:eter)?s|args|\w*_?input)["']\s*:""")
# A name and its arguments alone on a line: send(...), send{...}, <send>, "Action: send".
ON_ITS_OWN = re.compile(
    r"^[`\[ ]*(?:functions\.)?([\w-]+)(?:\((?:[^()\n]|\([^()\n]*\))*\)[`\] ]*$|(?:\[ARGS])? ?\{\")"
    r"|^ *<([\w-]+)[ />]|^Action: *([\w-]+) *$",
    re.MULTILINE,
)


def tidy(reply: Reply, messages: Sequence[Message], tools: Sequence[Json]) -> Reply:
    """Give every call a legal name, an id of its own and a dict of arguments; name the ending."""
    text = THINKING.sub("", sendable(reply.text))
    if reply.ending != "complete":  # a call that was cut short may still look whole
        return replace(reply, text=text, calls=(), extra={})
    if reply.calls:
        return replace(reply, text=text, calls=tuple(with_own_ids(reply.calls, messages)))
    if not text.strip():
        return replace(reply, text="", ending="empty", extra={})
    has_had_tools = tools or any(message["role"] == "tool" for message in messages)
    ending: Ending = (
        "call_as_text" if has_had_tools and is_call_as_text(text, tools) else "complete"
    )
    return replace(reply, text=text, ending=ending)


def read_call(name: object, arguments: object, call_id: object, extra: Json) -> Call:
    """A call from whatever a server sent. One that cannot be run says why in `problem`."""
    call_id = call_id if isinstance(call_id, str) else ""
    if not (isinstance(name, str) and TOOL_NAME.fullmatch(name)):
        problem = f"{name!r:.80} is not the name of a tool."
        return Call("invalid_name", {}, call_id, problem, extra)
    try:
        return Call(name, read_arguments(arguments), call_id, extra=extra)
    except ValueError as error:
        problem = f"The arguments must be one JSON object ({error}). You sent: {arguments!s:.200}"
        return Call(name, {}, call_id, sendable(problem), extra)


def read_arguments(arguments: object) -> Json:
    for _ in range(2):  # some servers encode the JSON twice
        if isinstance(arguments, str):
            arguments = from_json(sendable(arguments).strip() or "{}")
    if arguments in (None, [], {"": ""}, {"": {}}):
        return {}
    if not isinstance(arguments, dict):
        raise ValueError(f"this is a {type(arguments).__name__}")
    require_plain(arguments, DEEPEST_ARGUMENTS)
    return arguments


def require_plain(value: object, depth: int) -> None:
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a JSON number")
    if isinstance(value, dict | list):
        if depth == 0:
            raise ValueError(f"it is nested more than {DEEPEST_ARGUMENTS} deep")
        for item in value.values() if isinstance(value, dict) else value:
            require_plain(item, depth - 1)


def with_own_ids(calls: Sequence[Call], messages: Sequence[Message]) -> list[Call]:
    taken = {message.get("tool_call_id") for message in messages} - {None}
    named = []
    for call in calls:
        call_id, number = call.id.strip(), len(taken)
        while not call_id or call_id in taken:
            call_id = f"call_{(number := number + 1)}"
        taken.add(call_id)
        named.append(replace(call, id=call_id))
    return named


def is_call_as_text(text: str, tools: Sequence[Json]) -> bool:
    """Weak models write the call out instead of making it. That is not an answer."""
    names = {each["function"]["name"] for each in tools}
    whole = text.strip().strip("`").removeprefix("json").strip("[] \n")
    written_out = {"".join(groups) for groups in ON_ITS_OWN.findall(text)}
    as_json = names.intersection(NAMED.findall(text))
    return bool(
        CALL_MARKUP.search(text)
        or BARE_CALL.match(whole)
        or names & written_out
        or (as_json and (ARGUMENTS.search(text) or NAMED.fullmatch(whole[1:-1])))
    )


def read_ending(*reasons: object) -> Ending:
    """Servers have many words for a bad ending and few for a good one, so trust only those."""
    for reason in (str(each).lower() for each in reasons):
        if not GOOD_ENDINGS.fullmatch(reason):
            if BROKEN_OFF.search(reason):
                return "broken_off"
            return "refused" if REFUSED.search(reason) else "cut_off"
    return "complete"


def read_usage(usage: Any, sent: str, received: str) -> Usage | None:
    """None unless the server gave believable counts. No request is 0 tokens long."""

    def count(source: Any, name: str) -> int:
        value = source.get(name) if isinstance(source, dict) else None
        return int(value) if isinstance(value, int | float) and 0 <= value < 10**12 else 0

    if not (tokens_in := count(usage, sent)):
        return None
    # Some servers count thinking in the total only.
    tokens_out = max(count(usage, received), count(usage, "total_tokens") - tokens_in)
    if not tokens_out and usage.get(received) != 0:
        return None
    details = usage.get(f"{sent}_details")
    read = min(count(details, "cached_tokens"), tokens_in)
    written = min(count(details, "cache_write_tokens"), tokens_in - read)
    return Usage(tokens_in, tokens_out, read, written)


def read_text(content: Any) -> str:
    """Content is a string, or a list of parts of which only some are text for the user."""
    if isinstance(content, list):
        return "".join(map(read_text, content))
    if isinstance(content, dict) and "type" in content:
        return read_text(content.get("text")) if content["type"] in ("text", "output_text") else ""
    return content if isinstance(content, str) else "" if content is None else json.dumps(content)
