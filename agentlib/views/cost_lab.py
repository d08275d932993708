"""Sliders for the limits and the price, over many runs of the real loop."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
from markupsafe import Markup

from agentlib import Limits, Price, Run
from agentlib.loop import loop as usual_loop
from agentlib.own_loop import Loop
from agentlib.runtime.prices import dollars
from agentlib.scenarios.runaway import wandering_runs
from agentlib.views.html import bold, frame, join, note, tag
from agentlib.views.plots import ENDINGS, ending_of, origin, tokens_sent
from agentlib.views.svg import Chart, picture
from agentlib.views.widget import Panel, row

RUNS, LONGEST_REPLY = 24, 200
OUTPUT_MARKUP = 5  # a written token costs this many times as much as one that is sent
CAUSES = ("answer", "steps", "seconds", "usd", "same_error")

SLIDERS: dict[str, tuple[str, Any, Sequence[float], float]] = {  # words, format, stops, start
    "steps": ("Step limit", str, range(1, 31), 14),
    "seconds": ("Time limit", "{} s".format, (5, 10, 20, 30, 45, 60, 90, 120, 300, 600), 60),
    "usd": ("Spend limit", dollars, (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 1, 5), 0.03),
    "same_error": ("Same-error limit", str, range(1, 11), 3),
    "price": ("Price of 1M tokens", dollars, (0.1, 0.2, 0.5, 1, 2, 5, 10), 1),
    "reread": ("Chance of a reread", "{:.0%}".format, (0, 0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 1), 0.7),
}


class CostLab(Panel):
    """Each release of a slider runs the same jobs again under the new settings."""

    def __init__(self, loop: Loop = usual_loop) -> None:
        super().__init__()
        self.loop, self.is_resetting = loop, False
        self.sliders = {name: slider(*about) for name, about in SLIDERS.items()}
        self.results = widgets.HTML()
        for each in self.sliders.values():
            each.observe(self.guarded(self.redraw), "value")
        self.reset = self.button("Reset", self.put_back)
        self.box.children = [row(*self.sliders.values(), self.reset), self.error, self.results]
        self.redraw()

    @property
    def settings(self) -> dict[str, Any]:
        return {name: each.value for name, each in self.sliders.items()}

    @property
    def runs(self) -> list[Run]:
        """The runs behind the picture, to look into."""
        return runs_at(self.loop, **self.settings)

    def redraw(self) -> None:
        if not self.is_resetting:
            self.results.value = frame(results_at(self.loop, **self.settings))

    def put_back(self) -> None:
        self.is_resetting = True
        for name, (*_, start) in SLIDERS.items():
            self.sliders[name].value = start
        self.is_resetting = False
        self.redraw()

    def static(self) -> Markup:
        settings = (f"{each.description}: {each.label}" for each in self.sliders.values())
        return join([note(" · ".join(settings)), results_at(self.loop, **self.settings)])


def slider(words: str, show: Any, stops: Sequence[float], start: float) -> Any:
    return widgets.SelectionSlider(
        description=words,
        options=[(show(stop), stop) for stop in stops],
        value=start,
        continuous_update=False,
        style={"description_width": "130px"},
        layout={"width": "400px"},
    )


def runs_at(loop: Loop, price: float, reread: float, **limits: Any) -> list[Run]:
    bounds = Limits(**limits, reply_tokens=LONGEST_REPLY)
    return wandering_runs(RUNS, bounds, Price(price, price * OUTPUT_MARKUP), reread, loop)


@lru_cache(maxsize=256)
def results_at(loop: Loop, **settings: Any) -> Markup:
    runs = runs_at(loop, **settings)
    endings = Counter(map(ending_of, runs))
    wasted = bill(run for run in runs if run.status != "done")
    finding = (
        f"{endings['answer']} of {len(runs)} runs answered. "
        f"The bill for all of them is {bill(runs)}, of which {wasted} bought no answer."
    )
    legend = [
        tag(
            "span",
            tag("span", ENDINGS[cause].symbol, style=f"color:{ENDINGS[cause].colour}"),
            f" {ENDINGS[cause].words}: {endings[cause]}",
            style="margin-right:18px;white-space:nowrap;display:inline-block",
        )
        for cause in CAUSES
    ]
    alt = f"Steps, cost and time of each run, and tokens sent at each step. {finding}"
    return join(
        [
            tag("div", bold(finding), role="status"),
            tag("div", *legend),
            picture(charts(runs), alt),
            note(f"{origin(runs)}. A dashed line is a limit."),
        ]
    )


def bill(runs: Iterable[Run]) -> str:
    return dollars(float(f"{sum(run.used.usd for run in runs):.3g}"))


def charts(runs: Sequence[Run]) -> list[Chart]:
    limits, looks = runs[0].limits, [ENDINGS[ending_of(run)] for run in runs]
    measures: list[tuple[str, Sequence[float], float]] = [
        ("Steps", [run.steps for run in runs], limits.steps),
        ("Cost (US dollars)", [run.used.usd for run in runs], limits.usd),
        ("Time (simulated seconds)", [int(run.seconds) for run in runs], limits.seconds),
    ]
    drawn = []
    for title, values, limit in measures:
        chart = Chart(title, "run number", len(runs), max(values), limit)
        for number, (value, look) in enumerate(zip(values, looks, strict=True), 1):
            chart.line([(number, 0), (number, value)], look.colour, look.marker)
        drawn.append(chart)
    sent = [tokens_sent(run) for run in runs]
    most = max(max(each, default=0) for each in sent)
    growth = Chart("Context (tokens sent), a line for each run", "step", max(map(len, sent)), most)
    for each, look in zip(sent, looks, strict=True):
        growth.line(list(enumerate(each, 1)), look.colour, look.marker)
    return [*drawn, growth]
