"""Pieces of a streamed reply, made fit to show. Each step holds back only what is in doubt."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from agentlib.messages import Reply
from agentlib.models.base import Options
from agentlib.models.decoding import whole_characters

Kind = Literal["text", "thinking"]

OPENING_TAG = re.compile(r"\s*[<\[](think|thinking|thought)[>\]]", re.IGNORECASE)
# The prompt's template opened it. A tag in the middle of a sentence is only being talked about.
UNOPENED_TAG = re.compile(r"""[^<]*(?:(?<![ `'"])</think>|</think>\n)""", re.IGNORECASE)
UNFINISHED_TAG = re.compile(r"([<\[]/?[a-z]{0,8})?\Z", re.IGNORECASE)


class Piece(NamedTuple):
    kind: Kind
    text: str


class Listener:
    """Gives each piece to the callback for its kind."""

    def __init__(self, options: Options) -> None:
        self.callbacks: dict[Kind, Callable[[str], object] | None]
        self.callbacks = {"text": options.on_text, "thinking": options.on_thinking}
        self.heard: set[Kind] = set()

    def wants(self, piece: Piece) -> bool:
        return bool(piece.text) and self.callbacks[piece.kind] is not None

    def hear(self, piece: Piece) -> None:
        if piece.text and (callback := self.callbacks[piece.kind]) is not None:
            self.heard.add(piece.kind)
            callback(piece.text)

    def catch_up(self, reply: Reply) -> None:
        """Pass on what did not come in pieces, as from a recording."""
        thinking, text = split_thinking(reply.thinking, reply.text)
        for piece in (Piece("thinking", thinking), Piece("text", text)):
            if piece.kind not in self.heard:
                self.hear(piece)


def split_thinking(thinking: str, text: str) -> tuple[str, str]:
    """All of a whole reply's thinking, and then the text that is left."""
    text = f"<think>{text}" if UNOPENED_TAG.match(text) else text
    pieces = list(split_tags([Piece("thinking", thinking), Piece("text", text)]))
    return (
        "".join(each.text for each in pieces if each.kind == "thinking"),
        "".join(each.text for each in pieces if each.kind == "text"),
    )


def split_tags(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Text inside a leading <think>...</think> is thinking, wherever the tags were cut."""
    place: Literal["start", "inside", "just after", "answer"] = "start"
    held = closing_tag = ""
    for piece in pieces:
        if place == "answer" or piece.kind == "thinking":
            yield piece
            continue
        held += piece.text
        if place == "start":
            if opened := OPENING_TAG.match(held):
                place, held = "inside", held[opened.end() :]
                closing_tag = rf"(?i)[<\[]/{opened[1]}[>\]]"
            elif not UNFINISHED_TAG.match(held.lstrip()):
                place, held = "answer", held.lstrip("\n")  # some servers begin every reply so
        if place == "inside":
            closed = re.search(closing_tag, held)
            if tag := closed or UNFINISHED_TAG.search(held):
                yield Piece("thinking", held[: tag.start()])
                place, held = ("just after", held[tag.end() :]) if closed else ("inside", tag[0])
        if place == "just after" and (held := held.lstrip()):
            place = "answer"
        if place == "answer":
            yield Piece("text", held)
            held = ""
    if held.strip():
        yield Piece("thinking" if place == "inside" else "text", held)


def scrubbed(pieces: Iterable[Piece], secret: str) -> Iterator[Piece]:
    """Without the key and without half characters, though either may be cut across pieces."""
    held: dict[Kind, str] = {"thinking": "", "text": ""}
    for kind, new in pieces:
        text = held[kind] + new
        if secret:
            text = text.replace(secret, "[key]")
        certain = length_of_certain(text, secret)
        held[kind] = text[certain:]
        yield Piece(kind, whole_characters(text[:certain]))
    for kind, text in held.items():
        yield Piece(kind, whole_characters(text))


def length_of_certain(text: str, secret: str) -> int:
    """Where an ending begins that the next piece could turn into an emoji, or into the key."""
    if "\ud800" <= text[-1:] <= "\udbff":
        return len(text) - 1
    start = text.find(secret[0]) if secret else -1
    while start >= 0:
        if secret.startswith(text[start : start + len(secret)]):
            return start
        start = text.find(secret[0], start + 1)
    return len(text)
