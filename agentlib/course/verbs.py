"""Notebooks from release 0.1.0 import these, and they hold learners' answers."""

from collections.abc import Mapping

from agentlib import Call, Model, Reply, Tool
from agentlib.messages import Message, tool_result
from agentlib.tools import as_text


def decide(model: Model, tools: Mapping[str, Tool], messages: list[Message]) -> Reply:
    reply = model.reply(messages, [each.definition for each in tools.values()])
    messages.append(reply.message)
    return reply


def act(tools: Mapping[str, Tool], call: Call) -> str:
    if call.name not in tools:
        return f"Error: there is no tool {call.name}."
    try:
        return as_text(tools[call.name](**tools[call.name].validate(call.arguments)))
    except Exception as error:
        return f"Error: {error}"


def observe(messages: list[Message], call: Call, result: str) -> None:
    messages.append(tool_result(call, result))
