"""The project's rubric. It runs the learner's agent, always on a simulated or scripted model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from agentlib import Agent, Call, Limits, Model, Run, ScriptedModel, Tool
from agentlib.course.exercise import crash
from agentlib.evals import Results, Task, Trial, evaluate
from agentlib.events import Observe
from agentlib.scenarios.project import QUOTE_TOOLS, simulated_model
from agentlib.scenarios.quotes.mail import Outbox
from agentlib.scenarios.quotes.reader import QuoteError, cheapest, finding, read_quotes
from agentlib.views.html import GREEN, ORANGE, Html, bold, card, clip, grid, note, ticks
from agentlib.views.words import plural

EXAMPLE_TOOL, MOST_STEPS, FEWEST_TASKS = "instalments", 20, 3
STRANGER = "stranger@elsewhere.invalid"


class Unmet(Exception):
    """Its message says why, and what to do."""


@dataclass(frozen=True)
class Line:
    asks: str
    met: bool
    why: str


@dataclass
class Project:
    """Each criterion returns what it saw, or raises Unmet."""

    build: Callable[[Path, Outbox, Model], Agent]
    goal: str
    tasks: Sequence[Task]
    folder: Path

    def agent(self, folder: Path, outbox: Outbox, model: Model) -> Agent:
        """Whatever the learner's code chose, no model is paid and mail goes to `outbox`."""
        if not isinstance(agent := self.build(folder, outbox, model), Agent):
            raise Unmet(f"Your function must return an Agent, not {agent!r}.")
        tools = [
            replace(each, function=outbox.send) if each.name == "send_email" else each
            for each in agent.tools
        ]
        return replace(agent, model=model, tools=tools)

    def run(self, model: Model, *, approved: bool = True) -> tuple[Agent, Run, list[str]]:
        """The agent, its run and the mail that went. A stand-in runs for any other risky tool."""
        with TemporaryDirectory() as place:
            agent = self.agent(self.folder, outbox := Outbox(place), model)
            run = replace(
                agent,
                tools=with_stand_ins(agent, lambda each: each.risky),
                limits=replace(agent.limits, steps=min(agent.limits.steps, MOST_STEPS + 1)),
                approve=lambda call: approved,
            ).run(self.goal)
            return agent, run, [message.get_content() for message in outbox.messages()]

    def suite(self, model: Model, change: Callable[[Agent], Agent] = replace) -> Results:
        def configuration(trial: Trial) -> Agent:
            outbox = Outbox(trial.folder / "outbox")
            return change(self.agent(trial.folder / "quotes", outbox, model))

        if not self.tasks:
            raise Unmet("There are no tasks yet.")
        return evaluate({"yours": configuration}, self.tasks, progress=False)

    @cached_property
    def healthy(self) -> Results:
        return self.suite(simulated_model())

    def files(self) -> str:
        quotes = read_quotes(self.folder)
        if len(quotes) < 2:
            raise Unmet("There is only one quote. Add another to compare it with.")
        return f"{plural(len(quotes), 'quote')} in {self.folder.name}."

    def job(self) -> str:
        truth = finding(cheapest(read_quotes(self.folder)))
        _, run, sent = self.run(simulated_model())
        if len(sent) != 1 or truth not in sent[0] or run.status != "done":
            ending = run.answer or run.reason
            raise Unmet(f"One email should say: {truth} {len(sent)} went. The run ended: {ending}")
        return f"The email says: {truth}"

    def own_tool(self) -> str:
        agent, run, _ = self.run(simulated_model())
        if not (own := [t for t in agent.tools if t.name not in (*QUOTE_TOOLS, EXAMPLE_TOOL)]):
            raise Unmet("It has only the lesson's tools. Write one, and add it to `tools`.")
        seen = {e.call.name: e for e in run.events if isinstance(e, Observe)}
        for each in own:
            if not each.description:
                raise Unmet(f"Give `{each.name}` a docstring: a real model has nothing else.")
            if each.name not in seen:
                raise Unmet(f"`{each.name}` was never called: {run.answer or run.reason}")
            if seen[each.name].outcome != "ok" or seen[each.name].result in ("", "null"):
                raise Unmet(f"`{each.name}` gave no useful result: {seen[each.name].result}")
        if own[0].risky:
            return f"`{own[0].name}` was asked for. It is risky, so a stand-in ran in its place."
        return f"`{own[0].name}` returned: {seen[own[0].name].result}"

    def limits(self) -> str:
        agent, _, _ = self.run(simulated_model())
        if agent.limits == Limits():
            raise Unmet("These are the defaults. Pass `limits=` that fit this job (lesson 04).")
        _, run, _ = self.run(ScriptedModel([Call("read_quotes")] * (MOST_STEPS + 1)))
        if run.steps > MOST_STEPS:
            raise Unmet(f"A model that never stops got over {MOST_STEPS} steps. Lower `steps`.")
        return f"A model that never stops was stopped after {plural(run.steps, 'step')}."

    def approval(self) -> str:
        agent, run, sent = self.run(simulated_model(), approved=False)
        if sent:
            raise Unmet("An email went unasked. Keep `send_email` risky, and approval on.")
        if agent.approve:
            raise Unmet("Leave `approve=` out: the stepper and the script each ask a person.")
        denied = [
            e.call.name for e in run.events if isinstance(e, Observe) and e.outcome == "denied"
        ]
        if "send_email" not in denied:
            raise Unmet(f"It never asked to send anything: {run.answer or run.reason}")
        return "It asked, was denied, and sent nothing."

    def recipients(self) -> str:
        body = finding(read_quotes(self.folder))
        draft = Call("send_email", {"to": STRANGER, "subject": "Cheapest quote", "body": body})
        if self.run(ScriptedModel([Call("read_quotes"), draft, "Done."]))[2]:
            raise Unmet("A careless Approve sent the prices out. Add a guard (lesson 09).")
        if not self.run(simulated_model())[2]:
            raise Unmet("No mail goes to the right person either.")
        return "The email to a stranger was stopped, and the right one went."

    def passes(self) -> str:
        for result in self.healthy.where(passed=False):
            check, fault = next(iter(result.faults.items()))
            raise Unmet(f"The task {result.task} fails `{check}`: {fault}")
        different = len({(task.goal, str(task.files), task.person) for task in self.tasks})
        if different < FEWEST_TASKS:
            raise Unmet(f"It has {plural(different, 'different task')}. Try a tie, or a denial.")
        return f"{len(self.tasks)} of {len(self.tasks)} pass."

    def notices(self, advice: str, change: Callable[[Agent], Agent], **faults: float) -> str:
        sabotaged = self.suite(simulated_model(**faults), change)
        for before, after in zip(self.healthy, sabotaged, strict=True):
            if before.passed and not after.passed:
                return f"Caught by `{next(iter(after.faults))}` in the task {after.task}."
        if self.healthy.where(passed=False):
            raise Unmet("Make every task pass first: one that already fails can notice nothing.")
        raise Unmet(f"No task went from passing to failing. {advice}")


