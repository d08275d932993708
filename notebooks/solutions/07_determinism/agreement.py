from collections import Counter


def agreement(answers):
    counts = Counter(frozenset(ids) for ids in answers if ids is not None)
    return max(counts.values(), default=0) / len(answers)
