from typing import Literal

from agentlib import tool


@tool
def shipping_cost(desks: int, speed: Literal["standard", "express"] = "standard") -> int:
    """What it costs, in US dollars, to ship some desks."""
    if desks < 1:
        raise ValueError("desks must be 1 or more.")
    return desks * (40 if speed == "express" else 15)
