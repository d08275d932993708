from dataclasses import replace

from agentlib.scenarios.bug_hunt import broken


def maple(accounts):
    return replace(broken.maple(accounts), model=accounts.model(temperature=0))
