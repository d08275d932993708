"""Lesson 18's project: the learner's own tool, the rubric and the script."""

import runpy
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from agentlib import tool
from agentlib.course.rubric import Project, assess, rubric
from agentlib.course.script import save_script
from agentlib.runtime.paths import data
from agentlib.scenarios.project import simulated_model
from agentlib.scenarios.quotes import GOAL, Outbox, quote_agent, quote_tools
from tests.notebooks import LESSONS, ROOT, copy_course, execute, read

SOLUTION = (ROOT / "notebooks/solutions/18_your_own_agent/project.py").read_text(encoding="utf-8")
[LESSON] = [path for path in LESSONS if path.name.startswith("18")]


def load(old="", new=""):
    assert old in SOLUTION
    file = Path(f"cell{len(list(Path().iterdir()))}.py").absolute()
    file.write_text(SOLUTION.replace(old, new), encoding="utf-8")
    return runpy.run_path(str(file))


def unmet(names, folder=None):
    project = Project(names["my_agent"], names["GOAL"], names["tasks"], folder or data("quotes"))
    return {line.asks: line.why for line in assess(project) if not line.met}


def run_with(own, goal, outbox):
    tools = [*quote_tools(outbox=outbox), own]
    return quote_agent(model=simulated_model(), tools=tools, approve=lambda call: True).run(goal)


def test_a_new_tool_gets_arguments_from_the_goal_the_quote_and_its_defaults(outbox):
    @tool
    def odd(
        supplier: str, total: Decimal, city: str, code: str, n: list[int], rate: float, k: int = 7
    ) -> str:
        return f"{supplier}|{total}|{city}|{code}|{n}|{rate}|{k}"

    run = run_with(odd, f'{GOAL} Use city="New York", code=12, n=[1, 2] and rate = 0.5.', outbox)
    told = "odd: B|1180.00|New York|12|[1, 2]|0.5|7"
    assert told in run.answer
    assert told in outbox.messages()[0].get_content()


def test_an_argument_that_nothing_gives_is_asked_for(outbox):
    @tool
    def share(people: int) -> int:
        return people

    assert "Put people=... in the goal" in run_with(share, GOAL, outbox).answer
    assert outbox.messages() == []


def test_a_condition_is_refused_unless_a_new_tool_deals_with_it(outbox):
    @tool
    def cover(supplier: str) -> str:
        """Look up a supplier's warranty."""
        return "two years"

    assert "cover: two years" in run_with(cover, f"{GOAL} Add the warranty.", outbox).answer
    assert "I am a simulation" in run_with(cover, f"{GOAL} Go by rating.", outbox).answer


@pytest.mark.parametrize("folder", ["quotes", "messy_quotes"])
def test_the_worked_project_meets_every_line(folder):
    assert unmet(load(), data(folder)) == {}


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        (", against_budget]", "]", "tool of your own", "only the lesson's tools"),
        ('    """Say how', '    # """', "tool of your own", "docstring"),
        ("budget=5000", "the budget", "tool of your own", "Put budget=..."),
        ("abs(budget - total)", "total / 0", "tool of your own", "DivisionByZero"),
        ('return f"{abs', 'f"{abs', "tool of your own", "no useful result"),
        ("steps=6, seconds=120, usd=0.02", "", "limits", "defaults"),
        ("steps=6", "steps=5000", "limits", "Lower `steps`"),
        ("steps=6", "steps=2", "right finding", "Limits.steps"),
        ("limits=", "require_approval=False, limits=", "waits", "unasked"),
        ("limits=", "approve=lambda call: True, limits=", "waits", "Leave `approve=` out"),
        ("limits=", "safe_mode=True, limits=", "waits", "never asked"),
        ('allow_list("manager@example.com")', "", "stranger", "Add a guard"),
        ('allow_list("manager@example.com")', "allow_list()", "stranger", "right person"),
        ("800.00 under", "700.00 under", "or more tasks", "under fails `mail_is_right`"),
        ("tasks = [", "tasks = []\n_ = [", "or more tasks", "no tasks"),
        (", mail_is_right]", "]", "wrong figure", "No task went"),
        (", mail_is_right]", "]", "tool breaking", "No task went"),
        ("waited, mail_is_right]", "]", "approval turned off", "`waited`"),
        ("return Agent(", "Agent(", "right finding", "must return an Agent"),
        ("        INSTRUCTIONS,", "        oops,", "right finding", "NameError"),
    ],
)
def test_the_rubric_says_what_is_missing(old, new, line, words):
    [why] = [why for asks, why in unmet(load(old, new)).items() if line in asks]
    assert words in why


