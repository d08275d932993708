"""Context is what one model call sees. When the history outgrows it, something must go."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from agentlib.messages import Message, count_tokens, sendable, user

INSTRUCTING = ("system", "developer")
STATE = "How things stand, as worked out by the program:\n"
AGAIN = "Answer again."  # how the loop ends what it says of an answer that it rejects


@dataclass
class Turn:
    """Messages that stay or go together, such as a call and its result."""

    pinned: list[Message]  # these stay even when the turn goes
    length: int = 0
    tokens: int = 0  # those that dropping it would save


class Window:
    """The newest turns that fit in `tokens`, and whatever is pinned. The last turn always stays."""

    def __init__(self, tokens: int) -> None:
        self.room = tokens
        self.turns: deque[Turn] = deque()
        self.kept: list[Message] = []  # pinned messages of the turns that have gone
        self.recent: list[Message] = []

    @property
    def messages(self) -> list[Message]:
        return self.kept + self.recent

    def add(self, message: Message, *, starts_turn: bool, pinned: bool) -> None:
        if starts_turn or not self.turns:
            self.turns.append(Turn([]))
        turn, tokens = self.turns[-1], count_tokens(message)
        self.recent.append(message)
        self.room -= tokens
        turn.length += 1
        if pinned:
            turn.pinned.append(message)
        else:
            turn.tokens += tokens
        while self.room < 0 and len(self.turns) > 1:
            oldest = self.turns.popleft()
            del self.recent[: oldest.length]
            self.kept += oldest.pinned
            self.room += oldest.tokens

    def add_chat(self, turns: Sequence[list[Message]]) -> None:
        """A chat's earlier turns. If room is short, a large one keeps only its two ends."""
        room, chosen, all_fit = self.room, [], count_tokens(turns) <= self.room * 0.9
        for turn in reversed(turns):
            is_large = not all_fit and count_tokens(turn) > room / 2
            if is_large and turn[-1]["role"] == "assistant":
                turn = [turn[0], turn[-1]]
            room -= count_tokens(turn)
            chosen.append(turn)
        for turn in reversed(chosen):
            for message in turn:
                self.add(message, starts_turn=message is turn[0], pinned=False)


def trim(messages: Sequence[Message], tokens: int) -> list[Message]:
    """Drop the oldest turns until the rest fit in `tokens`.

    The instructions, the goal and the newest turn always stay, even if they alone are too long.
    A turn is a reply and whatever answers it, so a call and its results stay or go together.
    """
    roles = [message["role"] for message in messages]
    goal = roles.index("user") if "user" in roles else 0
    kept, replied = Window(tokens), False
    for place, (role, message) in enumerate(zip(roles, messages, strict=True)):
        starts_turn = role == "assistant" and place >= goal
        replied = replied or starts_turn
        kept.add(message, starts_turn=starts_turn, pinned=role in INSTRUCTING or not replied)
    return kept.messages


def with_state(messages: Sequence[Message], state: str) -> list[Message]:
    """The messages with `state` after them. The history is not changed.

    It goes last because it changes: a server reuses its work on a prompt up to the first change.
    """
    return [*messages, user(sendable(f"{STATE}{state}"))] if state else list(messages)


def speaker(message: Message) -> str:
    """Its role. State has the user's, which every server accepts anywhere, but is no user's."""
    is_state = message["role"] == "user" and str(message["content"]).startswith(STATE)
    return "system" if is_state else str(message["role"])
