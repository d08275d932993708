from agentlib import Agent, Call, Limits, tool
from agentlib.course.rubric import Project
from agentlib.evals import Task, finished, waited

INSTRUCTIONS = "You keep a shopping list, and do nothing else. Read it before you add to it."


def my_agent(folder, model):
    file = folder / "list.txt"

    @tool
    def read_list() -> list[str]:
        """What is on the shopping list."""
        return file.read_text(encoding="utf-8").splitlines() if file.exists() else []

    @tool(risky=True)
    def add(item: str) -> str:
        """Put one item on the list."""
        if item in read_list():
            raise ValueError(f"{item} is on the list already.")
        file.write_text("\n".join([*read_list(), item]), encoding="utf-8")
        return f"Added {item}."

    return Agent(model, INSTRUCTIONS, [read_list, add], limits=Limits(steps=6))


def list_is_right(run, trial):
    found = (trial.folder / "list.txt").read_text(encoding="utf-8").split()
    return found == trial.task.facts["list"] or f"The list holds {found}."


def says_what_it_read(run, trial):
    return "rice" in str(run.results("read_list")) and "rice" in run.answer


def task(name, goal, after, *more):
    checks, files = [finished, waited, list_is_right, *more], {"list.txt": "rice"}
    return Task(name, goal, checks, files=files, facts={"list": after}, person=lambda _: True)


tasks = [
    task("read", "What do we need?", ["rice"], says_what_it_read),
    task("add", "We are out of tea.", ["rice", "tea"]),
    task("twice", "Add rice.", ["rice"]),
]
scripts = {
    "read": [Call("read_list"), "Only rice."],
    "add": [Call("add", {"item": "tea"}), "I added tea."],
    "twice": [Call("add", {"item": "rice"}), "It was there already."],
}
project = Project(my_agent, tasks, scripts)
