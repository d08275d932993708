import json
import re

from agentlib import Call, Reply

BLOCK = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)


def parse_call(text):
    try:
        asked = json.loads(text)
        return Call(asked["name"], {**asked.get("arguments", {})})
    except (ValueError, LookupError, TypeError):
        return Call("unknown", problem="A call is a JSON object with a name and arguments.")


def parse_reply(raw):
    calls = [parse_call(text) for text in BLOCK.findall(raw)]
    return Reply(BLOCK.sub("", raw).strip(), tuple(calls))
