WRONG = {
    "permission": [
        ("True if amount <= 20 else None", "amount <= 20", "`False` denies"),
        ("amount <= 20", "amount < 20", "includes 20"),
        ("amount <= 0 or ", "", "0 or less"),
        ("> 500", ">= 500", "500 itself"),
        ('call.name != "refund"', '"amount" not in call.arguments', "`call.name`"),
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
        (", agentlib.approve(shown)", "", "verdict"),
        ("agentlib.approve(shown)", "shown", "agentlib.approve"),
    ],
}
