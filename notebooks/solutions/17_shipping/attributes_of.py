def attributes_of(event, known):
    name = event.call.name if event.call.name in known else "unknown"
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    if event.outcome != "ok":
        attributes["error.type"] = event.outcome
    return attributes
