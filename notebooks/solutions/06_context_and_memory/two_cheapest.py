from agentlib.scenarios.letters import offers


def two_cheapest(run):
    totals = offers("\n".join(run.results("read_letter")))
    best = sorted(totals, key=totals.get)[:2]
    return "\n".join(f"Supplier: {name}, Total: ${totals[name]:,}" for name in best)
