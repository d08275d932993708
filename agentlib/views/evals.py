"""An eval's results: as a table with its failures, side by side, and pass rate against cost."""

from itertools import cycle

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from agentlib.evals import Results, Score
from agentlib.evals.results import HEADINGS
from agentlib.views.figure import Plot
from agentlib.views.html import BLUE, GREY, SKY, Html, clip, fold, grid, join, note
from agentlib.views.plots import SERIES
from agentlib.views.words import plural

MOST_FAILURES = 50


def scoreboard(results: Results) -> Html:
    """Each configuration's score. Under it, folded: passes by kind of task, and what failed."""
    names = results.configurations
    totals = grid([(name, *score.cells) for name, score in scores_of(results).items()], HEADINGS)
    parts = [totals, note(f"{origin(results)}. Steps, tokens and cost are means over the runs.")]
    if len(kinds := dict.fromkeys(result.kind or result.task for result in results)) > 1:
        passes = {(kind, name): list[bool]() for kind in kinds for name in names}
        for result in results:
            passes[result.kind or result.task, result.configuration].append(result.passed)
        rows = [[kind, *(tally(passes[kind, name]) for name in names)] for kind in kinds]
        parts.append(fold("Passes by kind of task", grid(rows, ["kind", *names])))
    parts += [failures(name, results.where(configuration=name, passed=False)) for name in names]
    return Html(join(parts), repr(results))


def tally(passes: list[bool]) -> str:
    return f"{'✓' if all(passes) else '✗'} {sum(passes)} of {len(passes)}" if passes else ""


def failures(name: str, failed: Results) -> Markup:
    rows = [
        (result.task, result.seed, check, clip(fault, 300))
        for result in failed[:MOST_FAILURES]
        for check, fault in result.faults.items()
    ]
    title = f"{name}: {plural(len(failed), 'failed trial')}"
    title += f" (the first {MOST_FAILURES} are shown)" * (len(failed) > MOST_FAILURES)
    return fold(title, grid(rows, ["task", "seed", "check", "what it said"])) if rows else Markup()


def plot_scores(results: Results) -> Plot:
    """The pass rate, steps and cost of each configuration, one under the other."""
    scores = scores_of(results)
    size = (8.6, 1.7 + 0.38 * len(scores))
    plot = Plot(finding(scores), origin(results), panels=3, size=size)
    rate, steps, cost = plot.axes
    rate.get_gridspec().set_width_ratios([2, 1, 1])
    places, (unit, costs) = range(len(scores)), costs_of(scores)
    rate.barh(places, [s.rate for s in scores.values()], 0.6, color=SKY)
    for place, score in enumerate(scores.values()):
        rate.errorbar(score.rate, place, xerr=reach(score), color="black", capsize=3, marker="o")
        rate.text(1.04, place, score.cells[0], va="center")
    rate.set(xlabel="passed, with 95% interval", xlim=(0, 1.32), xticks=[0, 0.25, 0.5, 0.75, 1])
    rate.xaxis.set_major_formatter(PercentFormatter(1))
    rate.set_yticks(places, list(scores), parse_math=False)
    steps.barh(places, [s.steps for s in scores.values()], 0.6, color=BLUE)
    steps.set(xlabel="steps a run", yticks=[])
    cost.barh(places, costs, 0.6, color=GREY)
    cost.set(xlabel=unit, yticks=[])
    from_zero(cost, max(costs), 2)
    for axes in plot.axes:
        axes.set_ylim(len(scores) - 0.5, -0.5)
    plot.alt += " " + "; ".join(f"{name}: {s.cells[0]}" for name, s in scores.items()) + "."
    return plot


def plot_tradeoff(results: Results) -> Plot:
    """Pass rate against cost. Up is better, and left is cheaper."""
    scores = scores_of(results)
    unit, costs = costs_of(scores)
    cheapest = list(scores)[costs.index(min(costs))]
    title = finding(scores) + f"; cheapest: {cheapest}" * (
        costs.count(min(costs)) == 1 < len(costs)
    )
    plot = Plot(title, origin(results))
    (axes,) = plot.axes
    for (name, score), cost, (colour, marker) in zip(scores.items(), costs, cycle(SERIES)):
        look = {"color": colour, "marker": marker, "markersize": 8, "capsize": 3, "clip_on": False}
        axes.errorbar(cost, score.rate, reach(score), label=name, **look)
    axes.set(xlabel=unit, ylabel="passed, with 95% interval", ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    from_zero(axes, max(costs), 6)
    for text in plot.figure.legend(frameon=False, loc="outside right center").get_texts():
        text.set_parse_math(False)
    return plot


def scores_of(results: Results) -> dict[str, Score]:
    if not results:
        raise ValueError("There are no results to show.")
    return {name: results.score(name) for name in results.configurations}


def finding(scores: dict[str, Score]) -> str:
    best = max(scores.values(), key=lambda score: score.rate)
    leaders = [name for name, score in scores.items() if score.rate == best.rate]
    if len(leaders) == len(scores) > 1:
        return f"Each configuration passed {best.rate:.0%}"
    return f"{'Most passes: ' * (len(scores) > 1)}{' and '.join(leaders)}, {best.cells[0]}"


def costs_of(scores: dict[str, Score]) -> tuple[str, list[float]]:
    """In dollars if every price is known, and otherwise in tokens."""
    usd = [score.usd for score in scores.values() if score.usd is not None]
    if len(usd) == len(scores) and any(usd):
        return "US dollars a run", usd
    return "tokens a run", [score.tokens for score in scores.values()]


def reach(score: Score) -> list[list[float]]:
    return [[score.rate - score.interval[0]], [score.interval[1] - score.rate]]


def from_zero(axes: Axes, highest: float, ticks: int) -> None:
    axes.set_xlim(0, highest * 1.1 or 1)
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="x", style="plain", useOffset=False)


def origin(results: Results) -> str:
    return "From the " + " and the ".join(results.models) if results.models else "No run began"
