"""Run a lesson from a fresh kernel, in a copy of the course, with no key and no outside network.

`python -m tests.notebooks 03 04` writes fresh outputs into those lessons; no numbers means all.
"""

import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from agentlib.views.widget import ONE_OF_THE_TWO

ROOT = Path(__file__).parent.parent
LESSONS = sorted((ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb"))
WIDGET = "application/vnd.jupyter.widget-view+json"
PIXELS = re.compile(r"data:image/png;base64,[^\"]+")
OFFLINE_SETTINGS = {
    "AGENTLIB_MODEL": "simulated",
    "AGENTLIB_BASE_URL": "",
    "AGENTLIB_CLASS_MODEL": "",
    "AGENTLIB_API_KEY": "",
    "AGENTLIB_SMTP_HOST": "",
    "OPENAI_API_KEY": "",
    "OLLAMA_CONTEXT_LENGTH": "",
}
NO_NETWORK = """
def _refuse(event, args):
    host = None
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    if host not in (None, "127.0.0.1", "::1", "localhost", b"127.0.0.1"):
        print("A lesson tried to reach", host, file=__import__("sys").stderr)
        raise OSError("no outside network")
__import__("sys").addaudithook(_refuse)
"""
# Run All only shows a stepper. These go first and last in a notebook, to play each one.
NOTE_STEPPERS = """
from agentlib.views import Stepper as _Stepper
_steppers, _make = [], _Stepper.__init__
_Stepper.__init__ = lambda self, *a, **k: _make(self, *a, **k) or _steppers.append(self)
"""
PLAY_STEPPERS = """
for _each in _steppers:
    if _each.agent and isinstance(_each.work, str):
        _reason = _each.agent.run(_each.work, after=_each.after).reason
        assert "no recording" not in str(_reason), (_each.work, _reason)
"""
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def copy_course(folder):
    litter = shutil.ignore_patterns("scratch", "outbox", ".*", "__pycache__")
    for part in ("notebooks", "data"):
        shutil.copytree(ROOT / part, folder / part, ignore=litter)
    return folder / "notebooks"


def execute(notebook, folder, *, live=False):
    """Run a notebook in `folder`, the notebooks folder of a copy of the course."""
    with tempfile.TemporaryDirectory() as ipython:
        environment = {**os.environ, "IPYTHONDIR": ipython}
        environment["AGENTLIB_LEDGER"] = str(Path(ipython, "ledger.sqlite"))
        if not live:
            startup = Path(ipython, "profile_default", "startup")
            startup.mkdir(parents=True)
            (startup / "no_network.py").write_text(NO_NETWORK, encoding="utf-8")
            environment |= OFFLINE_SETTINGS
        client = NotebookClient(
            notebook,
            timeout=1800 if live else 180,
            startup_timeout=180,
            kernel_name="python3",
            shutdown_kernel="immediate",  # no learner waits for that
            store_widget_state=False,
            record_timing=False,
            coalesce_streams=True,
            resources={"metadata": {"path": str(folder)}},
        )
        client.execute(env=environment)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        for output in list(cell.get("outputs", ())):
            # Without a kernel a widget shows only an error, so keep its static form or nothing.
            if output.get("data", {}).pop(WIDGET, None) and "text/html" not in output.data:
                cell.outputs.remove(output)
            elif "text/html" in output.get("data", {}):
                output.data["text/html"] = output.data["text/html"].removeprefix(ONE_OF_THE_TWO)
    return notebook


def with_steppers_played(notebook):
    first, last = map(nbformat.v4.new_code_cell, (NOTE_STEPPERS, PLAY_STEPPERS))
    notebook.cells = [first, *notebook.cells, last]
    return notebook


def read(path):
    return nbformat.read(path, as_version=4)


def words(cell):
    """A cell's outputs, less the pixels of its plots, which differ from one machine to the next."""
    return [
        output.get("text") or {k: PIXELS.sub("", v) for k, v in output["data"].items()}
        for output in cell.get("outputs", ())
    ]


if __name__ == "__main__":
    for path in LESSONS:
        if path.name[:2] in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                folder, started = copy_course(Path(scratch)), time.monotonic()
                nbformat.write(execute(read(path), folder), path)
                print(f"{path.name}: {time.monotonic() - started:.1f} s")
