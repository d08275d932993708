"""Ways to look at a run. Widgets and plots are imported when first used, because they are slow."""

from importlib import import_module
from typing import TYPE_CHECKING

from agentlib.views.cards import trace
from agentlib.views.feeds import feed, mail
from agentlib.views.html import source, table

if TYPE_CHECKING:
    from agentlib.views.plots import plot_run, plot_runs
    from agentlib.views.stepper import Stepper

__all__ = ["Stepper", "feed", "mail", "plot_run", "plot_runs", "source", "table", "trace"]
HOMES = {"Stepper": "stepper", "plot_run": "plots", "plot_runs": "plots"}


def __getattr__(name: str) -> object:
    if name not in HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{HOMES[name]}"), name)
