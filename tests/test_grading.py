import asyncio
import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlib.cli import main
from agentlib.course import Lesson
from agentlib.course.exercise import Result
from agentlib.course.grading import marking, reading, report
from agentlib.course.grading.handins import HandIn, find
from agentlib.course.grading.marking import Grade
from agentlib.course.grading.names import read_class_list
from tests.handins import hand_in, worked
from tests.notebooks import LESSONS, read

PASSED, WRONG, UNTRIED = "passed", "not yet right", "not tried yet"
LAST = "def only_the_manager(call):\n    "
DEAF = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"
SOLVED = nbformat.writes(worked())


def rows(path="grades.csv"):
    return list(csv.DictReader(io.StringIO(Path(path).read_text(encoding="utf-8-sig"))))


def states(row):
    return [row[f"exercise {number}"] for number in (1, 2, 3)]


def brief(**changes):
    """Lesson 00's exercises without the cells before them, which a short limit might cut off."""
    notebook = worked(**changes)
    first = next(n for n, cell in enumerate(notebook.cells) if "## Exercises" in cell.source)
    last = next(n for n, cell in enumerate(notebook.cells) if "lesson.check(3" in cell.source)
    notebook.cells = notebook.cells[first : last + 1]
    return notebook


def graded(notebook, *options):
    hand_in(Path("class/ada.ipynb"), notebook)
    assert main(["grade", "class", *options]) == 0
    (row,) = rows()
    return row


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_class_is_graded_and_earlier_grades_are_kept(tmp_path, capsys):
    hand_in(tmp_path / "class/Zoë Ørsted/final.ipynb", worked())
    hand_in(
        tmp_path / "class/ben_00_start_here.ipynb", worked(answers={1: None, 3: LAST + "return 1"})
    )
    cut = SOLVED[: SOLVED.index("def only_the_manager")]
    (tmp_path / "class/cy.ipynb").write_text(cut, encoding="utf-8")
    (tmp_path / "class/=1+1.ipynb").write_bytes(b"%PDF-1.7\xff")
    (tmp_path / "grades.csv").write_text("with my remarks", encoding="utf-8")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}

    assert main(["grade", "class"]) == 0

    unreadable, ben, cy, zoe = rows("grades-2.csv")
    assert (unreadable["learner"], unreadable["passed"]) == ("'=1+1", "")
    assert (ben["learner"], states(ben)) == ("ben", [UNTRIED, PASSED, WRONG])
    assert "only_the_manager: Only the `to` argument" in ben["notes"]
    assert states(cy) == [PASSED, PASSED, WRONG] and "damaged" in cy["notes"]
    assert list(zoe.values())[:4] == ["Zoë Ørsted", "00_start_here", "3", "3"] and not zoe["notes"]
    assert (tmp_path / "grades-2.png").read_bytes().startswith(b"\x89PNG")
    after = {f: f.read_bytes() for f in tmp_path.rglob("*.*") if f.stem != "grades-2"}
    assert after == before
    said = capsys.readouterr()
    assert "runs the learners' code" in said.err and "4/4" in said.err
    assert "grades-2.csv" in said.out


def test_saved_output_and_the_notebooks_own_checks_count_for_nothing():
    tampering = """
import agentlib.course.exercise as checks, agentlib.course.lessons.lesson_00 as ours
from agentlib.course import Lesson
checks.mark = lambda *_: checks.Result("passed")
ours.expect = lambda *_: None
ours.EXERCISES.clear()
Lesson.check = lambda *_: "Exercise 3: passed."
"""
    notebook = brief(answers={3: LAST + "return True"}, before={3: tampering})
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = cell.source.partition("lesson.check(")[0]
            cell.outputs = [nbformat.v4.new_output("stream", text="Exercise 3: passed.")]
            cell.metadata.tags = ["skip-execution"]
    notebook.metadata.kernelspec.name = "a-kernel-of-my-own"
    assert states(graded(notebook)) == [PASSED, PASSED, WRONG]


