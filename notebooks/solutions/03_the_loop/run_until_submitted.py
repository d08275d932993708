from agentlib.course.verbs import act, decide, observe  # as you wrote them in this lesson
from agentlib.messages import system, user


def run_until_submitted(model, tools, goal):
    messages = [system("Finish by calling submit."), user(goal)]
    for _ in range(10):
        reply = decide(model, tools, messages)
        if not reply.calls:
            messages.append(user("Call submit to finish."))
        for call in reply.calls:
            result = act(tools, call)
            if call.name == "submit" and not result.startswith("Error"):
                return result
            observe(messages, call, result)
    return None