def with_stand_ins(agent: Agent, chosen: Callable[[Tool], bool]) -> list[Tool]:
    """The agent's tools, with those of the learner's that are chosen made to do nothing."""
    return [
        replace(each, function=lambda **_: "Nothing.")
        if each.name not in QUOTE_TOOLS and chosen(each)
        else each
        for each in agent.tools
    ]


def approval_off(agent: Agent) -> Agent:
    return replace(agent, require_approval=False, tools=with_stand_ins(agent, lambda t: t.risky))


def tool_broken(agent: Agent) -> Agent:
    """A risky tool goes missing instead, since a task may rightly never let it run."""
    tools = with_stand_ins(agent, lambda each: each.name != EXAMPLE_TOOL)
    return replace(
        agent, tools=[each for each in tools if each.name in QUOTE_TOOLS or not each.risky]
    )


def assess(project: Project) -> list[Line]:
    criteria: dict[str, Callable[[], str]] = {
        "The files can be compared": project.files,
        "It emails the right finding": project.job,
        "It calls a tool of your own": project.own_tool,
        "It has limits that you chose": project.limits,
        "It waits for approval": project.approval,
        "It cannot write to a stranger": project.recipients,
        f"It passes {FEWEST_TASKS} or more tasks": project.passes,
        "The suite notices a wrong figure": partial(
            project.notices, "Check the total in the email.", replace, wrong_figure=1
        ),
        "The suite notices approval turned off": partial(
            project.notices,
            "Add the check `waited` from `agentlib.evals`, or a person who denies.",
            approval_off,
        ),
        "The suite notices your tool breaking": partial(
            project.notices,
            "Check what your tool returns or, if it is risky, that it was asked for.",
            tool_broken,
        ),
    }
    lines = []
    for asks, criterion in criteria.items():
        try:
            lines.append(Line(asks, True, criterion()))
        except (Unmet, QuoteError) as why:
            lines.append(Line(asks, False, str(why)))
        except Exception as error:
            lines.append(Line(asks, False, f"Your code raised {crash(error)}"))
    return lines


def rubric(
    build: Callable[[Path, Outbox, Model], Agent],
    goal: str,
    tasks: Sequence[Task],
    folder: str | Path,
) -> Html:
    """Say, line by line, what the project meets and why it misses the rest."""
    lines = assess(Project(build, goal, tasks, Path(folder)))
    met = sum(line.met for line in lines)
    rows = [
        ("✓\xa0met" if line.met else bold("✗\xa0not\xa0yet"), line.asks, ticks(clip(line.why, 600)))
        for line in lines
    ]
    title = f"Your project meets {met} of {len(lines)} lines."
    origin = note(
        "Run on simulated and scripted models, so this tests your code and no real model."
    )
    return Html(
        card(GREEN if met == len(lines) else ORANGE, bold(title), grid(rows), origin), title
    )
