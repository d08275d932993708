"""Fresh attempts at a query, until two of them find the same rows.

A small model that is shown its own bad query copies it. So each attempt sees the question and what
the earlier ones taught, and never the earlier ones themselves. Every attempt is a step of the run.
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agentlib import Call, Model, Reply
from agentlib.memory import speaker
from agentlib.messages import Json, Message, exchanges, tool_result, user
from agentlib.models.base import DEFAULTS, Options
from agentlib.models.normalize import with_own_ids

# One for each attempt after the first. At temperature 0, the same words would get the same query.
APPROACHES = (
    "Use as few tables as you can.",
    "Work in steps: put the first step in a WITH clause, and select from that.",
    "Start the query with FROM and JOIN in mind: find the table that holds each column, and the "
    "columns that link those tables.",
    "Use subqueries in place of JOINs.",
    "Write the simplest query that could answer it.",
)
NO_AGREEMENT = "(The attempts at a query did not agree, so check it before you rely on this.)"
SQL_IN_TEXT = re.compile(r"\b(?:WITH|SELECT)\b[^;`]*\bFROM\b[^;`]*")


@dataclass(frozen=True)
class Attempt:
    call: Call
    rows: list[list[object]] | None  # None if it did not run
    lesson: str  # the error, or the doubt about its rows

    @classmethod
    def of(cls, call: Call, result: str) -> "Attempt":
        try:
            found = json.loads(result)
            return cls(call, found["rows"], found.get("doubt", ""))
        except ValueError:
            return cls(call, None, re.sub(r"\A(\w*Error: )+", "", result))

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    def agrees_with(self, other: "Attempt") -> bool:
        """The same rows, though one of the two may have more columns, or another order."""
        narrow, wide = sorted((self, other), key=lambda each: each.width)
        if not (narrow.rows and wide.rows):
            return narrow.rows == wide.rows
        few, many = ([Counter(row) for row in each.rows or ()] for each in (narrow, wide))
        return all(any(row <= longer for longer in many) for row in few) and all(
            any(row <= longer for row in few) for longer in many
        )


def winner(attempts: Sequence[Attempt], votes: int) -> Attempt | None:
    """None while another attempt should be made. A doubt is overruled when it comes twice."""
    sound: list[Attempt] = []
    lessons = {""}
    for attempt in attempts:
        if attempt.rows is not None and attempt.lesson in lessons:
            sound.append(attempt)
            if len(same := [each for each in sound if each.agrees_with(attempt)]) >= votes:
                return max(reversed(same), key=lambda each: each.width)
        lessons.add(attempt.lesson)
    if len(attempts) <= len(APPROACHES):
        return None
    ran = [each for each in attempts if each.rows is not None]
    return sound[0] if sound else (ran or attempts)[-1]


class Voting(Model):
    """With `votes=1`, the first attempt that runs and raises no doubt is taken."""

    def __init__(self, model: Model, votes: int = 2) -> None:
        self.model, self.label, self.price, self.votes = model, model.label, model.price, votes

    def reply(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), options: Options = DEFAULTS
    ) -> Reply:
        start = max(place for place, each in enumerate(messages) if speaker(each) == "user")
        question, kept, attempts = messages[start]["content"], list[Message](), list[Attempt]()
        is_agreed = True
        for call, result in exchanges(messages[start:]):
            if call.name == "query":
                is_the_winner_again = winner(attempts, self.votes) is not None
                attempts.append(Attempt.of(call, result))
                if not is_the_winner_again and winner(attempts, self.votes) is not attempts[-1]:
                    continue
                voters = attempts[:-1] if is_the_winner_again else attempts
                same = [e for e in voters if e.rows is not None and e.agrees_with(attempts[-1])]
                is_agreed = len(same) >= self.votes
                attempts = []
            kept += [Reply(calls=(call,)).message, tool_result(call, result)]
        kept += [each for each in messages[start + 1 :] if speaker(each) == "system"]

        if best := winner(attempts, self.votes):
            why = "The vote chose an earlier query. It runs again, so that it is the last."
            reply = Reply(calls=(replace(best.call, id=""),), thinking=why).made_from([])
        elif attempts:
            asked = [*messages[:start], user(again(question, attempts)), *kept]
            reply = as_attempt(self.model.reply(asked, tools, replace(options, on_text=None)))
        else:
            reply = self.model.reply([*messages[: start + 1], *kept], tools, options)
            if not kept and (reply.ending == "cut_off" or SQL_IN_TEXT.search(reply.text)):
                reply = as_attempt(reply)
            elif reply.text and not (reply.calls or is_agreed):
                reply = replace(reply, text=f"{reply.text}\n\n{NO_AGREEMENT}")
        return replace(reply, calls=with_own_ids(reply.calls, messages))


def again(question: str, attempts: Sequence[Attempt]) -> str:
    # A syntax error means nothing without the query that it was in.
    lessons = dict.fromkeys(each.lesson for each in attempts if "syntax error" not in each.lesson)
    approach = APPROACHES[len(attempts) - 1]
    return "\n".join([*filter(None, lessons), f"Question: {question}", approach])


def as_attempt(reply: Reply) -> Reply:
    """The model has seen no rows, so whatever it wrote is a query or nothing, never the answer."""
    if reply.calls or reply.ending not in ("complete", "cut_off", "call_as_text"):
        return reply
    written = SQL_IN_TEXT.search(reply.text)
    call = Call("query", {"sql": written[0].strip() if written else ""})
    return replace(reply, text="", calls=(call,), ending="complete")
