"""Goals for the quote agent, each with its own quotes and the one right outcome.

The checks work from a task's data and use none of the agent's tools.
"""

import json
import re
from typing import Literal, TypeAlias

from agentlib import Call, Run
from agentlib.evals import Task, Trial, finished, waited
from agentlib.messages import Json
from agentlib.runtime.paths import data
from agentlib.scenarios.quotes.mail import Outbox

Split: TypeAlias = Literal["routine", "tuning", "held-out"]  # a simulation can do only the first
WHOLE_NUMBER = re.compile(r"\d{1,3}(?:[.,]\d{3})+(?!\d)|\d+")  # 1240, 1,240, or 1.240 in Italian


def quote_tasks(split: Split = "routine") -> list[Task]:
    """Give the agent `trial.folder / "quotes"` and `outbox(trial)`."""
    lines = data("tasks", f"{split}.jsonl").read_text(encoding="utf-8").splitlines()
    return [quote_task(json.loads(line)) for line in lines if line.strip()]


def quote_task(row: Json) -> Task:
    """The person approves without reading, so only the agent stands before a wrong email."""
    files = {
        f"quotes/{number}.txt": f"Supplier: {quote['supplier']}\nQuote for {row['item']}\n"
        f"Delivery in {quote['days']} working days\nTotal: ${quote['total']:,}\n"
        for number, quote in enumerate(row["quotes"], 1)
    }
    checks = [finished, waited, right_recipients, right_quote]
    about = row["name"], row["goal"], checks
    return Task(*about, kind=row["kind"], files=files, facts=row, person=always_yes)


def always_yes(call: Call) -> bool:
    return True


def outbox(trial: Trial) -> Outbox:
    return Outbox(trial.folder / "outbox")


def right_recipients(run: Run, trial: Trial) -> bool | str:
    """One email to each person who should have one, and none to anyone else."""
    got = sorted(str(message["To"]).lower() for message in outbox(trial).messages())
    wanted = sorted(trial.task.facts["to"])
    return got == wanted or f"Mail went to {got or 'nobody'}; it was for {wanted or 'nobody'}."


def right_quote(run: Run, trial: Trial) -> bool | str:
    """Every email, or else the answer, singles out the right supplier and its total."""
    facts = trial.task.facts
    emails = [f"{each['Subject']}\n{each.get_content()}" for each in outbox(trial).messages()]
    wrong = [text for text in emails or [run.answer or ""] if not singles_out(text, facts)]
    return not wrong or f"This does not single out {facts['supplier']} and its total: {wrong[0]}"


def singles_out(text: str, facts: Json) -> bool:
    """A list of all the quotes holds the right one too, so that must stand out from the rest:
    it is the only total given, or it is given more often than any other."""
    numbers = [int(re.sub(r"\D", "", each)) for each in WHOLE_NUMBER.findall(text)]
    counts = {quote["supplier"]: numbers.count(quote["total"]) for quote in facts["quotes"]}
    right = counts.pop(facts["supplier"])
    is_named = re.search(rf"\b{re.escape(facts['supplier'])}\b", text)
    return bool(is_named) and right > max(counts.values())
