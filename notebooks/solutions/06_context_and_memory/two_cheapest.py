from agentlib.scenarios.letters import offers


def two_cheapest(run):
    totals = offers("\n".join(run.results("read_letter")))
    best = sorted(totals, key=totals.get)[:2]
    lines = [f"Supplier: {name}, Total: ${totals[name]:,}" for name in best]
    failed = {seen.call.arguments["number"] for seen in run.observations if seen.outcome != "ok"}
    if failed:
        lines.append(f"Could not read: {', '.join(map(str, sorted(failed)))}")
    return "\n".join(lines)
