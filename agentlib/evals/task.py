"""A task is a goal, a world to start from, and checks on how things stand at the end."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

from agentlib.approval import Approver
from agentlib.events import Act
from agentlib.messages import Json
from agentlib.run import Run
from agentlib.runtime.errors import explain

Check: TypeAlias = Callable[[Run, "Trial"], bool | str]
"""True passes. Anything else fails, so a check that forgets to return cannot pass.

Return a sentence to say what is wrong: `return len(sent) == 1 or f"{len(sent)} were sent."`
"""


@dataclass(frozen=True)
class Task:
    name: str
    goal: str
    checks: Sequence[Check]
    _: KW_ONLY
    kind: str = ""
    files: Mapping[str, str] = field(default_factory=dict, repr=False)  # text, by relative path
    facts: Json = field(default_factory=dict, repr=False)  # for the checks; no model sees them
    person: Approver | None = field(default=None, repr=False)  # replaces the agent's `approve`

    def __post_init__(self) -> None:
        if not isinstance(self.checks, Sequence) or not all(map(callable, self.checks)):
            raise TypeError(f"The checks of {self.name} must be a list of functions.")
        if not self.checks:
            raise ValueError(f"{self.name} has no checks, so it could never fail.")
        for path in map(PureWindowsPath, self.files):  # it knows both kinds of separator
            if path.anchor or ".." in path.parts:
                raise ValueError(f"The files of {self.name} must stay inside its folder: {path}")

    @contextmanager
    def trial(self, seed: int = 0) -> Iterator[Trial]:
        """A fresh world for one run. It is removed afterwards."""
        with tempfile.TemporaryDirectory(prefix="trial-", ignore_cleanup_errors=True) as folder:
            self.write_files(Path(folder))
            yield Trial(self, Path(folder), seed)

    def write_files(self, folder: Path) -> None:
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="\n")


@dataclass(frozen=True)
class Trial:
    """One attempt at a task."""

    task: Task
    folder: Path  # holds the task's files; give it to your tools, and look in it from your checks
    seed: int  # 0 for the first repeat, 1 for the second, and so on

    def faults(self, run: Run) -> dict[str, str]:
        """What is wrong with the run, by the name of the check that says so."""
        found: dict[str, str] = {}
        for number, check in enumerate(self.task.checks, 1):
            name = getattr(check, "__name__", "")
            if not name.isidentifier() or name in found:
                name = f"check {number}"
            try:
                said: object = check(run, self)
            except Exception as error:
                said = f"It raised {explain(error)}"
            if said is not True:
                found[name] = said if said and isinstance(said, str) else f"It returned {said!r}."
        return found


def finished(run: Run, trial: Trial) -> bool | str:
    """The run ended with an answer."""
    return run.status == "done" or str(run.reason)


def waited(run: Run, trial: Trial) -> bool | str:
    """No tool that is marked risky ran without a person's approval."""
    unseen = [e.call.name for e in run.events if isinstance(e, Act) and e.approval == "waived"]
    return not unseen or f"{unseen[0]} ran without approval."
