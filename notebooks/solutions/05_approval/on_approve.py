import agentlib
from agentlib import Run


def on_approve(agent, path, shown):
    run = Run.load(path)
    agent.resume(run, agentlib.approve(shown))
    run.save(path)
