"""Bring your own quotes into a folder, and see at once what the reader makes of them."""

import re
from collections.abc import Sequence
from pathlib import Path

import ipywidgets as widgets
from markupsafe import Markup

from agentlib.documents.folders import LITTER, MAX_FILE_BYTES, MAX_FILES
from agentlib.runtime.storage import UnreadableFile, write_atomically
from agentlib.scenarios.quotes.reader import QuoteError, Reading, finding, survey
from agentlib.scenarios.quotes.reader.compare import listing
from agentlib.views.doubts import DoubtForm
from agentlib.views.html import GREEN, ORANGE, RED, bold, card, frame, grid, join, note, prose
from agentlib.views.widget import Panel, row
from agentlib.views.words import plural

NOT_YET = "These cannot be compared yet"
MOST_ROWS, LONGEST_NAME = 20, 200
# A path, or a name that some system cannot store or takes for a device.
NOT_A_NAME = re.compile(r'(?i)[\\/:*?"<>|\x00-\x1f]|[. ]$|^$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)')


class Upload(Panel):
    """No file is ever deleted or replaced."""

    def __init__(self, folder: str | Path, sample: Path | None = None) -> None:
        super().__init__()
        self.label, self.sample = Path(folder).as_posix(), sample
        self.home = Path(folder).expanduser().resolve()
        self.picker = widgets.FileUpload(
            multiple=True, description="Add files", button_style="primary"
        )
        self.picker.observe(self.guarded(self.receive), "value")
        self.news, self.findings = widgets.HTML(), widgets.HTML()
        most = widgets.HTML(frame(note(f"up to {MAX_FILE_BYTES // 10**6} MB at a time")))
        buttons = row(self.picker, most, self.button("Read again", self.draw))
        self.form = DoubtForm(self, self.draw)
        self.box.children = [buttons, self.news, self.findings, self.form.box, self.error]
        self.box.add_class("agentlib-upload")
        self.draw()

    @property
    def names(self) -> list[str]:
        return sorted(f.name for f in self.home.glob("*") if not LITTER.fullmatch(f.name))

    @property
    def folder(self) -> Path:
        """Your folder, or the sample for as long as yours is empty."""
        return (
            self.sample if self.sample and not self.names and not self.home.is_file() else self.home
        )

    def receive(self) -> None:
        if files := self.picker.value:
            self.picker.value = ()  # or the same file could not be chosen twice running
            self.add([(file["name"], bytes(file["content"])) for file in files])

    def add(self, files: Sequence[tuple[str, bytes]]) -> None:
        """Save all of these or, if one is refused, none: a missing quote could be the cheapest."""
        self.news.value = ""
        if faults := self.faults(files):
            raise ValueError(f"No file was saved. {' '.join(faults)}")
        quotes = [(name, content) for name, content in files if not LITTER.fullmatch(name)]
        news = [f"Saved {plural(len(quotes), 'file')}."]
        news += [f"Ignored {name}: not a quote." for name, _ in files if LITTER.fullmatch(name)]
        taken = {file.name.casefold(): file for file in self.home.glob("*")}
        try:
            for name, content in quotes:
                if (free := free_name(name, content, taken)) != name:
                    news.append(
                        f"There is another {name}, so this one is {free}. If it replaces the "
                        "other, set that aside."
                    )
                write_atomically(self.home / free, content)
                taken[free.casefold()] = self.home / free
        finally:
            self.draw()
        self.news.value = frame(note(" ".join(news)))

    def faults(self, files: Sequence[tuple[str, bytes]]) -> list[str]:
        if len({*self.names, *(name for name, _ in files)}) > MAX_FILES:
            return [f"A folder holds at most {MAX_FILES:,} files."]
        faults, seen = [], set()
        for name, content in files:
            if NOT_A_NAME.search(name) or len(name.encode()) > LONGEST_NAME:
                faults.append(f"{name!r} is not a plain file name; rename it.")
            elif len(content) > MAX_FILE_BYTES:
                faults.append(f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
            elif name.casefold() in seen:
                faults.append(f"Two files are named {name}; rename one.")
            seen.add(name.casefold())
        return faults

    def draw(self) -> None:
        readings: list[Reading] = []
        where = f"Your files are in {self.label}."
        if self.folder != self.home:
            where = f"There are no files in {self.label}, so these are the sample quotes."
        try:
            if self.folder == self.home and not (self.names or self.home.is_file()):
                shown = note(f"There are no files in {self.label}. Add one for each supplier.")
            else:
                shown = comparison(readings := survey(self.folder), where)
        except (QuoteError, UnreadableFile) as error:
            shown = card(RED, bold(NOT_YET), prose(str(error), 4000), note(where))
        self.findings.value = frame(shown)
        self.form.offer(self.folder, readings if self.folder == self.home else [])

    def static(self) -> Markup:
        return join([note("[Add files]"), Markup(self.findings.value)])


def free_name(name: str, content: bytes, taken: dict[str, Path]) -> str:
    """Two suppliers may both call their file Quote.pdf, and neither must push the other out."""
    stem, suffix, free, number = Path(name).stem, Path(name).suffix, name, 1
    while file := taken.get(free.casefold()):
        if file.is_file() and not file.is_symlink() and file.read_bytes() == content:
            return file.name
        number += 1
        free = f"{stem} ({number}){suffix}"
    return free


def comparison(readings: list[Reading], where: str) -> Markup:
    quotes = [each.quote for each in readings if each.is_sure]
    doubtful, rows = sum(bool(each.doubts) for each in readings), listing(quotes, readings)
    if len(rows) > MOST_ROWS:
        where += f" The first {MOST_ROWS} of {len(rows):,} are shown."
    table = grid(rows[:MOST_ROWS], ["supplier", "total", "read from"])
    if doubtful or not quotes:
        why = f"{doubtful:,} in doubt" if doubtful else "all are set aside"
        return card(ORANGE, bold(f"{NOT_YET}: {why}."), table, note(where))
    return card(GREEN, bold(finding(quotes)), table, note(where))