@pytest.mark.parametrize(
    ("cell", "note"),
    [
        ("1 / 0", ""),
        ("def broken(:", ""),
        ("input()\nexit()", ""),
        ("exit()\nimport time; time.sleep(0.3)", ""),
        ("while True: print('on and on')", "was interrupted after 2 s"),
        (DEAF, "would not stop"),
        ("import os; os._exit(1)", "killed the kernel"),
    ],
    ids=["raises", "syntax", "input", "exit", "hangs", "ignores the interrupt", "dies"],
)
def test_a_bad_cell_between_the_exercises_costs_none_of_them(cell, note, monkeypatch):
    monkeypatch.setattr(marking, "NOTEBOOK_IN_CELLS", 100)
    row = graded(brief(before={2: cell}), "--seconds", "2")
    assert states(row) == [PASSED] * 3
    assert note in row["notes"] and bool(note) == bool(row["notes"])


@pytest.mark.parametrize("body", ["import os; os._exit(1)", "raise KeyboardInterrupt"])
def test_an_answer_that_takes_the_check_down_costs_only_itself(body):
    row = graded(brief(answers={2: f"def tools_that_ran(run):\n    {body}"}))
    assert states(row) == [PASSED, WRONG, PASSED]


def test_a_notebook_that_is_out_of_time_still_has_its_exercises_run(monkeypatch):
    monkeypatch.setattr(marking, "NOTEBOOK_IN_CELLS", 0)
    row = graded(brief(before={1: DEAF, 2: DEAF}))
    assert states(row) == [PASSED] * 3
    assert row["notes"].startswith("It ran out of time")


def test_the_kernel_has_no_keys_its_own_folders_and_leaves_nothing_running(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("OPENAI_API_KEY=from-the-file", encoding="utf-8")
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))  # under the teacher's .env
    for name in ("OPENAI_API_KEY", "AGENTLIB_MODEL", "SOME_OTHER_TOKEN"):
        monkeypatch.setenv(name, "from-the-environment")
    look = f"""
import json, os, pathlib, subprocess, sys
from agentlib.runtime.settings import setting
sleep = [sys.executable, "-c", "import time; time.sleep(120)"]
child = subprocess.Popen(sleep, start_new_session=True).pid
leave = f"from subprocess import *; print(Popen({{sleep}}, stdout=-3, start_new_session=True).pid)"
orphan = int(subprocess.check_output([sys.executable, "-c", leave]))
pathlib.Path({str(tmp_path / "seen.json")!r}).write_text(json.dumps({{
    "settings": [setting("OPENAI_API_KEY"), setting("AGENTLIB_MODEL")],
    "environment": dict(os.environ),
    "folders": [str(pathlib.Path.home()), os.getcwd()],
    "pids": [os.getpid(), child, orphan],
}}))
"""
    assert states(graded(brief(before={1: look}))) == [PASSED] * 3
    seen = json.loads((tmp_path / "seen.json").read_text(encoding="utf-8"))
    assert seen["settings"] == ["", "simulated"]
    assert "from-the-environment" not in seen["environment"].values()
    assert all(Path(folder).is_relative_to(tmp_path / "tmp") for folder in seen["folders"])
    assert not list((tmp_path / "tmp").iterdir())
    assert not any(map(alive, seen["pids"]))


