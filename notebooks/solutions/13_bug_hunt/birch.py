from dataclasses import replace

from agentlib import tool
from agentlib.scenarios.bug_hunt import broken


def birch(book):
    @tool
    def arrival(number: int) -> str:
        """The day on which one order arrives."""
        for order in book.orders:
            if order["number"] == number:
                return order["arrives"]
        return "There is no such order."

    return replace(broken.birch(book), state=None, tools=[arrival])
