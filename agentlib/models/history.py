"""The rules that a server holds a list of messages to."""

from collections.abc import Sequence

from agentlib.messages import Message

ROLES = ("system", "user", "assistant", "tool")


def history_fault(messages: Sequence[Message]) -> str | None:
    """Why a strict server would refuse these messages, or None if it would take them."""
    if not isinstance(messages, list | tuple) or not messages:
        return "they must be a list that holds at least one message"
    unanswered: list[str] = []
    for number, message in enumerate(messages):
        if not isinstance(message, dict) or message.get("role") not in ROLES:
            return f"messages[{number}] is not a dict with a role of {', '.join(ROLES)}"
        calls = message.get("tool_calls") or ()
        if not isinstance(message.get("content"), str) and not calls:
            return f"the content of messages[{number}] is not a string"
        if message["role"] == "tool":
            if message.get("tool_call_id") not in unanswered:
                return f"messages[{number}] is a tool result that answers no waiting call"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            break
        unanswered += [call["id"] for call in calls]
    return f"the call {unanswered[0]} has no result after it" if unanswered else None
