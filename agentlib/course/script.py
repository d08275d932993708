"""Turn the cell that defines an agent into a script, and never write over the learner's edits."""

import builtins
import hashlib
import inspect
import linecache
import symtable
from collections.abc import Callable
from pathlib import Path

from agentlib import Agent
from agentlib.course.cells import globals_in
from agentlib.runtime.storage import write_atomically

STAMP = "# From lesson {:02} (v1 {}). Once you change this file, the lesson leaves it alone.\n"
ENDING = """

def main():
    import argparse
    from pathlib import Path

    from agentlib import answer, deny
    from agentlib.commands.quotes import as_table
    from agentlib.messages import visible
    from agentlib.scenarios.project import project_model
    from agentlib.scenarios.quotes.mail import Outbox
    from agentlib.scenarios.quotes.smtp import Smtp
    from agentlib.scenarios.quotes.reader import read_quotes

    def ask(call):
        print(f"\\nThe agent asks to run {{call.name}}:")
        for name, value in call.arguments.items():
            print(visible(f"{{name}}: {{value}}"))
        try:
            if call.name == "ask_user":
                return answer(call, input("Your answer: "))
            return input("Allow it? [y/N] ").strip().lower() in ("y", "yes")
        except EOFError:  # nobody is there
            return deny(call)

    parser = argparse.ArgumentParser(description="Run my agent on a folder of quotes.")
    parser.add_argument("folder", nargs="?", type=Path, default={folder!r})
    folder = parser.parse_args().folder
    try:
        print(visible(f"Quotes in {{folder}}\\n{{as_table(read_quotes(folder))}}"))
        outbox = Outbox(Path(__file__).with_name("outbox"), Smtp.configured())
        agent = {build}(folder, outbox, project_model())
    except ValueError as error:
        raise SystemExit(visible(str(error))) from None
    print(f"Model: {{agent.model.label}}")
    print("Mail is really sent." if outbox.smtp else f"Mail stays in {{outbox.folder}}")

    agent.approve, agent.require_approval = ask, True
    run = agent.run(GOAL)
    print(visible(f"\\n{{run.answer or run.reason}}"))
    return 0 if run.status == "done" else 1


if __name__ == "__main__":
    import sys

    sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(main())
"""


def save_script(build: Callable[..., Agent], folder: str | Path, path: str | Path) -> str:
    """Write the whole cell in which `build` was defined, with a `main` under it."""
    cell = "".join(linecache.getlines(inspect.getfile(build)))
    ending = ENDING.format(build=build.__name__, folder=str(Path(folder).expanduser().absolute()))
    script = f"{cell.rstrip()}\n{ending}"
    if missing := ", ".join(undefined(script)):
        return f"Not written: define or import {missing} in the same cell as {build.__name__}."
    return write_unless_edited(Path(path), script, lesson=18)


def write_unless_edited(path: Path, script: str, lesson: int) -> str:
    if path.exists() and not untouched(path):
        return f"{path.as_posix()} has your changes, so it was left alone. Choose another name."
    write_atomically(path, (STAMP.format(lesson, digest(script)) + script).encode())
    return f"Wrote {path.as_posix()}."


def digest(script: str) -> str:
    return hashlib.sha256(script.encode()).hexdigest()[:12]


def untouched(path: Path) -> bool:
    first, _, script = path.read_text(encoding="utf-8", errors="replace").partition("\n")
    return f"(v1 {digest(script)})" in first


def undefined(script: str) -> list[str]:
    """The names that worked in the notebook only because another cell had made them."""
    top = symtable.symtable(script, "script", "exec")
    made = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    given = set(dir(builtins)) - {"display", "get_ipython"}  # Jupyter adds these two
    return sorted(
        name for name in set(globals_in(script)) - made - given if not name.startswith("__")
    )
