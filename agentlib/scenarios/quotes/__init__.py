"""Find the cheapest of some supplier quotes, and email a summary to the office manager."""

from agentlib.scenarios.quotes.agent import GOAL, INSTRUCTIONS, quote_agent, quote_tools
from agentlib.scenarios.quotes.mail import Outbox
from agentlib.scenarios.quotes.simulation import quote_model, simulated_model

__all__ = [
    "GOAL",
    "INSTRUCTIONS",
    "Outbox",
    "quote_agent",
    "quote_model",
    "quote_tools",
    "simulated_model",
]
