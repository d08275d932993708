import json

from agentlib import Call
from agentlib.course.verbs import act, decide, observe  # as you wrote them in this lesson


def carry_on(model, tools, messages):
    answered = {message.get("tool_call_id") for message in messages}
    calls = [
        Call(call["function"]["name"], json.loads(call["function"]["arguments"]), call["id"])
        for message in messages
        for call in message.get("tool_calls", [])
        if call["id"] not in answered
    ]
    for _ in range(10):
        for call in calls:
            observe(messages, call, act(tools, call))
        reply = decide(model, tools, messages)
        if not reply.calls:
            return reply.text
        calls = reply.calls
    return None
