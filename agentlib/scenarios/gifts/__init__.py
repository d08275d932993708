"""GiftGenius: find a gift that suits a person, a budget and a region."""

from agentlib.scenarios.gifts.agent import BUY_GOAL, FULL_GOAL, GOAL, INSTRUCTIONS, gift_agent
from agentlib.scenarios.gifts.output import GiftList, Pick, check_gifts
from agentlib.scenarios.gifts.simulation import gift_model, simulated_model
from agentlib.scenarios.gifts.tools import gift_tools

__all__ = [
    "BUY_GOAL",
    "FULL_GOAL",
    "GOAL",
    "INSTRUCTIONS",
    "GiftList",
    "Pick",
    "check_gifts",
    "gift_agent",
    "gift_model",
    "gift_tools",
    "simulated_model",
]
