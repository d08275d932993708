WRONG = {
    "my_loop": [
        (
            "verdict and verdict.call == call",
            "verdict and call in [verdict.call, *run.pending] and agent.is_risky(call)",
            "is next and has no result",
        ),
        ("verdict.final", "verdict.call", "holds the changes"),
        ("agent.safe_mode and agent.is_risky(call)", "agent.safe_mode", "no `Act`"),
        ("verdict and verdict.call == call", "False", "paused again"),
        (" and agent.require_approval", "", "Go round again"),
        (" {verdict.text}", "", "verdict.text"),
    ],
    "inbox": [
        ("if run.waiting_for:", 'if run.status == "waiting":', "has not started"),
        ("continue", "break", "go on to the next"),
        ("except UnreadableFile", "except KeyError", "Catch `UnreadableFile`"),
        ("file.name", "file.stem", "`file.name`"),
    ],
    "on_approve": [
        ("approve(shown)", "approve(run.waiting_for)", "nobody has read"),
        ("    run.save(path)\n", "", "Save the run"),
        (", approve(shown)", "", "verdict"),
        ("approve(shown)", "shown", "`approve(shown)`"),
    ],
}
