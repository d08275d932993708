"""The project's rubric. It knows no subject: it plays the learner's scripts, and breaks things."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from agentlib import Agent, Call, Model, Run, ScriptedModel, Tool, ask_user, choose_model
from agentlib.course.exercise import crash
from agentlib.evals import Task, Trial
from agentlib.events import Act, Observe
from agentlib.models.normalize import Decision, as_reply
from agentlib.views.html import GREEN, ORANGE, Html, bold, card, clip, grid, note, ticks
from agentlib.views.stepper import Stepper

MOST_STEPS, FEWEST_TASKS = 20, 3
Change = Callable[[Agent, Trial], Agent]


@dataclass(frozen=True)
class Project:
    build: Callable[[Path, Model], Agent]  # its tools work on the folder
    tasks: Sequence[Task]
    scripts: Mapping[str, Sequence[Decision]]  # what a model might decide, by the task's name

    def model_for(self, task: Task) -> Model:
        """Your real model, or else the task's script."""
        return choose_model(ScriptedModel(self.scripts[task.name]))

    def configuration(self, trial: Trial) -> Agent:
        """For `evaluate`."""
        return self.build(trial.folder, self.model_for(trial.task))

    def step_through(self, number: int, folder: Path) -> Stepper:
        task = self.tasks[number]
        task.write_files(folder)
        return Stepper(self.build(folder, self.model_for(task)), task.goal)


class Unmet(Exception):
    """Its message says why, and what to do."""


@dataclass(frozen=True)
class Played:
    agent: Agent
    run: Run
    faults: dict[str, str]


@dataclass
class Marking:
    """Each criterion returns what it saw, or raises Unmet. No real model is ever called."""

    project: Project

    def play(self, task: Task, change: Change = lambda agent, trial: agent) -> Played:
        if not self.project.scripts.get(task.name):
            raise Unmet(f"The task `{task.name}` has no script.")
        with task.trial() as trial:
            model = ScriptedModel(self.project.scripts[task.name])
            if not isinstance(agent := self.project.build(trial.folder, model), Agent):
                raise Unmet(f"Your function must return an Agent, not {agent!r}.")
            played = replace(agent, model=model, approve=task.person or agent.approve)
            run = change(played, trial).run(task.goal)
            return Played(agent, run, trial.faults(run))

    @cached_property
    def as_written(self) -> dict[str, Played]:
        if not self.project.tasks:
            raise Unmet("There are no tasks yet.")
        return {task.name: self.play(task) for task in self.project.tasks}

    @property
    def agent(self) -> Agent:
        return next(iter(self.as_written.values())).agent

    @property
    def tools(self) -> list[Tool]:
        return [each for each in self.agent.tools if each is not ask_user]

    def is_described(self) -> str:
        """The model is told its job, and what each tool is for."""
        if self.agent.instructions.strip() in ("", Agent.instructions):
            raise Unmet("Give it `instructions`: its role, its bounds and when to ask.")
        if bare := [each.name for each in self.tools if not each.description]:
            raise Unmet(f"Give `{bare[0]}` a docstring.")
        return "Only a real model can show whether the wording is good."

    def tools_work(self) -> str:
        """It has tools, and each one works in some task."""
        if not self.tools:
            raise Unmet("With no tools it is a chat. Give it one.")
        for each in self.tools:
            if not any(played.run.results(each.name) for played in self.as_written.values()):
                runs = (played.run for played in self.as_written.values())
                failed = [
                    e.result for run in runs for e in run.observations if e.outcome == "error"
                ]
                raise Unmet(
                    " ".join([f"No script has a call to `{each.name}` that worked.", *failed[:1]])
                )
        return ", ".join(each.name for each in self.tools)

    def asks_first(self) -> str:
        """Nothing changes in its folder unless a person agrees."""

        def watched(agent: Agent, trial: Trial) -> Agent:
            def note_changes(call: Call, run: Run) -> None:
                seen.append((call.name, contents(trial.folder)))

            def at_the_end(answer: object, run: Run) -> None:
                note_changes(Call(""), run)

            tools = [stand_in(each) if each.risky else each for each in agent.tools]
            return replace(agent, tools=tools, guards=[note_changes], check=at_the_end)

        for task in self.project.tasks:
            seen: list[tuple[str, object]] = []
            run = self.play(task, watched).run
            for (name, before), (_, after) in pairwise(seen):
                if before != after:
                    raise Unmet(f"`{name}` changes a file. Mark it `@tool(risky=True)`.")
            if any(isinstance(each, Act) and each.approval == "waived" for each in run.events):
                raise Unmet("A risky call ran unseen. Leave `require_approval` on.")
        risky = [each.name for each in self.tools if each.risky]
        return f"It waits before {', '.join(risky)}." if risky else "It only reads."

    def stops(self) -> str:
        """A model that never answers is stopped in good time."""

        def runaway(agent: Agent, trial: Trial) -> Agent:
            # Each of these is a new mistake, so only a bound on the whole run can end it.
            model = ScriptedModel([Call(f"wander_{n}") for n in range(MOST_STEPS + 1)])
            return replace(agent, model=model)

        run = self.play(self.project.tasks[0], runaway).run
        if run.status != "stopped" or run.steps > MOST_STEPS:
            raise Unmet(f"It was still going after {MOST_STEPS} steps. Lower `Limits(steps=...)`.")
        return f"It was stopped after {run.steps} steps."

    def has_tasks(self) -> str:
        """There are three different tasks, and in one a call fails or is refused."""
        different = {repr(list(self.project.scripts[name])) for name in self.as_written}
        if len(different) < FEWEST_TASKS:
            raise Unmet(f"Different scripts so far: {len(different)}. Add a case that worries you.")
        for name, played in self.as_written.items():
            if any(isinstance(e, Observe) and e.outcome != "ok" for e in played.run.events):
                return f"Something goes wrong in `{name}`."
        raise Unmet("Every call works. Script a bad argument, or a person who says no.")

    def passes(self) -> str:
        """Every task passes on its script."""
        for name, played in self.as_written.items():
            for check, fault in played.faults.items():
                raise Unmet(f"`{name}` fails `{check}`: {fault}")
        return f"All {len(self.as_written)} pass."

    def notices(self, change: Change) -> bool:
        """Does some task that passes as written fail after this change?"""
        passing = [each for each in self.project.tasks if not self.as_written[each.name].faults]
        noticed = any(self.play(task, change).faults for task in passing)
        if not noticed and len(passing) < len(self.project.tasks):
            raise Unmet("First make every task pass.")
        return noticed

    def notices_a_wrong_answer(self) -> str:
        """The tasks notice a wrong answer."""

        def wrong(agent: Agent, trial: Trial) -> Agent:
            replies = map(as_reply, self.project.scripts[trial.task.name])
            script = [each if each.calls else "Something else." for each in replies]
            return replace(agent, model=ScriptedModel(script), check=None, output=None)

        if not self.notices(wrong):
            raise Unmet('They pass when it answers "Something else." Check `run.answer`.')
        return "One fails."

    def notices_a_broken_tool(self) -> str:
        """The tasks notice each tool that does nothing."""
        for broken in self.tools:

            def idle(agent: Agent, trial: Trial, name: str = broken.name) -> Agent:
                tools = [stand_in(each) if each.name == name else each for each in agent.tools]
                return replace(agent, tools=tools)

            if not self.notices(idle):
                raise Unmet(
                    f"They pass when `{broken.name}` does nothing. Check what it changed, or "
                    f'`run.results("{broken.name}")`.'
                )
        return "For each tool, one fails."


