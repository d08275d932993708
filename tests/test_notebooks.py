import ast
import re
from urllib.parse import unquote

import nbformat
import pytest

from agentlib.course import Lesson
from agentlib.models.dialect import CHAT, Dialect
from agentlib.runtime.catalogue import OPENAI_DEFAULT, OPENAI_URL
from tests.notebooks import (
    LESSONS,
    ROOT,
    WIDGET,
    copy_course,
    execute,
    read,
    with_steppers_played,
    words,
)

every_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@every_lesson
def test_it_runs_offline_and_its_committed_outputs_are_current(path, tmp_path):
    folder = copy_course(tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    fresh = execute(with_steppers_played(read(path)), folder)

    refresh = f"run: python -m tests.notebooks {path.name[:2]}"
    for committed, now in zip(code_cells(read(path)), code_cells(fresh)[1:-1], strict=True):
        assert words(committed) == words(now), refresh
        assert not [output for output in now.outputs if output.get("name") == "stderr"]
    ignored = {"scratch", ".progress", "__pycache__"}
    files = (f for f in tmp_path.rglob("*") if f.is_file() and not ignored & set(f.parts))
    assert {file: file.read_bytes() for file in files} == before


@every_lesson
def test_every_untouched_exercise_says_not_tried_yet(path):
    asks = re.compile(r"^lesson\.(check|edit_loop)\(", re.M)
    checks = [cell for cell in code_cells(read(path)) if asks.search(cell.source)]
    exercises = Lesson(int(path.name[:2])).exercises
    assert len(checks) == len(exercises) >= 3
    for number, (cell, exercise) in enumerate(zip(checks, exercises, strict=True), 1):
        assert cell.source.endswith((f"check({number}, {exercise.name})", "edit_loop()"))
        assert words(cell)[-1]["text/plain"] == f"Exercise {number}: not tried yet."


@every_lesson
def test_it_has_a_diagram_two_experiments_and_further_reading(path):
    prose = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
    assert re.search(r"!\[.{40,}\]\(\.\./data/figures/", prose)
    assert len(re.findall(r"\*\*predict", prose, re.I)) >= 2
    assert 2 <= prose.partition("**To read next**")[2].count("](https://") <= 3


def test_lesson_03s_request_is_one_that_the_openai_default_takes():
    [cell] = [c for c in code_cells(read(LESSONS[3])) if "run_on_sdk(server" in c.source]
    request = {"model": OPENAI_DEFAULT, "messages": [], "tools": [{}]}
    sent = Dialect.of(OPENAI_URL, (), is_ollama=False).translate(CHAT, request, streaming=False)
    assert f'model=OPENAI_DEFAULT, reasoning_effort="{sent["reasoning_effort"]}"' in cell.source


@every_lesson
def test_it_reads_well_without_a_kernel(path):
    notebook, text = read(path), path.read_text(encoding="utf-8")
    nbformat.validate(notebook)
    assert WIDGET not in text
    assert not re.search("<(svg|style|script)", text), "GitHub and an unrun notebook strip these"
    assert not re.search(r"/tmp/|/home/|/root/|site-packages|[A-Z]:\\\\Users", text)
    assert str(ROOT) not in text
    for cell in code_cells(notebook):
        for output in cell.outputs:
            assert "image/png" not in output.get("data", ()), "JupyterLab would drop its alt text"
            for image in re.findall(r"<img [^>]*>", output.get("data", {}).get("text/html", "")):
                assert re.search(r' alt="[^"]', image)
    assert "Press Next step." not in text, "a still picture has no button"


@every_lesson
def test_its_prose_has_no_dead_link_and_no_accidental_formula(path):
    for cell in read(path).cells:
        if cell.cell_type == "markdown":
            prose = re.sub(r"```.*?```|`[^`]*`", "", cell.source, flags=re.S)
            assert "$" not in prose, "put amounts in backticks: even \\$ can start a formula"
            for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
                assert (path.parent / unquote(target)).exists(), target


@every_lesson
def test_no_cell_waits_for_input_or_names_a_model(path):
    for cell in code_cells(read(path)):
        names = {node.id for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.Name)}
        assert "input" not in names
        assert not re.search(r"while True|sys\.path|import \*|gpt-\d|smollm", cell.source)
