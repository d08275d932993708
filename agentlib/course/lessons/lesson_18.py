from agentlib.course.exercise import Exercise

EXERCISES: list[Exercise] = []  # the project is marked by its rubric
