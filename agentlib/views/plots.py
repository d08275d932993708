"""Steps, tokens and cost: within one run, and across many."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, cycle
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from agentlib import Run
from agentlib.events import Done
from agentlib.messages import Message, count_tokens
from agentlib.runtime.prices import dollars
from agentlib.views.figure import Plot
from agentlib.views.html import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY
from agentlib.views.words import plural


class Look(NamedTuple):
    words: str
    colour: str
    marker: str
    symbol: str  # the marker, as a character


ENDINGS = {
    "answer": Look("answered", BLUE, "o", "●"),
    "steps": Look("step limit", ORANGE, "s", "■"),
    "seconds": Look("time limit", PURPLE, "D", "◆"),
    "usd": Look("spend limit", RED, "^", "▲"),
    "tokens": Look("token limit", SKY, "v", "▼"),
    "same_error": Look("same-error limit", GREEN, "P", "✚"),
    "waiting": Look("still waiting", GREY, "*", "★"),
    "other": Look("no usable reply", "black", "X", "✖"),
}
SERIES = [(ORANGE, "s"), (BLUE, "o"), (GREEN, "^"), (PURPLE, "D"), (RED, "v"), (SKY, "P")]
ROLES = {  # its words, letter and colour
    "system": ("instructions", "I", GREY),
    "user": ("goal", "G", PURPLE),
    "assistant": ("model's reply", "M", SKY),
    "tool": ("tool result", "R", GREEN),
}
FEW = 40  # more bars or markers than this are slow to draw and too close to tell apart


def plot_run(run: Run) -> Plot:
    """The tokens of each step of one run, and its cost so far."""
    costs = [decision.cost for decision in run.decisions]
    if not costs:
        raise ValueError("This run has not called the model yet, so there is nothing to plot.")
    steps = range(1, len(costs) + 1)
    sent, written = tokens_sent(run), [cost.usage.output for cost in costs]
    measured = all(cost.measured for cost in costs)
    title = f"{plural(run.steps, 'step')}, cost {dollars(run.usd)}"
    if measured and sent[-1] > sent[0]:
        title += f": the request grew from {sent[0]:,} to {sent[-1]:,} tokens"
    plot = Plot(title, origin([run]), panels=2)
    tokens, spend = plot.axes
    if len(costs) <= FEW:
        tokens.bar(steps, sent, color=BLUE, label="sent")
        tokens.bar(steps, written, bottom=sent, color=ORANGE, hatch="//", label="written")
    else:
        tokens.stackplot(steps, sent, written, colors=[BLUE, ORANGE], labels=["sent", "written"])
    tokens.set(ylabel="tokens in this step" if measured else "tokens (unknown: ceilings shown)")
    count_axis(tokens, max(cost.tokens for cost in costs) * 1.25)
    tokens.legend(frameon=False, loc="upper left", ncols=2)
    if run.usd is not None:
        so_far = list(accumulate(cost.usd or 0 for cost in costs))
        spend.plot(steps, so_far, color=BLUE, marker="o" if len(costs) <= FEW else "")
    cost_axis(spend, "cost so far (US dollars)", run.usd)
    for axes in plot.axes:
        whole_numbers(axes, "step", run.steps)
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
    area = 36 if len(runs) <= FEW else 14
    for cause, (words, colour, marker, _) in ENDINGS.items():
        if group := [(n + 1, run) for n, run in enumerate(runs) if causes[n] == cause]:
            numbers, label = [n for n, _ in group], f"{words} ({len(group)})"
            taken = [run.steps for _, run in group]
            usd = [float("nan") if run.usd is None else run.usd for _, run in group]
            steps.scatter(numbers, taken, area, colour, marker=marker, clip_on=False, label=label)
            spend.scatter(numbers, usd, area, colour, marker=marker, clip_on=False)
    steps.set(ylabel="steps")
    count_axis(steps, max(run.steps for run in runs) * 1.1)
    cost_axis(spend, "cost of the run (US dollars)", max(priced, default=None))
    plot.figure.legend(loc="outside right center", title="ended by")
    for axes in plot.axes:
        whole_numbers(axes, "run number", len(runs))
    return plot


def plot_tokens(runs: Mapping[str, Run], *, window: int | None = None) -> Plot:
    """The tokens sent at each step of some named runs, such as one before a change and after."""
    if not runs:
        raise ValueError("There are no runs to plot.")
    sent = {name: tokens_sent(run) for name, run in runs.items()}
    peaks = {name: max(each, default=0) for name, each in sent.items()}
    title = "Largest request, in tokens: " + ", ".join(f"{n} {p:,}" for n, p in peaks.items())
    measured = all(d.cost.measured for run in runs.values() for d in run.decisions)
    title += "" if measured else " (usage unknown: ceilings shown)"
    plot = Plot(title, origin(list(runs.values())))
    (axes,) = plot.axes
    for (name, each), (colour, marker) in zip(sent.items(), cycle(SERIES)):
        label = f"{name}\n{sum(each):,} in all; {runs[name].status}"
        steps, gap = range(1, len(each) + 1), 1 + len(each) // (FEW // 2)
        axes.plot(steps, each, color=colour, marker=marker, markevery=gap, label=label)
    if window is not None:
        axes.axhline(window, color="black", linestyle="--", linewidth=1, label="context window")
    axes.set(ylabel="tokens sent in this step")
    count_axis(axes, max(window or 0, *peaks.values()) * 1.1)
    whole_numbers(axes, "step", max(map(len, sent.values())))
    legend = plot.figure.legend(frameon=False, loc="outside right center", labelspacing=0.9)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return plot


def plot_kept(history: Sequence[Message], contexts: Mapping[str, Sequence[Message]]) -> Plot:
    """Which messages of a history each named context holds. A box is as wide as its tokens."""
    if not history or not contexts:
        raise ValueError("Give a history, and at least one context made from it.")
    held = [[message in context for message in history] for context in contexts.values()]
    counts = ", ".join(f"{n} keeps {sum(kept)}" for n, kept in zip(contexts, held, strict=True))
    title = f"Of {plural(len(history), 'message')}, {counts}"
    size = (8.6, 1.9 + 0.45 * len(contexts))
    plot = Plot(title, "Tokens are estimated from the size of each message", size=size)
    (axes,) = plot.axes
    widths = [count_tokens(message) for message in history]
    boxes = list(zip(accumulate(widths, initial=0), widths, strict=False))
    looks = [ROLES.get(message["role"], ROLES["system"]) for message in history]
    for place, kept in enumerate(held):
        fills = [look[2] if keep else "white" for look, keep in zip(looks, kept, strict=True)]
        axes.broken_barh(boxes, (place - 0.35, 0.7), facecolors=fills, edgecolor="#999", lw=0.6)
        for (left, width), (_, letter, _), keep in zip(boxes, looks, kept, strict=True):
            if keep and width > sum(widths) / 90:
                axes.text(left + width / 2, place, letter, ha="center", va="center", size=8)
    axes.set_yticks(range(len(contexts)), list(contexts), parse_math=False)
    axes.set(xlabel="tokens from the start of the history", xlim=(0, sum(widths)))
    axes.invert_yaxis()
    keys = [Patch(color=colour, label=f"{letter}: {say}") for say, letter, colour in ROLES.values()]
    keys.append(Patch(facecolor="white", edgecolor="#999", label="dropped"))
    above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": len(keys)}
    axes.legend(handles=keys, frameon=False, fontsize=9, columnspacing=1.2, **above)
    return plot


def tokens_sent(run: Run) -> list[int]:
    return [decision.cost.usage.input for decision in run.decisions]


def ending_of(run: Run) -> str:
    cause = run.last.cause if isinstance(run.last, Done) else "waiting"
    return cause if cause in ENDINGS else "other"


def origin(runs: Sequence[Run]) -> str:
    return "From the " + " and the ".join(dict.fromkeys(run.model for run in runs))


def span(values: Sequence[int]) -> str:
    return f"{min(values)}" if min(values) == max(values) else f"{min(values)} to {max(values)}"


def cost_axis(axes: Axes, label: str, highest: float | None) -> None:
    axes.set(ylabel=label, ylim=(0, (highest or 0.01) * 1.1))
    axes.ticklabel_format(axis="y", style="plain", useOffset=False)
    if not highest:
        axes.set(yticks=[] if highest is None else [0])
        words = "cost unknown" if highest is None else "no cost"
        axes.text(0.5, 0.5, words, ha="center", transform=axes.transAxes)


def count_axis(axes: Axes, top: float) -> None:
    axes.set_ylim(0, max(top, 1))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_formatter("{x:,.0f}")


def whole_numbers(axes: Axes, label: str, last: int) -> None:
    margin = max(0.7, last / 50)
    axes.set(xlabel=label, xlim=(1 - margin, max(last, 1) + margin))
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
