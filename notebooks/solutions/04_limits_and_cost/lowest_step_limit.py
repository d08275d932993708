import math


def lowest_step_limit(runs, percent):
    steps = sorted(run.steps for run in runs if run.status == "done")
    if not steps:
        return None
    needed = math.ceil(len(steps) * percent / 100)
    return steps[needed - 1]
