"""Real email: an .eml file in an outbox, and SMTP only for someone who has set that up.

A message is written as NUMBER.unconfirmed, and renaming it to NUMBER.eml is the last thing that
happens. So wherever the program fails or is stopped, no unsent message looks sent.
"""

import itertools
import os
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from agentlib import NoEffect
from agentlib.scenarios.quotes.smtp import Smtp

PRACTICE_SENDER = "agent@example.com"


class Outbox:
    """A folder of numbered .eml files. Without `smtp`, nothing leaves this computer."""

    def __init__(self, folder: str | Path, smtp: Smtp | None = None) -> None:
        self.folder, self.smtp = Path(folder).absolute(), smtp

    def __repr__(self) -> str:
        return f"<Outbox holding {len(self.messages())}>"

    def messages(self) -> list[EmailMessage]:
        files = sorted(self.folder.glob("*.eml"))
        return [message_from_bytes(file.read_bytes(), policy=policy.default) for file in files]

    def send(self, to: str, subject: str, body: str) -> str:
        message = compose(self.smtp.sender if self.smtp else PRACTICE_SENDER, to, subject, body)
        try:
            draft = self._write_draft(message.as_bytes())
            if self.smtp is None:
                mark_sent(draft)
                return f"Message sent to {to} (practice outbox: it stays on this computer)."
        except OSError as error:
            raise NoEffect(
                f"Nothing was sent: the outbox could not be written ({error.strerror or error}). "
                "Free some space, or use another folder."
            ) from error
        self.smtp.deliver(message)
        try:
            mark_sent(draft)
        except OSError:  # it has gone, and an error would invite a second copy
            return f"Message sent to {to}. The outbox could not mark {draft.name} as sent."
        return f"Message sent to {to}."

    def _write_draft(self, content: bytes) -> Path:
        draft = self._claim_a_number()
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            draft.unlink()
            raise
        return draft

    def _claim_a_number(self) -> Path:
        """An empty draft, under a number that no other process has or can take."""
        self.folder.mkdir(parents=True, exist_ok=True)
        used = [int(file.stem) for file in self.folder.iterdir() if file.stem.isdecimal()]
        for number in itertools.count(max(used, default=0) + 1):
            draft = self.folder / f"{number:05}.unconfirmed"
            with suppress(FileExistsError):
                draft.touch(exist_ok=False)
                if not draft.with_suffix(".eml").exists():
                    break
                draft.unlink()  # another process has sent under this number since we looked
        return draft


def mark_sent(draft: Path) -> None:
    draft.replace(draft.with_suffix(".eml"))


def one_line(text: str) -> str:
    # Mail programs decode =?...?=, so it could hide a line break or a second address.
    if text.splitlines() not in ([], [text]) or "=?" in text or len(text) > 500:
        raise ValueError("must be one short line of plain text")
    return text


def one_address(text: str) -> str:
    message = EmailMessage(policy.SMTP)
    one_line(text)
    with suppress(Exception):  # the address parser has many ways to fail
        message["To"] = text
    header = message["To"]
    if not header or header.defects or len(header.addresses) != 1:
        raise ValueError(f"must be one email address, such as name@example.com, not {text!r}")
    return text


# As a tool's parameters, these are checked before a person is asked, and again after an edit.
Line = Annotated[str, AfterValidator(one_line)]
Address = Annotated[str, AfterValidator(one_address)]


def compose(sender: str, to: str, subject: str, body: str) -> EmailMessage:
    for name, value, require in [("to", to, one_address), ("subject", subject, one_line)]:
        try:
            require(value)
        except ValueError as error:
            raise ValueError(f"`{name}` {error}.") from NoEffect()
    message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    message["From"], message["Subject"], message["To"] = sender, subject, to
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=sender.rpartition("@")[2].rstrip(">"))
    message.set_content(body)
    return message
