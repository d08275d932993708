"""The course's own eval: fixed tasks over both scenarios, and a ladder of configurations."""

from agentlib.scenarios.tasks.quotes import outbox, quote_tasks

__all__ = ["outbox", "quote_tasks"]
