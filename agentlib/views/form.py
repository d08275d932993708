"""Where a person approves, edits or denies a call, or answers a question."""

import json
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from agentlib import Call, answer, approve, ask_user, deny, edit
from agentlib.approval import Verdict
from agentlib.views.html import as_words
from agentlib.views.widget import Panel, row, show


class VerdictForm:
    """Built for one call, so its buttons can never decide about another."""

    def __init__(self, panel: Panel, call: Call, submit: Callable[[Verdict], None]) -> None:
        self.call = call
        self.reply = text_box("Your answer", "")
        self.fields = {name: text_box(name, as_words(v)) for name, v in call.arguments.items()}
        self.editor = widgets.VBox(list(self.fields.values()))
        self.approve = panel.button("Approve", lambda: submit(self.approval()), main=True)
        self.edit = panel.button("Edit", lambda: show(self.editor, True))
        self.deny = panel.button("Deny", lambda: submit(deny(call)))
        self.answer = panel.button("Answer", lambda: submit(self.answered()), main=True)
        show(self.editor, False)
        if call.name == ask_user.name:
            self.buttons, self.parts = [], [self.reply, row(self.answer, self.deny)]
        else:
            self.buttons, self.parts = [self.approve, self.edit, self.deny], [self.editor]

    def approval(self) -> Verdict:
        changes = {}
        for name, field in self.fields.items():
            was = self.call.arguments[name]
            if field.value != as_words(was):
                try:
                    changes[name] = field.value if isinstance(was, str) else json.loads(field.value)
                except ValueError:
                    raise ValueError(f"{name} must be JSON, like {as_words(was)}") from None
        return edit(self.call, **changes) if changes else approve(self.call)

    def answered(self) -> Verdict:
        if not self.reply.value.strip():
            raise ValueError("Type an answer first, or press Deny.")
        return answer(self.call, self.reply.value)


def text_box(label: str, value: str) -> Any:
    # Sent once, on leaving the box: a click can overtake a stream of updates, but not that.
    return widgets.Textarea(
        value,
        description=label,
        rows=min(1 + value.count("\n") + len(value) // 50, 10),
        continuous_update=False,
        layout={"width": "98%"},
    )
