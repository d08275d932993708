WRONG = {
    "my_loop": [
        ("in reply.calls:", "in reply.calls[:1]:", "needs its `Observe`"),
        ("if not reply.calls", "if reply.text", "not when it has text"),
        ("range(run.limits.steps)", "range(6)", "at most"),
        ("        yield Decide(reply)\n", "", "must be `Decide(reply)`"),
        ("            yield Act(call)\n", "", "Yield `Act(call)` first"),
        ("yield act(", "act(", "needs its `Observe`"),
        ('yield Done("done", "answer", reply.text)', "pass", "yield a `Done`"),
        ('yield Done("done", "answer", reply.text)', "yield reply.text", "not a well-formed event"),
    ],
    "history_of": [
        ('== "observe":', '== "observe" and event.outcome == "ok":', "whatever its outcome"),
        ("system(instructions), ", "", "Begin with"),
    ],
    "until_submitted": [
        (' and seen.outcome == "ok"', "", "no success"),
        ('call.name == "submit" and ', "", "Only `submit`"),
        ("break", 'yield Done("done", "answer", reply.text)', "Text is not"),
    ],
}
