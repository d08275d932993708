from agentlib import ModelError, Options, Usage, as_text
from agentlib.events import Act, Decide, Done, Guardrail, Observe
from agentlib.memory import trim, with_state
from agentlib.messages import size


def context(agent, run):
    messages = trim(run.messages, agent.context_tokens) if agent.context_tokens else run.messages
    return with_state(messages, agent.state(run)) if agent.state else messages


def decide(agent, run):
    options = Options(max_tokens=run.limits.reply_tokens)
    return agent.model.reply(context(agent, run), agent.definitions(run), options)


def act(agent, run, call):
    try:
        tool = agent.tool_for(run, call)
        arguments = tool.validate(call.arguments)
        return Observe(call, as_text(tool(**arguments)))
    except Exception as error:
        return Observe(call, f"Error: {error}", "error")


def ceiling(agent, run):
    usage = Usage(size([context(agent, run), agent.definitions(run)]), run.limits.reply_tokens)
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


def needs_person(agent, run, call):
    return call.name == "ask_user" or (agent.is_risky(call) and agent.require_approval)


def obey(agent, run, verdict):
    if verdict.choice == "deny":
        yield Observe(verdict.call, f"Denied by a person, and not run. {verdict.text}", "denied")
    elif verdict.choice == "answer":
        yield Observe(verdict.call, verdict.text)
    else:
        yield Act(verdict.final)
        yield act(agent, run, verdict.final)


def my_loop(agent, run, verdict):
    while not run.is_over:
        for call in run.pending:
            if verdict and verdict.call == call:
                yield from obey(agent, run, verdict)
            elif agent.safe_mode and agent.is_risky(call):
                yield Observe(call, "Safe mode: nothing was done.", "dry_run")
            elif needs_person(agent, run, call):
                yield Guardrail(call)
                return
            else:
                yield Act(call)
                yield act(agent, run, call)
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
