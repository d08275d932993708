"""An upgrade never costs a learner their work. samples/course-v1 is part of a copy of 0.1.0."""

import shutil
from pathlib import Path

import pytest

from agentlib.cli import main
from agentlib.course import Lesson, progress
from agentlib.course.grading import reading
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
