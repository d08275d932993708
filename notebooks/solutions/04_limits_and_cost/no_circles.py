from agentlib.events import Done


def times_made(run, call):
    made = [(event.call.name, event.call.arguments) for event in run.events if event.kind == "act"]
    return made.count((call.name, call.arguments))


def no_circles(loop):
    def careful_loop(agent, run, verdict):
        for event in loop(agent, run, verdict):
            if event.kind == "act" and times_made(run, event.call) >= 2:
                yield Done("stopped", "circle", f"It keeps asking for {event.call}.")
                return
            yield event

    return careful_loop
