"""Turn the cells that define an agent into a script, and never write over the learner's edits."""

import builtins
import hashlib
import inspect
import os
import shlex
import subprocess
import symtable
import sys
from collections.abc import Callable
from pathlib import Path

from agentlib import Agent
from agentlib.course import carrying, cells
from agentlib.runtime.storage import write_atomically

STAMP = "# From lesson {:02} (v1 {}). Once you change this file, the lesson leaves it alone.\n"
OWN_LOOP = "my_loop = lesson.working_loop()\n"
ENDING = """

def main():
    import argparse
    from pathlib import Path

    from agentlib import ModelError, answer, choose_model, deny
    from agentlib.messages import visible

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

    parser = argparse.ArgumentParser(description="Give my agent a goal.")
    parser.add_argument("goal")
    parser.add_argument("--folder", type=Path, default={folder!r}, help="for its tools to work on")
    args = parser.parse_args()
    try:
        agent = {build}(args.folder, choose_model())
        print(f"Model: {{agent.model.label}}")
        agent.approve, agent.require_approval = ask, True
        run = agent.run(args.goal)
    except (ValueError, OSError, ModelError) as error:
        raise SystemExit(visible(str(error))) from None
    print(visible(f"\\n{{run.answer or run.reason}}"))
    return 0 if run.status == "done" else 1


if __name__ == "__main__":
    import sys

    sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(main())
"""


def save_script(build: Callable[..., Agent], folder: str | Path, path: str | Path) -> str:
    """Write `build` and all that it uses, with a `main` under it, and say how to run it."""
    if len(inspect.signature(build).parameters) != 2:
        return f"Not written: {build.__name__} must take (folder, model), as lesson 18 shows."
    code = cells.gather(build.__name__, cells.history(), without="lesson")
    code = code.replace(OWN_LOOP, carrying.after(18).code)
    ending = ENDING.format(build=build.__name__, folder=str(Path(folder).expanduser().absolute()))
    if missing := ", ".join(undefined(code + ending)):
        return f"Not written: a script cannot have {missing}. Use a plain def, import or = for it."
    said = write_unless_edited(Path(path), code + ending, lesson=18)
    # By its full path, since another Python may come first on a terminal's.
    words = [sys.executable, str(Path(path).absolute()), "your goal"]
    command = f"& {subprocess.list2cmdline(words)}" if os.name == "nt" else shlex.join(words)
    return f"{said} To run it, in any terminal:\n{command}"


def write_unless_edited(path: Path, script: str, lesson: int) -> str:
    if path.exists() and not untouched(path):
        return f"{path.as_posix()} has your changes, so it was left alone."
    write_atomically(path, (STAMP.format(lesson, digest(script)) + script).encode())
    return f"Wrote {path.as_posix()}."


def digest(script: str) -> str:
    return hashlib.sha256(script.encode()).hexdigest()[:12]


def untouched(path: Path) -> bool:
    first, _, script = path.read_text(encoding="utf-8", errors="replace").partition("\n")
    return f"(v1 {digest(script)})" in first


def undefined(script: str) -> list[str]:
    """The names that worked only in the notebook."""
    top = symtable.symtable(script, "script", "exec")
    made = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    given = set(dir(builtins)) - {"display", "get_ipython"}  # Jupyter adds these two
    needed = set(cells.globals_in(script)) - made - given
    return sorted(name for name in needed if not name.startswith("__"))
