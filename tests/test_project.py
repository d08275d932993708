"""Lesson 18: a rubric for any subject, and the script that a learner takes away."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from agentlib.course import Lesson, cells
from agentlib.course.rubric import lines, rubric
from agentlib.course.script import save_script, write_unless_edited
from agentlib.scenarios.quotes import Outbox
from tests.notebooks import LESSONS, ROOT, copy_course, execute, read, words
from tests.servers import Says, playing

SHOPPING = Lesson(18).solution_file(3).read_text(encoding="utf-8")
STARTERS = sorted((ROOT / "data" / "starters").glob("*.py"))


def project_in(code):
    return cells.run(code, {"__name__": "__main__"})["project"]


@pytest.mark.parametrize("file", STARTERS, ids=lambda file: file.stem)
def test_each_starter_meets_every_line(file):
    found = lines(project_in(file.read_text(encoding="utf-8")))
    assert len(found) == 8 and [line for line in found if not line.met] == []


@pytest.mark.parametrize(
    ("old", "new", "reasons"),
    [
        ("Agent(model, INSTRUCTIONS,", 'Agent(model, "",', ["`instructions`"]),
        ('"""Put one item on the list."""', "", ["`add` a docstring"]),
        ("@tool(risky=True)", "@tool", ["`add` changes a file"]),
        ("Limits(steps=6)", "Limits(steps=50)", ["still going"]),
        ("Limits(steps=6)", "Limits(), require_approval=False", ["unseen", "`waited`", "pass."]),
        (' and "rice" in run.answer', "", ["run.answer"]),
        ('"rice" in str(run.results("read_list")) and ', "", ["`read_list` does nothing"]),
        ("waited, list_is_right,", "waited,", ["`add` does nothing"]),
        ("if item in read_list():", "if False:", ["Every call works", "`twice` fails"]),
        ('"rice"}), "It was there already."', '"tea"}), "I added tea."', ["so far: 2", "`twice`"]),
    ],
)
def test_a_broken_project_fails_for_the_right_reason(old, new, reasons):
    assert old in SHOPPING
    unmet = [line.why for line in lines(project_in(SHOPPING.replace(old, new))) if not line.met]
    assert len(unmet) == len(reasons), unmet
    assert all(reason in why for reason, why in zip(reasons, unmet, strict=True)), unmet


def test_the_rubric_calls_no_real_model_and_no_risky_tool_that_was_denied(monkeypatch):
    with playing(Says("No.")) as server:
        monkeypatch.setenv("AGENTLIB_MODEL", "chat:paid")
        monkeypatch.setenv("AGENTLIB_BASE_URL", server.url)
        code = SHOPPING.replace("lambda _: True", "lambda _: False").replace(
            "return Agent(model,",
            "from agentlib import choose_model\n    return Agent(choose_model(),",
        )
        names = cells.run(
            code.replace("        if item in", "        ran.append(item)\n        if item in"),
            {"ran": []},
        )
        rubric(names["project"])
    assert server.requests == [] and names["ran"] == []


def test_the_learners_own_errors_are_shown_as_text():
    code = SHOPPING.replace(
        "    file = folder /", "    raise ValueError('<b>')\n    file = folder /"
    )
    shown = rubric(project_in(code))
    assert repr(shown) == "0 of 8 lines are met." and "&lt;b&gt;" in shown.markup


def test_the_printed_command_runs_the_agent_on_the_learners_loop_and_asks_first(tmp_path):
    folder, notebook = copy_course(tmp_path / "my course"), read(LESSONS[-1])
    [empty, saving] = [
        c for c in notebook.cells if re.search(r"project (= \.\.\.\n|is not)", c.source)
    ]
    empty.source = SHOPPING.replace("Limits(steps=6)", "Limits(steps=6), loop=my_loop")
    execute(notebook, folder)
    command = shlex.split(words(saving)[0].splitlines()[-1])
    assert "def duplicate(" in (folder / "scratch/my_agent.py").read_text(encoding="utf-8")

    def run(typed, **settings):
        options = {"input": typed, "capture_output": True, "encoding": "utf-8", "cwd": tmp_path}
        return subprocess.run(command, env=os.environ | {"PATH": ""} | settings, **options)

    assert "start.py local" in run("").stderr
    listed = folder / "scratch/my_files/list.txt"
    for typed in ("", "no\n", "y\n"):
        assert not listed.exists()
        with playing(Says(calls=[("1", "add", '{"item": "tea"}')]), Says("Done.")) as server:
            done = run(typed, AGENTLIB_MODEL="chat:m", AGENTLIB_BASE_URL=server.url)
        assert (done.returncode, done.stderr) == (0, "") and "Allow it? [y/N]" in done.stdout
    assert listed.read_text(encoding="utf-8") == "tea"


def test_a_script_follows_the_cell_until_the_learner_changes_it(tmp_path):
    file = tmp_path / "mine.py"
    for code in ("one", "two"):
        assert write_unless_edited(file, code, 18).startswith("Wrote")
    file.write_text(mine := file.read_text(encoding="utf-8") + " and mine", encoding="utf-8")
    assert "left alone" in write_unless_edited(file, "three", 18)
    assert file.read_text(encoding="utf-8") == mine


def test_what_a_script_cannot_have_is_named_and_nothing_is_written(tmp_path, monkeypatch):
    code = "def build(folder, model):\n    return lesson.scratch('x')"
    monkeypatch.setattr(cells, "history", lambda: ["lesson = 1", code])
    assert "cannot have lesson" in save_script(cells.run(code, {})["build"], ".", tmp_path / "a.py")
    assert "(folder, model)" in save_script(lambda a, b, c: None, ".", tmp_path / "a.py")
    assert not (tmp_path / "a.py").exists()


def test_a_script_saved_by_the_first_release_still_runs(tmp_path):
    script = tmp_path / "my_agent.py"
    script.write_bytes((ROOT / "tests/samples/my_agent-v1.py").read_bytes())
    command = [sys.executable, script, ROOT / "data" / "quotes"]
    subprocess.run(command, input=b"y\n", capture_output=True, check=True)
    [sent] = Outbox(tmp_path / "outbox").messages()
    assert "12 payments of about 98.33" in sent.get_content()


def test_the_guides_examples_run(capsys):
    page = (ROOT / "docs" / "your-own-agent.md").read_text(encoding="utf-8")
    cells.run("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})
    assert capsys.readouterr().out.endswith("I added tea.\nIt passed.\n") and "quote" not in page
