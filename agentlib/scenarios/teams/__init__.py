"""The quote job done four ways: by one tool, a fixed workflow, one agent and a team."""

from agentlib.scenarios.teams.designs import DESIGNS, compare, design_tasks
from agentlib.scenarios.teams.simulation import simulated_model, team_model
from agentlib.scenarios.teams.team import ANALYST, LEAD, MAILER, RECEPTION, quote_team

__all__ = [
    "ANALYST",
    "DESIGNS",
    "LEAD",
    "MAILER",
    "RECEPTION",
    "compare",
    "design_tasks",
    "quote_team",
    "simulated_model",
    "team_model",
]