def test_copies_of_one_task_are_one_task():
    names = load()
    names["tasks"] = [replace(names["tasks"][0], name=name) for name in "abc"]
    assert "1 different task." in unmet(names)["It passes 3 or more tasks"]


def test_the_rubric_reports_a_troubled_file_as_text(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "a&b.txt").write_text("No price yet.", encoding="utf-8")
    names = load()
    assert "a&amp;b.txt" in rubric(names["my_agent"], names["GOAL"], names["tasks"], folder).markup


def test_the_rubric_uses_no_outbox_or_risky_tool_of_the_learners():
    names = load("quote_tools(folder, outbox)", "quote_tools(folder)")
    build, bought = names["my_agent"], []

    @tool(risky=True)
    def buy(supplier: str) -> str:
        """Place the order."""
        bought.append(supplier)
        return "Bought."

    def buyer(*parts):
        return replace(build(*parts), tools=[*build(*parts).tools, buy])

    assert unmet(names | {"my_agent": buyer}) == {}
    assert bought == []
    assert not Path("outbox").exists()


def python(script, *arguments, typed=""):
    command = [sys.executable, "-X", "utf8", str(script), *arguments]
    return subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", timeout=120)


def test_the_lessons_script_runs_outside_jupyter_and_asks_before_it_sends(tmp_path):
    folder = copy_course(tmp_path / "course")
    execute(read(LESSON), folder)
    script, outbox = folder / "scratch/my_agent.py", Outbox(folder / "scratch/outbox")
    for typed in ("", "\n", "no\n"):
        done = python(script, typed=typed)
        assert (done.returncode, done.stderr) == (0, "")
        assert "Allow it? [y/N]" in done.stdout
        assert "No email was sent" in done.stdout
        assert outbox.messages() == []

    asked = python(script, str(data("quotes")), typed="y\n").stdout.partition("Allow it?")[0]
    assert "b.txt, line 4" in asked
    [sent] = outbox.messages()
    for words in ("B is cheapest at $1,180", "12 payments of about 98.33"):
        assert words in asked
        assert words in sent.get_content()

    missing = python(script, "nowhere")
    assert (missing.returncode, missing.stderr) == (1, "nowhere: no such file or folder\n")


def test_the_script_asks_even_if_the_cell_turned_approval_off():
    save_script(
        load("limits=", "require_approval=False, limits=")["my_agent"], data("quotes"), "a.py"
    )
    assert "No email was sent" in python("a.py").stdout
    assert Outbox("outbox").messages() == []


def test_the_script_passes_on_the_answer_to_a_question():
    names = load('"""One project', 'from agentlib import ask_user\n"""One project')
    cell = Path(names["__file__"])
    text = cell.read_text(encoding="utf-8").replace("against_budget]", "ask_user]")
    cell.write_text(text.replace("budget=5000", "question=When"), encoding="utf-8")
    save_script(runpy.run_path(str(cell))["my_agent"], data("quotes"), "a.py")
    assert python("a.py", typed="Friday\ny\n").returncode == 0
    assert "ask_user: Friday" in Outbox("outbox").messages()[0].get_content()


def test_a_suite_can_notice_that_a_risky_tool_is_no_longer_asked_for():
    names = load("@tool", "@tool(risky=True)")

    def asked(run, trial):
        return "against_budget" in [call.name for d in run.decisions for call in d.reply.calls]

    names["tasks"] = [replace(names["tasks"][0], checks=[asked])]
    assert not {"It calls a tool of your own", "The suite notices your tool breaking"} & set(
        unmet(names)
    )


@pytest.mark.parametrize(
    "change",
    [lambda text: text + b"# mine\n", lambda text: b"# \xe9\n" + text, lambda text: b"x = 1"],
)
def test_a_script_follows_the_cell_until_the_learner_changes_it(change):
    file = Path("agent.py")
    save_script(load()["my_agent"], "quotes", file)
    assert save_script(load("steps=6", "steps=8")["my_agent"], "quotes", file) == "Wrote agent.py."
    assert b"steps=8" in file.read_bytes()
    file.write_bytes(edited := change(file.read_bytes()))
    assert "left alone" in save_script(load()["my_agent"], "quotes", file)
    assert file.read_bytes() == edited


def test_a_name_from_another_cell_is_reported_and_nothing_is_written():
    names = load("abs(budget - total)", "display(RATE * helper(total))")
    assert "RATE, display, helper in the same cell" in save_script(names["my_agent"], ".", "a.py")
    assert not Path("a.py").exists()


def test_a_suite_that_already_fails_is_not_told_to_add_checks():
    names = load()
    names["tasks"] = [replace(task, checks=[lambda run, trial: False]) for task in names["tasks"]]
    assert "pass first" in unmet(names)["The suite notices a wrong figure"]
