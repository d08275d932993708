from agentlib.messages import system, tool_result, user


def history_of(instructions, goal, events):
    messages = [system(instructions), user(goal)]
    for event in events:
        if event.kind == "decide":
            messages.append(event.reply.message)
        elif event.kind == "observe":
            messages.append(tool_result(event.call, event.result))
    return messages
