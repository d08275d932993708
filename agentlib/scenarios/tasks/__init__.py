"""The course's own eval: fixed tasks over both scenarios, and a ladder of configurations."""

from agentlib.evals import Task
from agentlib.scenarios.tasks.files import Split
from agentlib.scenarios.tasks.gifts import checkout, gift_tasks, orders
from agentlib.scenarios.tasks.quotes import outbox, quote_tasks

__all__ = ["checkout", "course_tasks", "gift_tasks", "orders", "outbox", "quote_tasks"]


def course_tasks(split: Split = "tuning") -> list[Task]:
    return [*quote_tasks(split), *gift_tasks(split)]
