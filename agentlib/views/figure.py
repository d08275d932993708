"""A figure that shows itself, carries alt text, and stays clear of pyplot's global state."""

import io
import textwrap
from base64 import b64encode
from typing import Any

from markupsafe import Markup
from matplotlib.figure import Figure

from agentlib.views.html import tag

DPI = 130


class Plot:
    """Draw on `axes`. The title states the finding, and `source` says which model it came from."""

    def __init__(
        self, title: str, source: str, *, panels: int = 1, size: tuple[float, float] = (8.6, 3.4)
    ) -> None:
        self.figure = Figure(figsize=size, layout="constrained", facecolor="white")
        self.axes = list(self.figure.subplots(1, panels, squeeze=False)[0])
        self.alt = f"{title}. {source}."
        self.figure.suptitle(
            textwrap.fill(title, int(size[0] * 9.5)), weight="bold", parse_math=False
        )
        source = textwrap.fill(source, int(size[0] * 14.5))  # `wrap=True` would read $ as maths
        self.figure.supxlabel(source, fontsize=9, color="#555555", parse_math=False)
        for axes in self.axes:
            axes.spines[["top", "right"]].set_visible(False)

    def png(self) -> str:
        image = io.BytesIO()
        self.figure.savefig(image, format="png", dpi=DPI, metadata={"Software": None})
        return b64encode(image.getvalue()).decode()

    def markup(self) -> Markup:
        source, style = f"data:image/png;base64,{self.png()}", "max-width:100%"
        return tag("img", src=source, alt=self.alt, width=self.width, style=style)

    @property
    def width(self) -> int:
        return int(self.figure.get_figwidth() * 96)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """As HTML, because JupyterLab drops the alt text of a bare image."""
        return {"text/html": str(self.markup()), "text/plain": self.alt}
