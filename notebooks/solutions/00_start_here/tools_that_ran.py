def tools_that_ran(run):
    return [event.call.name for event in run.events if event.kind == "act"]
