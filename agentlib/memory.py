"""Context is what one model call sees. When the history outgrows it, something must go."""

from collections.abc import Sequence

from agentlib.messages import Message, count_tokens, sendable, system

INSTRUCTING = ("system", "developer")


def trim(messages: Sequence[Message], tokens: int) -> list[Message]:
    """Drop the oldest turns until the rest fit in `tokens`.

    The instructions, the goal and the newest turn always stay, even if they alone are too long.
    A turn is a reply and whatever answers it, so a call and its results stay or go together.
    """
    roles = [message["role"] for message in messages]
    goal = roles.index("user") if "user" in roles else 0
    starts = [n for n in range(goal, len(roles)) if roles[n] == "assistant"]
    if not starts:
        return list(messages)
    pinned = {n for n, role in enumerate(roles) if n < starts[0] or role in INSTRUCTING}

    def weight(first: int, end: int) -> int:
        return sum(count_tokens(messages[n]) for n in range(first, end) if n not in pinned)

    keep_from = starts.pop()
    room = tokens - sum(count_tokens(messages[n]) for n in pinned) - weight(keep_from, len(roles))
    while starts and (room := room - weight(starts[-1], keep_from)) >= 0:
        keep_from = starts.pop()
    return [message for n, message in enumerate(messages) if n >= keep_from or n in pinned]


def with_state(messages: Sequence[Message], state: str) -> list[Message]:
    """The messages with `state` written under the instructions. The history is not changed."""
    if not state:
        return list(messages)
    instructions, *rest = messages
    return [system(sendable(f"{instructions['content']}\n\n{state}")), *rest]
