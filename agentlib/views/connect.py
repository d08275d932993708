"""The button that sets up the local model."""

import ipywidgets as widgets
from markupsafe import Markup

from agentlib.models.local.files import course_model, gigabytes
from agentlib.models.local.install import set_up
from agentlib.models.local.sharing import is_lent
from agentlib.runtime.catalogue import LOCAL_BYTES, LOCAL_NAME
from agentlib.views.html import frame, prose
from agentlib.views.widget import Panel, row, show

OFFER = (
    f"{LOCAL_NAME} runs on this computer, free and with no key. It takes {gigabytes(LOCAL_BYTES)} "
    "of disk and about 3 GB of memory. Nothing is downloaded until you press the button."
)
CLASS_OFFER = f"Your class shares {LOCAL_NAME}, so there is no download. Requests take turns."


class LocalModelButton(Panel):
    AFTER_STOP = "Press the button again, and the download goes on where it stopped."

    def __init__(self) -> None:
        super().__init__()
        self.offer, label = OFFER, f"Download and use the local model ({gigabytes(LOCAL_BYTES)})"
        if is_lent(course_model()):
            self.offer, label = CLASS_OFFER, "Use the class's model"
        self.said = widgets.HTML(frame(prose(self.offer)))
        self.bar = widgets.IntProgress(max=100)
        self.start = self.button(label, self.set_up, main=True)
        self.box.children = [self.said, row(self.start, self.bar), self.error]
        show(self.bar, False)

    def set_up(self) -> None:
        lines: list[str] = []

        def say(text: str) -> None:
            lines.append(text)
            self.said.value = frame(*map(prose, lines))

        self.start.disabled = True
        try:
            set_up(say, self.progress)
        finally:
            self.start.disabled = False
            show(self.bar, False)
        say("Cells that you run from now on use it.")

    def progress(self, done: int, total: int) -> None:
        show(self.bar, True)
        self.bar.value = 100 * done // total
        self.bar.description = f"{self.bar.value}%"

    def static(self) -> Markup:
        return prose(self.offer)
