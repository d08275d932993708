"""Test an agent: run it on fixed tasks, each in a fresh folder, and count what passes.

def says_four(run, trial):
    return "4" in (run.answer or "") or f"It said {run.answer!r}."

tasks = [Task("sum", "What is 2 + 2?", [says_four])]
results = evaluate({"mine": lambda trial: Agent(model)}, tasks, repeats=5)
results.score("mine").interval
"""

from agentlib.evals.results import Result, Results, Score, wilson
from agentlib.evals.runner import Build, evaluate
from agentlib.evals.task import Check, Task, Trial, finished, waited

__all__ = [
    "Build",
    "Check",
    "Result",
    "Results",
    "Score",
    "Task",
    "Trial",
    "evaluate",
    "finished",
    "waited",
    "wilson",
]
