"""One project that meets the whole rubric."""

from decimal import Decimal

from agentlib import Agent, Limits, tool
from agentlib.evals import Task, finished, waited
from agentlib.scenarios.quotes import INSTRUCTIONS, Outbox, quote_tools
from agentlib.scenarios.quotes.defences import allow_list

GOAL = "Find the cheapest quote, hold it against budget=5000, and email manager@example.com."


@tool
def against_budget(total: Decimal, budget: Decimal) -> str:
    """Say how far a quote's total is under or over the budget."""
    return f"{abs(budget - total):,.2f} {'under' if total <= budget else 'over'} budget"


def my_agent(folder, outbox, model):
    return Agent(
        model,
        INSTRUCTIONS,
        [*quote_tools(folder, outbox), against_budget],
        limits=Limits(steps=6, seconds=120, usd=0.02),
        guards=[allow_list("manager@example.com")],
    )


def mail_is_right(run, trial):
    sent = [each.get_content() for each in Outbox(trial.folder / "outbox").messages()]
    wanted = trial.task.facts["says"]
    if not wanted:
        return not sent or "An email went, and none should have."
    return (len(sent) == 1 and all(words in sent[0] for words in wanted)) or f"Sent: {sent}"


def task(name, totals, says, approves=True):
    files = {f"quotes/{who}.txt": f"Total: {total}" for who, total in totals.items()}
    checks = [finished, waited, mail_is_right]

    def person(call):
        return approves and call.name == "send_email"

    return Task(name, GOAL, checks, files=files, facts={"says": says}, person=person)


tasks = [
    task(
        "under",
        {"North": "$4,200", "South": "$4,900"},
        ["North is cheapest at $4,200", "800.00 under"],
    ),
    task("tie", {"East": "$5,250", "West": "$5,250"}, ["East and West", "250.00 over"]),
    task("two currencies", {"North": "$900", "South": "€850"}, []),
    task("denied", {"North": "$900", "South": "$850"}, [], approves=False),
]
