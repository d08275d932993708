"""What every widget shares: errors that show, and a form that reads well without a kernel."""

import threading
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from markupsafe import Markup

from agentlib.tools import explain
from agentlib.views.html import RED, bold, card, frame, note, prose


class Panel:
    """Set `self.box.children`, wrap each callback in `self.guarded`, and write `static`."""

    def __init__(self) -> None:
        self.box = widgets.VBox()
        self.error = widgets.HTML()
        self._busy = threading.RLock()

    def static(self) -> Markup:
        raise NotImplementedError

    def guarded(self, action: Callable[[], object]) -> Callable[..., None]:
        """A callback's errors would otherwise vanish into Jupyter's log."""

        def callback(*_: object) -> None:
            with self._busy:
                self.error.value = ""
                try:
                    action()
                except (Exception, KeyboardInterrupt) as error:
                    said = card(RED, bold("That did not work"), prose(explain(error), 2000))
                    self.error.value = frame(said)

        return callback

    def button(self, label: str, action: Callable[[], object], *, main: bool = False) -> Any:
        style, layout = "primary" if main else "", {"width": "auto", "min_width": "90px"}
        button = widgets.Button(description=label, button_style=style, layout=layout)
        button.on_click(self.guarded(action))
        return button

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = frame(note("This is a still picture. Run the cell to use it."), self.static())
        name = f"<{type(self).__name__}>"
        return {
            **self.box._repr_mimebundle_(**options),
            "text/html": str(still),
            "text/plain": name,
        }


def row(*children: Any) -> Any:
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})


def show(widget: Any, visible: object) -> None:
    widget.layout.display = None if visible else "none"
