"""A small agent runtime, written to be read. Start with loop.py."""

from agentlib.agent import Agent
from agentlib.approval import answer, approve, ask_user, deny, edit
from agentlib.limits import Limits
from agentlib.messages import Call, Reply
from agentlib.models.base import Model, ModelError, Options
from agentlib.models.chat import ChatModel
from agentlib.models.choose import choose_model
from agentlib.models.responses import ResponsesModel
from agentlib.models.scripted import ScriptedModel
from agentlib.models.simulated import SimulatedModel
from agentlib.run import Run
from agentlib.runtime.errors import NoEffect, OutcomeUnknown
from agentlib.runtime.prices import Price, Usage
from agentlib.tools import IdempotencyKey, Tool, as_text, tool

__all__ = [
    "Agent",
    "Call",
    "ChatModel",
    "IdempotencyKey",
    "Limits",
    "Model",
    "ModelError",
    "NoEffect",
    "Options",
    "OutcomeUnknown",
    "Price",
    "Reply",
    "ResponsesModel",
    "Run",
    "ScriptedModel",
    "SimulatedModel",
    "Tool",
    "Usage",
    "answer",
    "approve",
    "as_text",
    "ask_user",
    "choose_model",
    "deny",
    "edit",
    "tool",
]
