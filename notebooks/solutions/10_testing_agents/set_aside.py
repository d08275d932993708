import random


def set_aside(tasks, seed):
    dice, chosen = random.Random(seed), []
    for kind in sorted({task.kind for task in tasks}):
        alike = [task for task in tasks if task.kind == kind]
        chosen += dice.sample(alike, len(alike) // 3)
    return chosen
