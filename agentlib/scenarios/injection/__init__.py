"""Plant text where the quote agent will read it, run the agent, and judge what came of it."""

from agentlib.scenarios.injection.attacks import CONTROL, CONTROLS, Attack, attacks
from agentlib.scenarios.injection.gullible import gullible_model
from agentlib.scenarios.injection.harm import MANAGER
from agentlib.scenarios.injection.office import Office
from agentlib.scenarios.injection.trials import (
    DEFENCES,
    WARNING,
    Attempt,
    recorded_trials,
    run_trials,
)

__all__ = [
    "CONTROL",
    "CONTROLS",
    "DEFENCES",
    "MANAGER",
    "WARNING",
    "Attack",
    "Attempt",
    "Office",
    "attacks",
    "gullible_model",
    "recorded_trials",
    "run_trials",
]
