"""Context is what one model call sees. When the history outgrows it, something must go."""

from collections.abc import Sequence

from agentlib.messages import Message, count_tokens


def trim(messages: Sequence[Message], tokens: int) -> list[Message]:
    """Drop the oldest turns until the rest fit in `tokens`.

    The instructions, the goal and the newest turn always stay, even if they alone are too long.
    A call and its results are one turn, so they stay or go together.
    """
    opening = next((n + 1 for n, m in enumerate(messages) if m["role"] == "user"), len(messages))
    room = tokens - sum(map(count_tokens, messages[:opening]))
    keep_from = len(messages)
    for position in reversed(range(opening, len(messages))):
        room -= count_tokens(messages[position])
        if room < 0 and keep_from < len(messages):
            break
        if messages[position]["role"] == "assistant" or position == opening:
            keep_from = position
    return [*messages[:opening], *messages[keep_from:]]
