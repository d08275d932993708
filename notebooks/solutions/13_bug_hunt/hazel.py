from dataclasses import replace

from agentlib import tool
from agentlib.scenarios.bug_hunt import broken


def hazel(warehouse):
    @tool
    def book_in(note: str, quantity: int) -> str:
        """Add the boxes on a delivery note to the stock."""
        # A note names one delivery, whoever asks and however often.
        return warehouse.book(note, quantity, key=note)

    return replace(broken.hazel(warehouse), tools=[book_in])
