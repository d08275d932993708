"""Walk through a run one event a click. Going forward into the unknown really runs the agent."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import ipywidgets as widgets
from markupsafe import Markup

from agentlib import Agent, Run
from agentlib.approval import Verdict
from agentlib.events import Event
from agentlib.models.progress import progress_to
from agentlib.teams import members
from agentlib.views.cards import being_written, event_card, trace
from agentlib.views.diagram import diagram
from agentlib.views.form import VerdictForm
from agentlib.views.html import GREY, bold, card, frame, join, note, prose, tag
from agentlib.views.panels import evidence, meters, model_view, step_list
from agentlib.views.widget import Panel, row, show
from agentlib.views.words import plural

REDRAW_SECONDS = 0.05


class Stepper(Panel):
    """`Stepper(agent, goal)` drives a new run, `Stepper(agent, run)` carries one on, and
    `Stepper(run)` only looks. With a goal, `after` is the last turn of a chat."""

    AFTER_STOP = "Nothing is lost: press Next step to carry the run on."

    def __init__(
        self, subject: Agent | Run, work: str | Run | None = None, *, after: Run | None = None
    ) -> None:
        super().__init__()
        if after is not None and not isinstance(work, str):
            raise TypeError("`after` goes with a new goal: Stepper(agent, goal, after=run).")
        self.after = after
        self.agent = replace(subject) if isinstance(subject, Agent) else None
        self.work = work if self.agent else subject
        if not isinstance(self.work, str | Run if self.agent else Run):
            raise TypeError("Use Stepper(agent, goal), Stepper(agent, run) or Stepper(run).")
        self.form: VerdictForm | None = None
        self.form_run: Run | None = None

        self.back = self.button("Back", self.go_back)
        self.next = self.button("Next step", self.go_on, main=True)
        self.skip = self.button("To the end", self.go_to_end)
        self.reset = self.button("Reset" if isinstance(work, str) else "Rewind", self.start_over)
        self.status, self.picture, self.card, self.evidence, self.steps, self.side = (
            widgets.HTML() for _ in range(6)
        )
        self.choices, self.verdicts = widgets.VBox(), row()
        self.switch = self._approval_switch()
        left = [self.picture, self.card, self.error, self.choices, self.evidence, self.steps]
        columns = [
            widgets.VBox(children, layout={"flex": flex, "min_width": "0", "margin": "0 8px 0 0"})
            for children, flex in ((left, "5 1 400px"), ([self.side], "4 1 320px"))
        ]
        self.box.children = [
            row(self.back, self.next, self.skip, self.reset, self.status, self.verdicts),
            self.switch,
            widgets.HBox(columns, layout={"flex_flow": "row wrap"}),
        ]
        self.box.add_class("agentlib-stepper")
        self.start_over()

    def _approval_switch(self) -> widgets.Checkbox:
        risky = risky_tools(self.agent) if self.agent and isinstance(self.work, str) else []
        switch = widgets.Checkbox(
            self.agent is None or self.agent.require_approval,
            description=f"Require approval before {', '.join(risky)}",
            indent=False,
            layout={"width": "auto"},
        )
        switch.observe(self.guarded(self.start_over), "value")
        show(switch, risky)
        return switch

    def start_over(self) -> None:
        """A goal gets a new run. A run that was handed in is only rewound."""
        if isinstance(self.work, Run):
            self.run = self.work
        elif self.agent and isinstance(self.work, str):
            self.agent.require_approval = self.switch.value
            self.run = self.agent.start(self.work, after=self.after)
        self.position = 0
        self.events: Iterator[Event] | None = None
        self.needs_person = self.agent is not None and self.agent.approve is None
        self.draw()

    def go_back(self) -> None:
        self.position = max(self.position - 1, 0)
        self.draw()

    def go_on(self, verdict: Verdict | None = None) -> None:
        try:
            if self.position == len(self.run.events):
                self.advance(verdict)
            self.position = min(self.position + 1, len(self.run.events))
        finally:
            self.draw()

    def go_to_end(self) -> None:
        try:
            while self.advance() and self.run.status == "waiting":
                pass
        finally:
            self.position = len(self.run.events)
            self.draw()

    def decide(self, verdict: Verdict) -> None:
        if self.position == len(self.run.events) and verdict.call == self.run.waiting_for:
            self.go_on(verdict)

    def advance(self, verdict: Verdict | None = None) -> bool:
        """Have the agent make the next event, if it can."""
        if self.agent is None or self.run.is_over:
            return False
        self.live, moved = LiveCard(self.card, self.announce), False
        # The same loop goes on from click to click, since a learner's may be unable to start anew.
        events, self.events = self.events, None
        if verdict or events is None:
            events = self.agent.events(
                self.run,
                verdict,
                on_text=lambda piece: self.live.say(piece),
                on_thinking=lambda piece: self.live.think(piece),
            )
        with progress_to(self.announce):
            for _ in events:
                moved = True
                if not self.run.acting:
                    self.events = events if self.run.status == "waiting" else None
                    break
                self.announce(f"Running {self.run.acting[0].call.name}…")
        self.needs_person = not moved or self.agent.approve is None
        return moved

    def announce(self, text: str) -> None:
        self.status.value = frame(tag("b", text, role="status", style="margin:0 10px"))

    def draw(self) -> None:
        run, position = self.run, self.position
        past, at_edge = run.upto(position), position == len(run.events)
        paused = run.waiting_for if at_edge else None
        asking = paused if self.needs_person else None
        can_grow = self.agent is not None and run.status in ("waiting", "failed") and not asking
        self.back.disabled = position == 0
        self.next.disabled = self.skip.disabled = at_edge and not can_grow

        count = f"Event {position}" + f" of {len(run.events)}" * run.is_over
        count += f" · {plural(past.steps, 'step')}"
        if at_edge and run.status == "failed":
            count += " · Failed" + ": Next step tries again" * can_grow
        elif at_edge and run.is_over:
            count += " · Run finished"
        elif paused:
            count += " · Waiting for you" if asking else " · Paused"
        self.announce(count)
        self.picture.value = frame(diagram(past.last.kind if past.last else None))
        self.card.value = frame(self.current_card(note("Press Next step.")))
        self.evidence.value = frame(evidence(past)) if past.waiting_for else ""
        self.steps.value = frame(step_list(run, position))
        self.side.value = frame(meters(past), model_view(past))
        if asking and not (self.form and self.form.call == asking and self.form_run is run):
            self.form, self.form_run = VerdictForm(self, asking, self.decide), run
        self.choices.children = self.form.parts if asking and self.form else []
        self.verdicts.children = self.form.buttons if asking and self.form else []

    def current_card(self, *advice: Markup) -> Markup:
        if self.position:
            return event_card(self.run, self.position - 1)
        return card(GREY, bold("The goal"), prose(self.run.goal, 2000), *advice)

    def static(self) -> Markup:
        if self.run.events:
            return trace(self.run).markup
        loop = prose("Decide → Guardrail, if risky → Act → Observe → Decide again, until Done")
        return join([loop, self.current_card(), model_view(self.run)])


class LiveCard:
    """Shows a reply as it streams in."""

    def __init__(self, card: widgets.HTML, announce: Callable[[str], None]) -> None:
        self.card, self.announce, self.thought, self.text = card, announce, "", ""
        self.next_draw = time.monotonic() + REDRAW_SECONDS  # a quick reply is drawn once, whole

    def think(self, piece: str) -> None:
        self.thought += piece
        self.draw()

    def say(self, piece: str) -> None:
        self.text += piece
        self.draw()

    def draw(self) -> None:
        if time.monotonic() >= self.next_draw:
            self.announce("Deciding…")
            self.card.value = frame(being_written(self.thought, self.text))
            self.next_draw = time.monotonic() + REDRAW_SECONDS


def risky_tools(agent: Agent) -> list[str]:
    tools = (each for member in members(agent) for each in member.tools)
    return list(dict.fromkeys(each.name for each in tools if each.risky))
