from agentlib import ModelError, Options, Usage, as_text
from agentlib.events import Act, Decide, Done, Observe
from agentlib.messages import size


def decide(agent, run):
    options = Options(max_tokens=run.limits.reply_tokens)
    return agent.model.reply(run.messages, agent.definitions(run), options)


def act(agent, run, call):
    try:
        tool = agent.tool_for(run, call)
        arguments = tool.validate(call.arguments)
        return Observe(call, as_text(tool(**arguments)))
    except Exception as error:
        return Observe(call, f"Error: {error}", "error")


def ceiling(agent, run):
    usage = Usage(size([run.messages, agent.definitions(run)]), run.limits.reply_tokens)
    return agent.model.price.usd(usage) if agent.model.price else 0


def limit_reached(agent, run):
    if run.used.stuck_on:
        return run.limits.stop("same_error", run.used.stuck_on)
    if run.used.steps >= run.limits.steps:
        return run.limits.stop("steps")
    if run.used.seconds >= run.limits.seconds:
        return run.limits.stop("seconds")
    if run.used.usd + ceiling(agent, run) > run.limits.usd:
        return run.limits.stop("usd")


def my_loop(agent, run, verdict):
    while not run.is_over:
        if stop := limit_reached(agent, run):
            yield stop
            return
        try:
            reply = decide(agent, run)
        except ModelError as error:
            yield Done("failed", "provider", str(error))
            return
        yield Decide(reply)
        if reply.ending != "complete":
            yield Done("stopped", reply.ending, f"The reply was of no use: {reply.ending}.")
        elif not reply.calls:
            yield Done("done", "answer", reply.text)
        for call in reply.calls:
            yield Act(call)
            yield act(agent, run, call)
