def backoff(first, longest, budget):
    waits, wait = [], min(first, longest)
    while sum(waits) + wait <= budget:
        waits.append(wait)
        wait = min(wait * 2, longest)
    return waits
