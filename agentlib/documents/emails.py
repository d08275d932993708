"""An email's own words and its attachments, without the earlier messages that it quotes."""

import re
from collections.abc import Callable
from dataclasses import replace
from email import message_from_bytes, policy
from email.utils import parseaddr

from .errors import DocumentError
from .lines import HEADER, Line, text_lines, tidy

HISTORY = re.compile(
    r"(?im)^(?:-+ ?(?:original message|messaggio originale)"
    r"|\W*(?:from|da):.*\s+\W*(?:sent|date|inviato|data):"
    r"|(?:on|il) .*\s?.*(?:wrote|ha scritto):\s*+(?!>))"
)
DECORATION = re.compile(r"image/|text/(?:calendar|(?:x-)?vcard)|application/.*-signature")
UNSEEN = "style, script, title, s, del, strike, [style*=line-through], [style*='display:none']"


def email_parts(
    data: bytes,
    is_wanted: Callable[[str], bool],
    read_attachment: Callable[[str, bytes], list[list[Line]]],
) -> list[list[Line]]:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    text, subject, sender = "", str(message.get("Subject", "")), str(message.get("From", ""))
    if body := message.get_body(("plain", "html")):
        if not body.get_content_charset():
            body.set_param("charset", "utf-8")
        text = body.get_content()
        text = visible_text(text) if body.get_content_subtype() == "html" else text
    if re.match(r"(?i)(?:fwd?|i):", subject):  # from a colleague; the supplier's mail is inside
        sender = next(iter(re.findall(r"(?im)^\W*(?:from|da):(.*)", text)), "")
    else:
        text = re.sub(r"(?m)^>.*", "", HISTORY.split(text)[0])
    name, address = parseaddr(sender)
    domain = address.rpartition("@")[2]
    sender = f"{name} ({domain})" if name and address else address
    if f"@{domain.lower()}" in str(message.get("To", "")).lower():  # it may be a colleague
        sender = ""
    header = [
        Line(f"From: {tidy(sender)}", 1, HEADER, written=f"From: {message.get('From', '')}"),
        Line(f"Subject: {tidy(subject)}", 2, HEADER, written=f"Subject: {subject}"),
    ]
    parts = [text_lines(text, "body, ")]
    for part in message.walk():
        name = tidy(part.get_filename(""))
        if not name or DECORATION.match(part.get_content_type()) or not is_wanted(name):
            continue
        try:
            content = part.get_payload(decode=True)
            if not isinstance(content, bytes) or name.lower().endswith(".eml"):
                raise DocumentError("an email inside an email; save it as a file of its own")
            for lines in read_attachment(name, content):
                parts.append([replace(line, source=f"{name}, {line.source}") for line in lines])
        except DocumentError as error:
            raise DocumentError(f"attachment {name}: {error}") from error
    return [*parts, header]


def visible_text(html: str) -> str:
    """A line for a block, a bar after a cell, and ">" before quoted text."""
    from bs4 import BeautifulSoup

    page = BeautifulSoup(re.sub(r"\s+", " ", html), "html.parser")
    for unseen in page.select(UNSEEN):
        unseen.extract()
    for tag in reversed(page.find_all(re.compile(r"^(p|div|br|t[rdh]|li|dt|blockquote|h\d)$"))):
        text = tag.get_text()
        if tag.name in ("td", "th"):
            text = text if "|" in text or "\n" in text.strip() else f"{text.strip()}|"
        else:
            text = "\n" + re.sub("(?m)^", ">" * (tag.name == "blockquote"), text) + "\n"
        tag.replace_with(text)
    return "\n".join(line.strip() for line in page.get_text().split("\n") if line.strip("> |"))
