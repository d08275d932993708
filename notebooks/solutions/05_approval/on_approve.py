from agentlib import Run, approve


def on_approve(agent, path, shown):
    run = Run.load(path)
    agent.resume(run, approve(shown))
    run.save(path)
