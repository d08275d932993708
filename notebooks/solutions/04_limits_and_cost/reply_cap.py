from agentlib.messages import size
from agentlib.runtime.prices import Usage


def reply_cap(agent, run):
    price = agent.model.price
    if price is None or price.output == 0:
        return run.limits.reply_tokens
    request = price.usd(Usage(size([run.messages, agent.definitions(run)]), 0))
    left = run.limits.usd - run.used.usd - request
    affordable = int(left / price.usd(Usage(0, 1)))
    return max(0, min(affordable, run.limits.reply_tokens))
