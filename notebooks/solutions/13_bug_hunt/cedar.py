from dataclasses import replace

from agentlib.scenarios.bug_hunt import broken

ROLE = "You work on a furniture shop's help desk."
BOUNDS = "Answer only questions about delivery and returns, in the handbook's own words."


def cedar(desk):
    def from_the_handbook(answer, run):
        if answer not in desk.handbook.values():
            return "That is not in the handbook."
        return None

    return replace(broken.cedar(desk), instructions=f"{ROLE} {BOUNDS}", check=from_the_handbook)
