"""A page has no kernel, so each stepper is played beforehand, in a throwaway copy of the course."""

import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markupsafe import Markup
from matplotlib import get_cachedir
from nbformat import NotebookNode

from agentlib import answer, approve, ask_user
from agentlib.course.cases import CaseFile
from agentlib.course.copying import TO_RUN, files
from agentlib.course.grading.kernel import fresh_kernel
from agentlib.views.cards import depths
from agentlib.views.html import GREY, bold, card, frame, note, tag
from agentlib.views.panels import evidence, meters, model_view
from agentlib.views.stepper import Stepper
from agentlib.views.words import decided_by

STEPPER = re.compile(r"<(\w*Stepper|CaseFile)>")
CELL_SECONDS = 180
EVENTS_WITH_PANELS = 40  # a runaway has hundreds
NOT_PLAYED = '<p class="unplayed">This stepper could not be run when the site was built.</p>'
APPROVED = "No person was asked: the call was approved for this page."
ANSWER = "Anything."
ANSWERED = f"No person was asked: for this page, the answer given was “{ANSWER}”"


def stills(cell: NotebookNode) -> list[dict[str, str]]:
    """The cell's saved pictures of steppers."""
    shown = (output.get("data", {}) for output in cell.get("outputs", ()))
    return [data for data in shown if STEPPER.fullmatch(data.get("text/plain", ""))]


async def play_steppers(notebook: NotebookNode, course: Path) -> None:
    """Run the cells as far as the last stepper, and put each one's run in place of its picture."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    while cells and not stills(cells[-1]):
        cells.pop()
    if not cells:
        return
    for cell in cells:
        for still in stills(cell):
            still["text/html"] = NOT_PLAYED + still.get("text/html", "")
    async with fresh_kernel(Path(get_cachedir())) as kernel:
        shutil.rmtree(kernel.home / "data")  # a teacher may have changed it
        for name in files(course, *TO_RUN):
            (kernel.home / name).parent.mkdir(parents=True, exist_ok=True)
            (kernel.home / name).write_bytes((course / name).read_bytes())
        played = kernel.home / "played"
        await kernel.run(f"import {__name__}; {__name__}.prepare({str(played)!r})", CELL_SECONDS)
        for cell in cells:
            played.write_bytes(b"")
            ending = await kernel.run(cell.source, CELL_SECONDS)
            if ending in ("would not stop", "killed the kernel"):
                return
            pages = played.read_bytes().decode().split("\0")[:-1]
            for still, page in zip(stills(cell), pages, strict=False):
                still["text/html"] = page


# The rest runs in the kernel.


def prepare(played: str) -> None:
    def write(stepper: Stepper) -> None:
        with Path(played).open("ab") as file:
            file.write(f"{as_page(stepper)}\0".encode())

    setattr(Stepper, "_ipython_display_", write)  # noqa: B010
    sys.addaudithook(stay_on_this_computer)


def stay_on_this_computer(event: str, arguments: tuple[Any, ...]) -> None:
    """The kernel gets no settings and no keys, but a cell may hold some of its own."""
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "localhost", "::1", "127.0.0.1", b"127.0.0.1"):
        raise OSError("Nothing is sent while the site is being built.")


def as_page(stepper: Stepper) -> Markup:
    goal, verdicts = stepper.current_card(), play(stepper)
    about = note(f"This run was made when the site was built. {decided_by(stepper.run)}")
    trace = tag("div", about, goal, *steps(stepper, verdicts), class_="agentlib-trace played")
    if isinstance(stepper, CaseFile):
        return frame(stepper.above, trace, stepper.below)
    return frame(trace)


def play(stepper: Stepper) -> dict[int, str]:
    """Take the run to its end. Returns what was decided at each pause, by its position."""
    verdicts = {}
    stepper.go_to_end()
    while stepper.agent and (call := stepper.run.waiting_for):
        is_question = call.name == ask_user.name
        verdicts[stepper.position] = ANSWERED if is_question else APPROVED
        stepper.decide(answer(call, ANSWER) if is_question else approve(call))
        stepper.go_to_end()
    return verdicts


def steps(stepper: Stepper, verdicts: dict[int, str]) -> Iterator[Markup]:
    for position, depth in enumerate(depths(stepper.run), 1):
        stepper.position = position
        cards, panels = [stepper.current_card()], []
        if position in verdicts:
            cards.append(card(GREY, bold(verdicts[position])))
        if position <= EVENTS_WITH_PANELS:
            past = stepper.run.upto(position)
            panels = [evidence(past)] * bool(past.waiting_for) + [meters(past), model_view(past)]
        left = tag("div", *cards, style=f"margin-left:{depth * 28}px")
        yield tag("div", left, tag("aside", *panels), class_="agentlib-step")
