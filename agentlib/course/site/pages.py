"""One file of the course as HTML: a lesson through nbconvert, a docs page, or source code."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import mistune
import nbformat
from bs4 import BeautifulSoup
from jupyter_core.utils import run_sync
from markupsafe import Markup
from nbconvert.exporters import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer, TextLexer
from traitlets.config import Config

from agentlib.course.site.playing import play_steppers

HERE = Path(__file__).parent
SHOWN = ["text/html", "text/markdown", "image/png", "text/plain"]  # a live widget needs a kernel


@dataclass(eq=False)
class Page:
    source: Path  # relative to the course's folder
    body: BeautifulSoup

    @property
    def title(self) -> str:
        heading = self.body.find("h1")
        return heading.get_text() if heading else self.source.stem

    @property
    def name(self) -> Path:
        if self.source == Path("README.md"):
            return Path("index.html")
        if self.source.suffix in (".ipynb", ".md"):
            return self.source.with_suffix(".html")
        return self.source.with_name(f"{self.source.name}.html")


def prose(markdown: str) -> str:
    """Without nbconvert's formulas, which would swallow whatever stands between two prices."""
    renderer = IPythonRenderer(escape=False, exclude_anchor_links=True)
    return str(mistune.create_markdown(renderer=renderer, plugins=["table", "url"])(markdown))


def exporter() -> HTMLExporter:
    return HTMLExporter(  # type: ignore[no-untyped-call]
        config=Config({"NbConvertBase": {"display_data_priority": SHOWN}}),
        raw_template=(HERE / "cells.html.j2").read_text(encoding="utf-8"),
        filters={"prose": prose},
    )


def render(course: Path, source: Path) -> Page:
    try:
        text = (course / source).read_text(encoding="utf-8-sig")
        if source.suffix == ".ipynb":
            notebook = nbformat.reads(text, 4)  # type: ignore[no-untyped-call]
            run_sync(play_steppers)(notebook, course)
            html, _ = exporter().from_notebook_node(notebook)
        elif source.suffix == ".md":
            html = prose(text)
        else:
            lexer = PythonLexer() if source.suffix == ".py" else TextLexer()
            heading = Markup("<h1>{}</h1>").format(source.as_posix())
            html = str(heading) + highlight(text, lexer, HtmlFormatter())
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{source} is damaged, or is not UTF-8: {error!s:.200}") from error
    body = BeautifulSoup(html, "html.parser")
    name_headings(body)
    return Page(source, body)


def name_headings(body: BeautifulSoup) -> None:
    """As GitHub does, so that a link to a section works in both places."""
    seen: Counter[str] = Counter()
    for heading in body.select("h1, h2, h3, h4, h5, h6"):
        name = re.sub(r"[^\w -]", "", heading.get_text().lower()).replace(" ", "-")
        heading["id"] = f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def stylesheet() -> str:
    light, dark = (
        "\n".join(HtmlFormatter(style=name).get_token_style_defs(".highlight"))
        for name in ("default", "github-dark")
    )
    return (
        (HERE / "site.css").read_text(encoding="utf-8")
        + f"@media (prefers-color-scheme: light) {{\n{light}\n}}\n"
        + f"@media (prefers-color-scheme: dark) {{\n{dark}\n}}\n"
    )
