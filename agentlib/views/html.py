"""Small pieces of HTML. Whatever is put into them is escaped, so text stays text.

Styles are inline and colours are see-through, so that they suit a light or a dark theme.
"""

import inspect
import json
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup, escape

from agentlib.messages import visible

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, SKY, GREEN, ORANGE = "#0072B2", "#56B4E9", "#009E73", "#E69F00"
RED, PURPLE, GREY = "#D55E00", "#CC79A7", "#888888"

WRAP = "white-space:pre-wrap;overflow-wrap:anywhere"
MONO = f"font-family:monospace;font-size:13px;{WRAP}"
CELL = "text-align:left;vertical-align:top;padding:3px 10px 3px 4px;overflow-wrap:break-word"


@dataclass(frozen=True, repr=False)
class Html:
    """Something for a cell to show. `summary` stands in wherever HTML cannot."""

    markup: Markup
    summary: str

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return str(frame(self.markup))


def tag(name: str, *content: object, style: str = "", **attributes: object) -> Markup:
    """An element. Content that is not Markup is text. Write aria_label for aria-label."""
    named = {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items()}
    if style:
        named["style"] = style
    opening = "".join(f' {key}="{escape(value)}"' for key, value in named.items())
    return Markup(f"<{name}{opening}>{join(content)}</{name}>")


def join(parts: Iterable[object]) -> Markup:
    return Markup("").join(p if isinstance(p, Markup) else visible(str(p)) for p in parts)


def frame(*content: object) -> Markup:
    """The classes keep Jupyter from reading the text between two dollar signs as a formula."""
    style = "font-size:14px;line-height:1.45;color:var(--jp-content-font-color1,inherit)"
    return tag("div", *content, style=style, class_="tex2jax_ignore mathjax_ignore")


def tint(colour: str, strength: float = 0.11) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{strength})"


def card(colour: str, title: object, *content: object, style: str = "") -> Markup:
    box = f"border-left:4px solid {colour};background-color:{tint(colour)};padding:6px 10px"
    return tag("div", tag("div", title), *content, style=f"{box};margin:0 0 6px 0;{style}")


def bold(text: object) -> Markup:
    return tag("b", text)


def note(*content: object) -> Markup:
    return tag("div", *content, style="font-size:13px;opacity:0.8;margin:4px 0")


def prose(text: str, most: int | None = None) -> Markup:
    return tag("div", clip(text, most), style=WRAP)


def code(text: str, most: int | None = None) -> Markup:
    return tag("div", clip(text, most), style=MONO)


def ticks(text: str) -> Markup:
    """Our own sentences, with `code` in backticks."""
    return join(tag("code", part) if n % 2 else part for n, part in enumerate(text.split("`")))


def clip(text: str, most: int | None) -> str:
    if most is None or len(text) <= most:
        return text
    return f"{text[:most]}… [{len(text) - most:,} more characters]"


def fold(title: object, *content: object) -> Markup:
    summary = tag("summary", title, style="cursor:pointer;display:list-item")
    return tag("details", summary, tag("div", *content, style="margin:4px 0 4px 16px"))


def as_words(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def grid(rows: Iterable[Iterable[object]], header: Sequence[object] = ()) -> Markup:
    def line(cell: str, values: Iterable[object]) -> Markup:
        cells = (tag(cell, value, style=f"{CELL};white-space:pre-wrap") for value in values)
        rule = f"border-bottom:1px solid {tint(GREY, 0.3)};background-color:transparent"
        return tag("tr", *cells, style=rule)

    lines = [line("th", header)] * bool(header) + [line("td", row) for row in rows]
    style = "border-collapse:collapse;margin:4px 0;font-size:13px;table-layout:auto;color:inherit"
    return tag("div", tag("table", *lines, style=style), style="overflow-x:auto")


def table(rows: Sequence[Mapping[str, Any]]) -> Html:
    """Show a list of dicts as a table."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[row.get(name, "") for name in columns] for row in rows]
    return Html(grid(cells, columns), f"Table: {', '.join(map(str, columns))}")


def listing(python: str, title: str) -> Html:
    style = f"{MONO};background-color:{tint(GREY)};padding:8px;margin:0;line-height:1.35"
    return Html(join([note(title), tag("pre", python.rstrip(), style=style)]), title)


def source(thing: Any) -> Html:
    """Show the code of a function, class or module of the package."""
    module = getattr(thing, "__module__", None) or thing.__name__
    return listing(textwrap.dedent(inspect.getsource(thing)), f"{module.replace('.', '/')}.py")
