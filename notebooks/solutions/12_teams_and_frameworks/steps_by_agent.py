def steps_by_agent(run):
    steps = {}
    for place, event in enumerate(run.events):
        if event.kind == "decide" or (event.kind == "done" and event.decision):
            route = run.upto(place).conversation.route
            name = route[-1] if route else "lead"
            steps[name] = steps.get(name, 0) + 1
    return steps
