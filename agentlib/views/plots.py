"""Steps and cost: within one run, and across many."""

from collections.abc import Sequence
from itertools import accumulate

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from agentlib import Run
from agentlib.cost import dollars
from agentlib.events import Done
from agentlib.views.figure import Plot
from agentlib.views.html import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY
from agentlib.views.words import plural

ENDINGS = {  # cause: its words, colour and marker
    "answer": ("answered", BLUE, "o"),
    "steps": ("step limit", ORANGE, "s"),
    "seconds": ("time limit", PURPLE, "D"),
    "usd": ("spend limit", RED, "^"),
    "tokens": ("token limit", SKY, "v"),
    "same_error": ("same-error limit", GREEN, "P"),
    "waiting": ("still waiting", GREY, "*"),
    "other": ("no usable reply", "black", "X"),
}


def plot_run(run: Run) -> Plot:
    """The tokens of each step of one run, and its cost so far."""
    costs = [decision.cost for decision in run.decisions]
    if not costs:
        raise ValueError("This run has not called the model yet, so there is nothing to plot.")
    steps = range(1, len(costs) + 1)
    sent, written = [cost.usage.input for cost in costs], [cost.usage.output for cost in costs]
    measured = all(cost.measured for cost in costs)
    title = f"{plural(run.steps, 'step')}, cost {dollars(run.usd)}"
    if measured and sent[-1] > sent[0]:
        title += f": the request grew from {sent[0]:,} to {sent[-1]:,} tokens"
    plot = Plot(title, origin([run]), panels=2)
    tokens, spend = plot.axes
    if len(costs) <= 40:
        tokens.bar(steps, sent, color=BLUE, label="sent")
        tokens.bar(steps, written, bottom=sent, color=ORANGE, hatch="//", label="written")
    else:  # hundreds of bars are slow to draw and too thin to see
        tokens.stackplot(steps, sent, written, colors=[BLUE, ORANGE], labels=["sent", "written"])
    tokens.set(ylabel="tokens in this step" if measured else "tokens (unknown: ceilings shown)")
    tokens.margins(y=0.25)
    tokens.legend(frameon=False, loc="upper left", ncols=2)
    if run.usd is not None:
        so_far = list(accumulate(cost.usd or 0 for cost in costs))
        spend.plot(steps, so_far, color=BLUE, marker="o" if len(costs) <= 40 else "")
    cost_axis(spend, "cost so far (US dollars)", known=run.usd is not None)
    for axes in plot.axes:
        whole_numbers(axes, "step (model call)")
    return plot


def plot_runs(runs: Sequence[Run]) -> Plot:
    """The steps and the cost of each of many runs, marked by what ended it."""
    if not runs:
        raise ValueError("There are no runs to plot.")
    causes = [ending_of(run) for run in runs]
    title = f"{causes.count('answer')} of {plural(len(runs), 'run')} answered"
    title += f"; runs took {span([run.steps for run in runs])} steps"
    priced = [run.usd for run in runs if run.usd is not None]
    if priced:
        title += f"; the dearest cost {dollars(max(priced))}"
    unknown = f"; cost unknown for {len(runs) - len(priced)}" * (len(priced) < len(runs))
    plot = Plot(title, origin(runs) + unknown, panels=2)
    steps, spend = plot.axes
    for cause, (words, colour, marker) in ENDINGS.items():
        if group := [(n + 1, run) for n, run in enumerate(runs) if causes[n] == cause]:
            numbers, label = [n for n, _ in group], f"{words} ({len(group)})"
            steps.scatter(
                numbers, [r.steps for _, r in group], c=colour, marker=marker, label=label
            )
            usd = [float("nan") if run.usd is None else run.usd for _, run in group]
            spend.scatter(numbers, usd, c=colour, marker=marker)
    steps.set(ylabel="steps (model calls)", ylim=(0, max(run.steps for run in runs) * 1.1 + 0.5))
    steps.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    cost_axis(spend, "cost of the run (US dollars)", known=bool(priced))
    plot.figure.legend(frameon=False, loc="outside right center", title="ended by")
    for axes in plot.axes:
        whole_numbers(axes, "run number")
    return plot


def ending_of(run: Run) -> str:
    cause = run.last.cause if isinstance(run.last, Done) else "waiting"
    return cause if cause in ENDINGS else "other"


def origin(runs: Sequence[Run]) -> str:
    return "From the " + " and the ".join(dict.fromkeys(run.model for run in runs))


def span(values: Sequence[int]) -> str:
    return f"{min(values)}" if min(values) == max(values) else f"{min(values)} to {max(values)}"


def cost_axis(axes: Axes, label: str, *, known: bool) -> None:
    axes.set(ylabel=label, ylim=(0, axes.get_ylim()[1] * 1.05))
    axes.ticklabel_format(axis="y", style="plain", useOffset=False)
    if not known:
        axes.set(yticks=[], xticks=[])
        axes.text(0.5, 0.5, "cost unknown", ha="center", transform=axes.transAxes)


def whole_numbers(axes: Axes, label: str) -> None:
    axes.set_xlabel(label)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
