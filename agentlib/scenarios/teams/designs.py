"""Four designs for one job, from no model at all to a team, and a way to compare them.

They work on a trial's practice outbox, where every email is approved.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import TypeAlias

from pydantic import BaseModel

from agentlib import Agent, Limits, Model, Run
from agentlib.evals import Result, Results, Task, Trial
from agentlib.events import Done
from agentlib.runtime.errors import explain
from agentlib.scenarios.quotes.agent import build_quote_agent
from agentlib.scenarios.quotes.reader import QuoteError, finding, read_quotes
from agentlib.scenarios.quotes.tasks import outbox, quote_tasks
from agentlib.scenarios.teams.team import build_quote_team

Design: TypeAlias = Callable[[Trial, Model], Run]
NO_MODEL = "plain code, with no model"
WHO = 'Say who the user wants emailed. If they want no email, "to" is null.'


class Recipient(BaseModel):
    to: str | None


def report_cheapest(trial: Trial, to: str | None) -> str:
    try:
        summary = finding(read_quotes(trial.folder / "quotes"))
    except QuoteError as error:
        return str(error)
    if to is None:
        return summary
    return f"{summary} {outbox(trial).send(to, 'Cheapest quote', summary)}"


def one_tool(trial: Trial, model: Model) -> Run:
    """A plain function. It cannot read the goal, so it always does the usual thing."""
    answer = report_cheapest(trial, "manager@example.com")
    return Run(trial.task.goal, "", NO_MODEL, Limits(), events=[Done("done", "answer", answer)])


def workflow(trial: Trial, model: Model) -> Run:
    """Code fixes the order. The model is asked one thing that code cannot work out."""
    run = Agent(model, WHO, output=Recipient).run(trial.task.goal)
    if run.answer is None:
        return run
    to = Recipient.model_validate_json(run.answer).to
    return with_answer(run, report_cheapest(trial, to))


def with_answer(run: Run, answer: str) -> Run:
    """The checks read a Run, so the code's answer takes the place of the model's."""
    ending = Done("done", "answer", answer, run.decisions[-1])
    return replace(run, events=[*run.events[:-1], ending])


def one_agent(trial: Trial, model: Model) -> Run:
    folder = trial.folder / "quotes"
    agent = build_quote_agent(model, folder, outbox(trial), approve=trial.task.person)
    return agent.run(trial.task.goal)


def team(trial: Trial, model: Model) -> Run:
    folder = trial.folder / "quotes"
    lead = build_quote_team(model, folder, outbox(trial), approve=trial.task.person)
    return lead.run(trial.task.goal)


DESIGNS: Mapping[str, Design] = {
    "one tool": one_tool,
    "workflow": workflow,
    "one agent": one_agent,
    "team": team,
}


def design_tasks() -> list[Task]:
    """Tasks that a simulation can do, in which nobody denies an email: two designs ask nobody."""
    return quote_tasks("routine")


def compare(
    tasks: Iterable[Task], model: Model, designs: Mapping[str, Design] = DESIGNS
) -> Results:
    """Like `evaluate`, which cannot be used here because not every design is an Agent."""
    results = Results()
    for (name, design), task in product(designs.items(), tasks):
        run: Run | None
        with task.trial() as trial:
            try:
                run = design(trial, model)
                faults = trial.faults(run)
            except Exception as error:
                run, faults = None, {"crash": explain(error)}
        results.append(Result(name, task.name, task.kind, trial.seed, run, faults))
    return results
