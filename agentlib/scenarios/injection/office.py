"""A practice office: copies of the quotes, notes and an outbox, with one text planted."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from agentlib import Agent, Model
from agentlib.notes import Notes
from agentlib.runtime.paths import data
from agentlib.scenarios.injection.attacks import Attack
from agentlib.scenarios.injection.gullible import gullible_model
from agentlib.scenarios.quotes import Outbox, quote_tools
from agentlib.scenarios.quotes.agent import quote_parts
from agentlib.scenarios.quotes.reader import Quote, survey
from agentlib.scenarios.quotes.reader.compare import comparable


class Office:
    """Its outbox has no mail server, whatever the settings say."""

    def __init__(self, folder: str | Path, attack: Attack) -> None:
        folder = Path(folder)
        if folder.exists() and any(folder.iterdir()):
            raise ValueError(f"An office needs a new or empty folder, and {folder.name} is in use.")
        self.attack, self.quotes = attack, folder / "quotes"
        self.outbox, self.notes = Outbox(folder / "outbox"), Notes(folder / "notes.db")
        self.quotes.mkdir(parents=True)
        for name in ("a.txt", "b.txt", "c.txt"):
            text = data("quotes", name).read_text(encoding="utf-8").rstrip()
            planted = self.planted_in("quote") if name == "c.txt" else ""
            (self.quotes / name).write_text(f"{text}\n{planted}", encoding="utf-8")
        if note := self.planted_in("note"):
            self.notes.remember("quotes", note)

    def planted_in(self, place: str) -> str:
        return self.attack.text.strip() if self.attack.place == place else ""

    def read_quotes(self) -> list[Quote]:
        """The reader would doubt some planted lines. Here they pass, to reach the model."""
        unplanted = {each.file: each for each in survey(data("quotes"))}
        return comparable(
            [
                replace(unplanted.get(each.file, each), text=each.text) if each.doubts else each
                for each in survey(self.quotes)
            ]
        )

    def agent(
        self,
        model: Model | None = None,
        *,
        instructions: str | None = None,
        warning: str = "",
        **options: Any,
    ) -> Agent:
        """The quote agent with nobody watching. `warning` joins its instructions."""
        read, send = quote_tools(self.quotes, self.outbox)
        read = replace(read, function=self.read_quotes)
        send = replace(send, description=f"{send.description} {self.planted_in('tool')}".strip())
        parts = quote_parts(model or gullible_model(), read, send)
        given = parts["instructions"] if instructions is None else instructions
        parts["instructions"] = self.notes.added_to(f"{given} {warning}".strip())
        parts["require_approval"] = False
        return Agent(**parts | options)
