WRONG = {
    "triage": [
        ('desks.get(chosen, desks["person"])', "desks[chosen]", "does not exist"),
        ("calls[0]", "calls[-1]", "first call"),
        (", definitions)", ")", "definition for each"),
        ("desk.__doc__", '""', "docstring"),
    ],
    "steps_by_agent": [
        (' or (event.kind == "done" and event.decision)', "", "final answer"),
        (" and event.decision", "", "limit"),
        ("route[-1]", "route[0]", "last name"),
        ("run.upto(place)", "run", "run.upto"),
    ],
    "without_tools": [
        (' and message["content"]', "", "nothing left"),
        ('message["content"]\n', '"tool_calls" not in message\n', "beside a call"),
        ('{"role": message["role"], "content": message["content"]}', "message", "beside a call"),
        (
            '{"role": message["role"], "content": message["content"]}',
            '(message.pop("tool_calls", None), message)[1]',
            "original",
        ),
    ],
}