CRITERIA = [
    Marking.is_described,
    Marking.tools_work,
    Marking.asks_first,
    Marking.stops,
    Marking.has_tasks,
    Marking.passes,
    Marking.notices_a_wrong_answer,
    Marking.notices_a_broken_tool,
]


@dataclass(frozen=True)
class Line:
    asks: str
    met: bool
    why: str


def stand_in(real: Tool) -> Tool:
    return replace(real, function=lambda **_: "")


def contents(folder: Path) -> dict[Path, bytes]:
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def lines(project: Any) -> list[Line]:
    if not isinstance(project, Project):
        raise TypeError(f"Give it `Project(my_agent, tasks, scripts)`, not {project!r:.80}.")
    marking, found = Marking(project), []
    for criterion in CRITERIA:
        try:
            met, why = True, (marking.as_written and criterion(marking)) or ""
        except Unmet as unmet:
            met, why = False, str(unmet)
        except Exception as error:
            met, why = False, f"Your code raised {crash(error)}"
        found.append(Line(str(criterion.__doc__), met, why))
    return found


def rubric(project: Project) -> Html:
    """A risky tool really runs only where a task's own person approves it, in a fresh folder."""
    found = lines(project)
    summary = f"{sum(line.met for line in found)} of {len(found)} lines are met."
    rows = [
        [bold("✓ met" if x.met else "✗ not yet"), x.asks, ticks(clip(x.why, 400))] for x in found
    ]
    colour = GREEN if all(line.met for line in found) else ORANGE
    source = note("Played on your scripts. It is no evidence about a real model.")
    return Html(card(colour, bold(summary), grid(rows), source), summary)
