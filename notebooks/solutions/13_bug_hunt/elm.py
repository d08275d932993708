from dataclasses import replace

from agentlib import tool
from agentlib.scenarios.bug_hunt import broken


def elm(stockroom):
    @tool
    def count_of(item: str) -> list:
        """How many of one item are in stock."""
        return stockroom.execute("SELECT count FROM stock WHERE item = ?", [item])

    return replace(broken.elm(stockroom), tools=[count_of])
