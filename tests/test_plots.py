from dataclasses import replace
from functools import cache

import pytest

from agentlib import Agent, Limits, Model, Price, Reply, ScriptedModel
from agentlib.memory import trim
from agentlib.scenarios.quotes import GOAL, simulated_model
from agentlib.scenarios.runaway import practice_tools, wandering_runs
from agentlib.views.plots import plot_kept, plot_run, plot_runs, plot_tokens, tokens_sent

SIZES = [1, 3, 200, 300]
PRICE = Price(1, 5)


@cache
def stuck(steps, context_tokens=None):
    model, limits = simulated_model(reread=1, price=PRICE), Limits(steps, usd=99, tokens=10**9)
    agent = Agent(model, tools=practice_tools(1), limits=limits, context_tokens=context_tokens)
    return agent.run(GOAL)


class Silent(Model):
    def reply(self, messages, tools=(), options=None):
        return Reply("It reports no usage and has no price.")


def assert_legible(plot):
    """It draws without a warning, inside its frame, with labelled axes that hold the data."""
    assert plot.png()
    drawn, frame = plot.figure.get_tightbbox(), plot.figure.bbox_inches.padded(0.02)
    assert frame.contains(*drawn.min) and frame.contains(*drawn.max)
    for axes in plot.axes:
        assert axes.get_xlabel()
        assert axes.dataLim.x1 <= axes.get_xlim()[1] and axes.dataLim.y1 <= max(axes.get_ylim())


pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("steps", SIZES)
def test_plot_run_draws_the_cost_of_every_step(steps):
    plot = plot_run(run := stuck(steps))
    so_far = plot.axes[1].lines[0].get_ydata()
    assert len(so_far) == steps and so_far[-1] == pytest.approx(run.usd)
    assert plot.alt.startswith(f"{steps} step") and "simulated" in plot.alt
    assert_legible(plot)


@pytest.mark.parametrize("count", SIZES)
def test_plot_runs_has_one_mark_for_each_run(count):
    runs = wandering_runs(count, Limits(steps=5), PRICE, 0.5)
    plot = plot_runs(runs)
    for axes, measure in zip(plot.axes, ("steps", "usd"), strict=True):
        marks = sorted(tuple(mark) for group in axes.collections for mark in group.get_offsets())
        assert marks == [(n, getattr(run, measure)) for n, run in enumerate(runs, 1)]
    answered = sum(run.status == "done" for run in runs)
    assert plot.alt.startswith(f"{answered} of {count} run")
    assert_legible(plot)


@pytest.mark.parametrize("steps", SIZES)
def test_plot_tokens_draws_before_and_after(steps):
    runs = {"before": stuck(steps), "$after_{$": stuck(steps, 600)}
    plot = plot_tokens(runs, window=2000)
    before, after, window = (list(line.get_ydata()) for line in plot.axes[0].lines)
    assert [before, after] == [tokens_sent(run) for run in runs.values()]
    assert max(after) < window[0] == 2000
    assert_legible(plot)


@pytest.mark.parametrize("steps", SIZES)
def test_plot_kept_fills_only_the_messages_that_stay(steps):
    history = stuck(steps).messages
    plot = plot_kept(history, {"trimmed": trim(history, 0)})
    filled = [tuple(fill) != (1, 1, 1, 1) for fill in plot.axes[0].collections[0].get_facecolor()]
    assert filled == [True] * 2 + [False] * (len(history) - 4) + [True] * 2
    assert_legible(plot)


def test_an_unknown_cost_is_not_drawn_as_free():
    unknown, free = Agent(Silent()).run("Go."), Agent(ScriptedModel(["Done."])).run("Go.")
    assert [text.get_text() for text in plot_run(unknown).axes[1].texts] == ["cost unknown"]
    assert [text.get_text() for text in plot_run(free).axes[1].texts] == ["no cost"]
    assert "cost unknown for 1" in plot_runs([unknown, stuck(3)]).alt
    assert "ceilings" in plot_tokens({"run": unknown}).alt
    for plot in (plot_run(unknown), plot_run(free), plot_runs([unknown]), plot_runs([free])):
        assert_legible(plot)


def test_nothing_to_plot():
    unstarted = replace(stuck(1), events=[])
    for draw in (lambda: plot_run(unstarted), lambda: plot_runs([]), lambda: plot_tokens({})):
        with pytest.raises(ValueError, match="to plot"):
            draw()
    assert_legible(plot_runs([unstarted]))
    assert_legible(plot_tokens({"run": unstarted}))
