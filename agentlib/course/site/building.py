"""Gather the pages, point their links at each other, and write them with navigation."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from jinja2 import Template
from markupsafe import Markup

from agentlib.course.copying import LESSON_FILES, files
from agentlib.course.site.pages import HERE, Page, render, stylesheet

STYLE, SCRIPT = "agentlib-site.css", "agentlib-site.js"
AS_PAGES = (".ipynb", ".md", ".py", ".txt", ".toml", ".json", ".jsonl", ".csv", "")


class Site:
    """The lessons, the docs, and every other file of the course that they link to."""

    def __init__(self, course: Path) -> None:
        self.course = course
        self.pages: dict[Path, Page] = {}
        self.assets: dict[Path, bytes] = {}
        self.dead_links: list[str] = []
        self.lessons = self.add(LESSON_FILES)
        self.sections = {
            "The course": self.add("README.md"),
            "Lessons": self.lessons,
            "Docs": sorted(self.add("docs/*.md"), key=lambda page: page.title.casefold()),
        }
        linked: set[Page] = set()
        while waiting := [page for page in self.pages.values() if page not in linked]:
            for page in waiting:
                self.mend_links(page)
            linked.update(waiting)

    def add(self, pattern: str) -> list[Page]:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:  # a lesson needs a kernel
            return list(pool.map(self.page, files(self.course, pattern)))

    def page(self, source: Path) -> Page:
        if source not in self.pages:
            self.pages[source] = render(self.course, source)
        return self.pages[source]

    def mend_links(self, page: Page) -> None:
        """A link to nothing becomes plain text, and a picture from elsewhere its description."""
        for element in page.body.select("a[href], img[src]"):
            attribute = "href" if element.name == "a" else "src"
            url = urlsplit(str(element[attribute]))
            if url.scheme or url.netloc:
                if attribute == "src" and url.scheme != "data":
                    element.replace_with(str(element.get("alt", "")))
                continue
            name = self.publish(page.source.parent / unquote(url.path)) if url.path else page.name
            if name:
                section = f"#{url.fragment.lower()}" * bool(url.fragment)
                element[attribute] = address(page, name) + section
            else:
                self.dead_links.append(f"{page.source.as_posix()}: {url.geturl()}")
                element.insert(0, str(element.get("alt", "")))
                element.unwrap()

    def publish(self, source: Path) -> Path | None:
        """Where the file will be, unless it is hidden, as .env is, or outside the course."""
        file, top = (self.course / source).resolve(), self.course.resolve()
        if not file.is_file() or not file.is_relative_to(top):
            return None
        source = file.relative_to(top)
        if any(part.startswith(".") for part in source.parts):
            return None
        if source.suffix in AS_PAGES:
            return self.page(source).name
        self.assets[source] = file.read_bytes()
        return source

    def contents(self) -> dict[Path, bytes]:
        layout = Template((HERE / "page.html.j2").read_text(encoding="utf-8"), autoescape=True)
        following = dict(zip(self.lessons, self.lessons[1:], strict=False))
        preceding = {after: before for before, after in following.items()}
        texts = {STYLE: stylesheet(), SCRIPT: (HERE / "site.js").read_text(encoding="utf-8")}
        for page in self.pages.values():
            texts[str(page.name)] = layout.render(
                page=page,
                body=Markup(str(page.body)),
                sections=self.sections,
                previous=preceding.get(page),
                next=following.get(page),
                address=partial(address, page),
                style=STYLE,
                script=SCRIPT,
            )
        return self.assets | {Path(name): text.encode("utf-8") for name, text in texts.items()}

    def write(self, folder: Path) -> None:
        for name, content in self.contents().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def address(page: Page, name: Path | str) -> str:
    """Relative, so that the site works from a disk and under any path of a server."""
    return quote(Path(os.path.relpath(name, page.name.parent)).as_posix())


def is_free(folder: Path) -> bool:
    """Whether it is new, empty but for hidden files such as .git, or holds an earlier build."""
    return (folder / SCRIPT).exists() or not any(folder.glob("[!.]*"))
