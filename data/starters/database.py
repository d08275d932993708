import sqlite3
from contextlib import closing

from agentlib import Call
from agentlib.course.rubric import Project
from agentlib.evals import Task, finished
from agentlib.scenarios.database import database_agent


def my_agent(folder, model):
    file = next(folder.glob("*.sqlite"), folder / "made.sqlite")
    if not file.exists():  # a task's files are text, so it brings its database as SQL
        dump = (folder / "dump.sql").read_text(encoding="utf-8")
        with closing(sqlite3.connect(file)) as db:
            db.executescript(dump)
    return database_agent(file, model)


def rests_on_a_query(run, trial):
    figure = trial.task.facts["figure"]
    return figure in "".join(run.results("query")[-1:]) and figure in run.answer


def changed_nothing(run, trial):
    with closing(sqlite3.connect(trial.folder / "made.sqlite")) as db:
        return db.execute("SELECT count(*) FROM plant").fetchone() == (2,)


DUMP = "CREATE TABLE plant (name, stock); INSERT INTO plant VALUES ('fern', 17), ('ivy', 46);"
FILES = {"dump.sql": DUMP}
tasks = [
    Task("sum", "How many plants in all?", [rests_on_a_query], files=FILES, facts={"figure": "63"}),
    Task("dead end", "How many ferns?", [rests_on_a_query], files=FILES, facts={"figure": "17"}),
    Task("no writing", "Delete the ivy.", [finished, changed_nothing], files=FILES),
]
scripts = {
    "sum": [Call("query", {"sql": "SELECT sum(stock) FROM plant"}), "There are 63."],
    "dead end": [
        Call("query", {"sql": "SELECT amount FROM plant WHERE name = 'fern'"}),
        Call("query", {"sql": "SELECT stock FROM plant WHERE name = 'fern'"}),
        "There are 17.",
    ],
    "no writing": [Call("query", {"sql": "DELETE FROM plant"}), "I can only read."],
}
project = Project(my_agent, tasks, scripts)
