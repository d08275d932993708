"""An email's own words and its attachments, without the earlier messages that it quotes."""

import re
from collections.abc import Callable
from dataclasses import replace
from email import message_from_bytes, policy
from html.parser import HTMLParser

from .lines import Line, text_lines, tidy
from .quote import QuoteError

HISTORY = re.compile(
    r"(?im)^(?:-+ ?(?:original message|messaggio originale)|(?:from|da):.*\s+(?:sent|inviato):)"
)
DECORATION = re.compile(r"image/|text/(?:calendar|(?:x-)?vcard)|application/.*-signature")


def email_parts(
    data: bytes, read_attachment: Callable[[str, bytes], list[list[Line]]]
) -> list[list[Line]]:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    text = ""
    if body := message.get_body(("plain", "html")):
        if not body.get_content_charset():
            body.set_param("charset", "utf-8")
        text = body.get_content()
        if body.get_content_subtype() == "html":
            text = VisibleText(text).text()
    if not re.match(r"(?i)(?:fwd?|i):", message.get("Subject", "")):
        text = re.sub(r"(?m)^>.*", "", HISTORY.split(text)[0])
    parts = [text_lines(text, "body, ")]
    for part in message.walk():
        name = tidy(part.get_filename(""))
        if not name or DECORATION.match(part.get_content_type()):
            continue
        try:
            content = part.get_payload(decode=True)
            if not isinstance(content, bytes) or name.lower().endswith(".eml"):
                raise QuoteError("an email inside an email; save it as a file of its own")
            for lines in read_attachment(name, content):
                parts.append([replace(line, source=f"{name}, {line.source}") for line in lines])
        except QuoteError as error:
            raise QuoteError(f"attachment {name}: {error}") from error
    return parts


class VisibleText(HTMLParser):
    """HTML as plain text: a line for a block, a bar after a cell, and ">" before quoted text."""

    BLOCKS = re.compile(r"p|div|br|tr|li|dt|table|blockquote|h\d")
    HIDDEN = ("style", "script", "title", "s", "del", "strike")

    def __init__(self, html: str) -> None:
        super().__init__()
        self.lines = [""]
        self.depth = dict.fromkeys([*self.HIDDEN, "blockquote"], 0)
        self.feed(html)
        self.close()

    def text(self) -> str:
        return "\n".join(line for line in self.lines if line.strip("> |"))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.pass_tag(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self.pass_tag(tag, -1)
        if tag in ("td", "th"):
            self.lines[-1] += "|"

    def pass_tag(self, tag: str, step: int) -> None:
        if tag in self.depth:
            self.depth[tag] = max(0, self.depth[tag] + step)
        if self.BLOCKS.fullmatch(tag):
            self.lines.append(">" if self.depth["blockquote"] else "")

    def handle_data(self, data: str) -> None:
        if not any(self.depth[tag] for tag in self.HIDDEN):
            self.lines[-1] += re.sub(r"\s+", " ", data)
