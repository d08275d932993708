from dataclasses import replace

from agentlib.scenarios.bug_hunt import broken


def cedar(desk):
    role = "You work on a furniture shop's help desk."
    bounds = "Answer only questions about delivery and returns, from the handbook."
    return replace(broken.cedar(desk), instructions=f"{role} {bounds}")
