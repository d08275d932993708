"""What every widget shares: errors that show, and a form that reads well without a kernel."""

import threading
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from IPython.display import publish_display_data
from markupsafe import Markup

from agentlib.runtime.errors import explain
from agentlib.views.html import ORANGE, RED, Html, bold, card, frame, note, prose, tag
from agentlib.views.kernel import as_a_cell_would

# A widget dies with its kernel. JupyterLab then marks it as disconnected or, in a notebook that is
# opened again, puts an error in its place.
OUTPUT, ALIVE = ".jp-OutputArea-child", ".agentlib-live:not(.jupyter-widgets-disconnected)"
ONE_OF_THE_TWO = (
    f"<style>{OUTPUT}:has({ALIVE}) + {OUTPUT}:has(.agentlib-still),"
    f"{OUTPUT}:has(+ {OUTPUT} .agentlib-still):not(:has({ALIVE})),"
    f"body:has({ALIVE}):not(:has({OUTPUT})) .agentlib-still {{display:none !important}}</style>"
)


class Panel:
    """Set `self.box.children`, wrap each callback in `self.guarded`, and write `static`."""

    AFTER_STOP = "You interrupted the kernel before this had finished."

    def __init__(self) -> None:
        self.box = widgets.VBox()
        self.error = widgets.HTML()
        self._busy = threading.RLock()

    def static(self) -> Markup:
        raise NotImplementedError

    def guarded(self, action: Callable[[], object]) -> Callable[..., None]:
        """A callback's errors would otherwise vanish into Jupyter's log."""

        def attempt() -> None:
            with self._busy:
                self.error.value = ""
                try:
                    action()
                except KeyboardInterrupt:
                    self.error.value = frame(card(ORANGE, bold("Stopped"), prose(self.AFTER_STOP)))
                except Exception as error:
                    said = card(RED, bold("That did not work"), prose(explain(error), 2000))
                    self.error.value = frame(said)

        return lambda *_: as_a_cell_would(attempt)

    def button(self, label: str, action: Callable[[], object], *, main: bool = False) -> Any:
        style, layout = "primary" if main else "", {"width": "auto", "min_width": "90px"}
        button = widgets.Button(description=label, button_style=style, layout=layout)
        button.on_click(self.guarded(action))
        return button

    def still(self) -> Html:
        notice = note(bold("This is a still picture. Run the cell to use it."))
        whole = tag("div", notice, self.static(), class_="agentlib-still")
        return Html(whole, f"<{type(self).__name__}>")

    def _ipython_display_(self) -> None:
        """The widget, and under it a still picture that shows whenever the widget cannot."""
        live, still = widgets.VBox([widgets.HTML(ONE_OF_THE_TWO), self.box]), self.still()
        live.add_class("agentlib-live")
        for output in (
            live._repr_mimebundle_() | {"text/plain": ""},
            {"text/html": ONE_OF_THE_TWO + still._repr_html_(), "text/plain": still.summary},
        ):
            publish_display_data(output)  # type: ignore[no-untyped-call]


def row(*children: Any) -> Any:
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})


def show(widget: Any, visible: object) -> None:
    widget.layout.display = None if visible else "none"
