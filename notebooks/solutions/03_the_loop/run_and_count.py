from agentlib.course.verbs import act, decide, observe  # as you wrote them in this lesson
from agentlib.messages import system, user


def run_and_count(model, tools, goal, max_steps):
    messages = [system("Use the tools to reach the goal."), user(goal)]
    calls = 0
    for step in range(1, max_steps + 1):
        reply = decide(model, tools, messages)
        if not reply.calls:
            return reply.text, step, calls
        for call in reply.calls:
            observe(messages, call, act(tools, call))
            calls += 1
    return None, max_steps, calls
