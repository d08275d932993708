"""An upgrade never costs a learner their work. samples/course-v1 is part of a copy of 0.1.0."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from agentlib.cli import main
from agentlib.course import Lesson, progress
from agentlib.course.grading import names, reading
from agentlib.course.updating import MANIFEST, update
from agentlib.runtime.storage import UnreadableFile
from tests.notebooks import ROOT

SAMPLES = ROOT / "tests" / "samples"
LESSON = Path("notebooks/01_x.ipynb")


def test_from_the_first_release_with_answers_and_progress(tmp_path, capsys, monkeypatch):
    mine = shutil.copytree(SAMPLES / "course-v1", tmp_path / "mine")
    notebooks, quote = mine / "notebooks", mine / "data/quotes/a.txt"
    worked = notebooks / "05_approval.ipynb"
    answers = worked.read_bytes().replace(b"raise NotImplementedError", b"return None")
    worked.write_bytes(answers)
    quote.write_text("Total: $5", encoding="utf-8")
    (notebooks / ".progress/v1").mkdir(parents=True)
    (notebooks / ".progress/v1/05-inbox").touch()

    assert main(["start", str(mine), "--no-launch"]) == 0
    assert worked.read_bytes() == answers and quote.read_text(encoding="utf-8") == "Total: $5"
    for name, new in [("03_the_loop", "03_the_loop"), ("05_approval", "05_approval-new")]:
        assert (notebooks / f"{new}.ipynb").read_bytes() == (
            ROOT / f"notebooks/{name}.ipynb"
        ).read_bytes()
    assert not (notebooks / "solutions/13_capstone/cedar.py").exists()
    assert len(list(quote.parent.iterdir())) == 3
    assert "05_approval-new.ipynb" in capsys.readouterr().out

    monkeypatch.chdir(notebooks)
    monkeypatch.setenv("JPY_SESSION_NAME", str(worked))
    Lesson(5)
    assert "The new version is 05_approval-new.ipynb" in capsys.readouterr().out
    assert repr(progress()).startswith("You have passed 1 of")
    with pytest.raises(reading.Ungradable, match="05_approval of an earlier release"):
        reading.read(worked)


def test_an_import_that_has_moved_gets_a_plain_message_and_other_errors_stay(tmp_path):
    moved = ["from agentlib.paths import data", "from agentlib.loop import turn"]
    cells = [f"from agentlib.course import Lesson\n{line}" for line in [*moved, "import nosuch"]]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, allow_errors=True).execute()
    (module,), (name,), (other,) = (cell.outputs for cell in notebook.cells)
    for error, missing in [(module, "'agentlib.paths'"), (name, "'turn'")]:
        assert missing in error.evalue and "from an earlier release" in error.evalue
        assert len(error.traceback) == 1 and str(ROOT) not in error.traceback[0]
    assert other.evalue == "No module named 'nosuch'" and len(other.traceback) > 1


def test_the_capstone_of_the_first_release_is_not_marked_as_the_bug_hunt(tmp_path):
    lesson = (ROOT / "notebooks/13_bug_hunt.ipynb").read_bytes()
    (old := tmp_path / "13_capstone.ipynb").write_bytes(lesson.replace(b"Bug hunt", b"Capstone"))
    with pytest.raises(reading.Ungradable, match="earlier release"):
        reading.read(old)
    assert names.names_in(["ada", old.name]) == ("ada",)


def test_release_after_release(tmp_path):
    def release(content):
        update({LESSON: content}, tmp_path)
        return {file.stem: file.read_bytes() for file in (tmp_path / "notebooks").iterdir()}

    (tmp_path / "notebooks").mkdir()
    (tmp_path / LESSON).write_bytes(b"one")
    shutil.copy(SAMPLES / "course-files-v1.json", tmp_path / MANIFEST)
    assert release(b"two") == {"01_x": b"two"}
    (tmp_path / LESSON).write_bytes(b"mine")
    assert release(b"two") == {"01_x": b"mine"}
    assert release(b"three") == {"01_x": b"mine", "01_x-new": b"three"}
    assert release(b"four") == {"01_x": b"mine", "01_x-new": b"four"}
    (tmp_path / "notebooks/01_x-new.ipynb").write_bytes(b"also mine")
    assert release(b"four") == {"01_x": b"mine", "01_x-new": b"also mine"}
    assert release(b"five") == {"01_x": b"mine", "01_x-new": b"also mine", "01_x-new2": b"five"}


def test_a_damaged_manifest_costs_nothing_and_a_newer_one_is_refused(tmp_path):
    update({LESSON: b"one"}, tmp_path)
    (tmp_path / MANIFEST).write_bytes(b'{"vers')
    update({LESSON: b"two"}, tmp_path)
    assert (tmp_path / LESSON).read_bytes() == b"one"
    (tmp_path / MANIFEST).write_bytes(b'{"version": 99}')
    with pytest.raises(UnreadableFile):
        update({LESSON: b"three"}, tmp_path)