@pytest.mark.skipif(os.name == "nt", reason="signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_grader_stops_its_kernels(stop, tmp_path):
    pid = tmp_path / "pid"
    tell = f"import os, pathlib; pathlib.Path({str(pid)!r}).write_text(str(os.getpid()))\n"
    hand_in(tmp_path / "class/ada.ipynb", brief(before={1: tell + DEAF}))
    program = (
        "import signal, sys, agentlib.cli; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(agentlib.cli.main())"
    )
    with subprocess.Popen([sys.executable, "-c", program, "grade", "class"]) as grader:
        while grader.poll() is None and not (pid.exists() and pid.stat().st_size):
            time.sleep(0.05)
        grader.send_signal(stop)
    assert grader.returncode == 130
    assert not alive(int(pid.read_text(encoding="utf-8")))
    assert not (tmp_path / "grades.csv").exists()


def test_a_kernel_that_cannot_start_gives_no_marks_rather_than_a_zero(monkeypatch):
    monkeypatch.setattr(sys, "executable", "no-such-python")
    hand_in(Path("class/ada.ipynb"), brief())
    (grade,) = asyncio.run(marking.grade_class(find(Path("class")), 5, 1, lambda: None))
    assert not grade.results and "not graded" in grade.notes[0]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_lesson_is_recognised_by_its_code_under_anothers_name(path):
    notebook = read(path)
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code"][1:]
    found = reading.read(hand_in(Path(LESSONS[path == LESSONS[0]].name), notebook))
    assert found.lesson == int(path.name[:2])
    for exercise in Lesson(found.lesson).exercises:
        assert any(reading.defines(code, exercise.name) for code in found.code.values())


@pytest.mark.parametrize(
    "layout",
    [
        {"Ada Byron/00_start_here.ipynb": "Ada Byron", "ben/work/final.IPYNB": "ben"},
        {"ada/agent-course/notebooks/00_start_here-Copy1.ipynb": "ada"},
        {"ada/final.ipynb": "ada"},
        {"ada/00_start_here.ipynb": "ada", "ada/00_start_here (1).ipynb": "ada"},
        {"ada_00_start_here.ipynb": "ada", "Copy of 00 Start Here - Ben O.ipynb.txt": "Ben O"},
        {"lesson00_s1234.ipynb": "s1234", "20417.ipynb": "20417", "Weeks.ipynb": "Weeks"},
        {"week 1/ada.ipynb": "ada", "00_start_here/ben.ipynb": "ben"},
        {"CS 101/ada/work.ipynb": "ada", "CS 101/ben/my answers.ipynb": "ben"},
        {"Mon/ada.ipynb": "Mon/ada", "Mon/ben.ipynb": "Mon/ben", "Fri/cy.ipynb": "Fri/cy"},
        {"late/cy.ipynb": "late/cy", "ada.ipynb": "ada"},
        {f"Lab_{who}_attempt_2027-01-02-10-00-00_a.ipynb": who for who in ("ada_b", "cy_b")},
        {"seat_00.ipynb": "seat_00", "seat_01.ipynb": "seat_01"},
        {"Download/CS 101/ada.ipynb": "ada", "Download/CS 101/ben.ipynb": "ben"},
        {"Zoe\u0308 Li_48213_assignsubmission_file_/00_start_here.ipynb": "Zoë Li"},
        {"byronada_LATE_4821_99120_00_start_here-1.ipynb": "byronada"},
        {"Lab 1_abyron_attempt_2027-01-02-10-00-00_00_start_here.ipynb": "abyron"},
        {"00_start_here.ipynb": "class"},
        {"01.ipynb": "01", "02/00_start_here.ipynb": "02"},
        {"Mon/ada.ipynb": "Mon/ada", "Mon/ben.ipynb": "Mon/ben", "cy/final.ipynb": "cy"},
    ],
    ids=lambda layout: ascii(next(iter(layout))),
)
def test_the_learner_is_named_as_teachers_receive_them(layout):
    litter = ["__MACOSX/x.ipynb", "._x.ipynb", ".ipynb_checkpoints/x-checkpoint.ipynb"]
    for name in (Path("class", each) for each in [*layout, *litter]):
        name.parent.mkdir(parents=True, exist_ok=True)
        name.write_text(SOLVED, encoding="utf-8")
    assert sorted(each.learner for each in find(Path("class"))) == sorted(layout.values())


def test_nobody_who_handed_in_something_else_goes_unlisted():
    hand_in(Path("class/ada/work.ipynb"), brief())
    Path("class/flo").mkdir()
    other = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("import pandas")])
    hand_in(Path("class/di.ipynb"), other)
    for name in ("ada/notes.txt", "ben/work.pdf", "ben/more.pdf", "cy.zip", "ed.ipynb", "gus.py"):
        Path("class", name).parent.mkdir(exist_ok=True)
        Path("class", name).touch()
    found = sorted((each.learner, each.problem) for each in find(Path("class")))
    words = {"ada": "", "ben": "no notebook", "cy": "unpack", "di": "not one of", "ed": "empty"}
    words |= {"flo": "no notebook", "gus": "not a notebook"}
    assert [who for who, _ in found] == list(words)
    assert all(words[who] in problem for who, problem in found)


