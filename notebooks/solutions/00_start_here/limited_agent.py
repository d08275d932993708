from agentlib import Limits
from agentlib.scenarios.quotes import quote_agent


def limited_agent(steps):
    return quote_agent(limits=Limits(steps=steps))
