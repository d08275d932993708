"""Several designs on the same tasks: the steps, the cost and the passes of each."""

from agentlib.evals import Results
from agentlib.runtime.prices import dollars
from agentlib.views.figure import Plot
from agentlib.views.html import BLUE, GREEN, ORANGE
from agentlib.views.words import plural


def plot_designs(results: Results) -> Plot:
    if not results:
        raise ValueError("There are no results to plot.")
    scores = {name: results.score(name) for name in results.configurations}
    most = max(scores.values(), key=lambda score: score.rate)
    name = min((n for n in scores if scores[n].rate == most.rate), key=lambda n: scores[n].steps)
    title = f"Best result: {most.passed} of {plural(most.trials, 'task')}. "
    title += f"Fewest steps to reach it: {name}"
    plot = Plot(title, f"Run on: {'; '.join(results.models)}", panels=3, size=(8.6, 3))
    panels = {
        ("steps a task", BLUE): [(s.steps, f"{s.steps:.1f}") for s in scores.values()],
        ("US dollars for 1,000 tasks", ORANGE): [thousand(s.usd) for s in scores.values()],
        ("tasks passed (%)", GREEN): [(100 * s.rate, s.cells[0]) for s in scores.values()],
    }
    for axes, ((label, colour), bars) in zip(plot.axes, panels.items(), strict=True):
        lengths, words = zip(*bars, strict=True)
        drawn = axes.barh(range(len(scores)), lengths, color=colour)
        axes.bar_label(drawn, words, padding=3, parse_math=False)
        axes.set(xlabel=label, xlim=(0, 1.45 * max(lengths) or 1), yticks=[])
        axes.invert_yaxis()
        plot.alt += f" {label}: {', '.join(map(' '.join, zip(scores, words, strict=True)))}."
    plot.axes[0].set_yticks(range(len(scores)), list(scores), parse_math=False)
    plot.axes[2].set_xticks([0, 50, 100])
    return plot


def thousand(usd: float | None) -> tuple[float, str]:
    return (0, dollars(None)) if usd is None else (1000 * usd, dollars(float(f"{1000 * usd:.2g}")))
