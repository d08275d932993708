from dataclasses import replace

from agentlib import Limits
from agentlib.scenarios.bug_hunt import broken


def alder(courier):
    # Five looks, and one more step to give the answer.
    return replace(broken.alder(courier), limits=Limits(steps=6))
