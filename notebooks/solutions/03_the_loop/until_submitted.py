from agentlib import as_text
from agentlib.events import Act, Decide, Done, Observe


def decide(agent, run):
    return agent.model.reply(run.messages, agent.definitions(run))


def act(agent, run, call):
    try:
        tool = agent.tool_for(run, call)
        arguments = tool.validate(call.arguments)
        return Observe(call, as_text(tool(**arguments)))
    except Exception as error:
        return Observe(call, f"Error: {error}", "error")


def until_submitted(agent, run, verdict):
    for _ in range(run.limits.steps):
        reply = decide(agent, run)
        yield Decide(reply)
        if not reply.calls:
            break
        for call in reply.calls:
            yield Act(call)
            seen = act(agent, run, call)
            yield seen
            if call.name == "submit" and seen.outcome == "ok":
                yield Done("done", "answer", seen.result)
                return
    yield Done("stopped", "no submit", "The model submitted nothing.")
