from agentlib.messages import system, user


def definition(name, desk):
    parameters = {"type": "object", "properties": {}}
    about = {"name": name, "description": desk.__doc__, "parameters": parameters}
    return {"type": "function", "function": about}


def triage(model, desks, message):
    definitions = [definition(name, desk) for name, desk in desks.items()]
    reply = model.reply([system("Choose the desk for this message."), user(message)], definitions)
    chosen = reply.calls[0].name if reply.calls else "person"
    return desks.get(chosen, desks["person"])(message)