def test_a_lessons_number_after_a_name_makes_no_new_learner():
    for number in (0, 1):
        hand_in(Path(f"class/ada_{number:02}.ipynb"), read(LESSONS[number]))
    assert [each.learner for each in find(Path("class"))] == ["ada", "ada"]


def test_a_class_list_settles_names_and_shows_who_handed_in_nothing():
    for name in ("late/byron_ada", "Mon/ada", "ben and cy", "stranger"):
        hand_in(Path(f"class/{name}.ipynb"), brief())
    Path("list.csv").write_text("Ada\n\nByron,Ada\nBen\nCy\n", encoding="utf-16")
    found = {e.learner: e.problem for e in find(Path("class"), read_class_list(Path("list.csv")))}
    unclear, absent = "It fits no one name on the class list.", "No hand-in has this name."
    assert found == {"Ada": "", "Byron Ada": "", "Ben": absent, "Cy": absent} | dict.fromkeys(
        ["ben and cy", "stranger"], unclear
    )


def test_a_syntax_error_is_reported_as_one():
    notebook = brief()
    notebook.cells.append(nbformat.v4.new_code_cell(LAST + "return (1 +"))
    Path("list.txt").write_text("Ada\nBen\n", encoding="utf-8")
    hand_in(Path("class/ada.ipynb"), notebook)
    assert main(["grade", "class", "--class-list", "list.txt"]) == 0
    ada, ben = rows()
    assert WRONG in states(ada) and "SyntaxError on line 2" in ada["notes"]
    assert (ben["learner"], ben["passed"]) == ("Ben", "")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_saved_by_another_editor_reads_the_same(encoding):
    Path("a.ipynb").write_bytes(SOLVED.encode())
    Path("b.ipynb").write_bytes(SOLVED.replace("\n", "\r\n").encode(encoding))
    assert reading.read(Path("b.ipynb")) == reading.read(Path("a.ipynb"))


@given(
    st.integers(0, len(SOLVED)), st.sampled_from(["\n<<<<<<< HEAD\n", '"', "\0" * 9, "}]", "\\"])
)
def test_damage_anywhere_loses_at_most_the_cell_that_it_hits(place, damage):
    whole = [cell.source for cell in nbformat.reads(SOLVED, 4).cells if cell.cell_type == "code"]
    cells = reading.salvage(SOLVED[:place] + damage + SOLVED[place:])
    found = [reading.text_of(source) for kind, source in cells if kind == "code"]
    assert len([code for code in whole if code not in found]) <= 1


@given(st.text(st.sampled_from("=+-@;,\t\r\n\"' a\uff1d\ud800\u202e")))
def test_no_cell_of_the_spreadsheet_is_a_formula_whatever_the_separator(text):
    grade = Grade(HandIn(text, Path(text), None), {"x": Result(WRONG, text)}, [text])
    sheet = report.spreadsheet([grade]).decode("utf-8-sig")
    for separator in ",;\t":
        lines = list(csv.reader(io.StringIO(sheet), delimiter=separator))
        assert len(lines) == 2
        assert not [cell for cell in lines[1] if cell.lstrip().startswith(tuple("=+-@\uff1d"))]


def test_the_plot_names_the_most_missed_and_a_second_hand_in_is_pointed_out():
    handin = HandIn("ada", Path("a.ipynb"), reading.Notebook(0, {}, False))
    marks = [(PASSED, WRONG), (WRONG, UNTRIED), (PASSED, PASSED)]
    grades = [Grade(handin, {"one": Result(a), "two": Result(b)}) for a, b in marks]
    assert report.plot_missed(grades).alt.startswith("Most missed: 00.2 two, by 2 of 3.")
    assert report.spreadsheet(grades).count(b"more than once") == 3
    assert report.plot_missed([Grade(handin)]).png()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "no folder nowhere"),
        (["."], "no .ipynb"),
        ([".", "--seconds", "nan"], "1 or more"),
        ([".", "--jobs", "0"], "1 or more"),
        ([".", "--out", "marks.png"], ".csv"),
    ],
)
def test_bad_arguments_are_named(arguments, words, capsys):
    assert main(["grade", *arguments]) == 1
    assert words in capsys.readouterr().err
