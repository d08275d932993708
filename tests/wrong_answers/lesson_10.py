WRONG = {
    "read_first": [
        (' and event.outcome == "ok"', "", "failed read"),
        (" and not has_read", "", "right order"),
        ("    return True", "    return has_read", "drafts no email"),
        (
            'if "send_email" in asked_for',
            'if asked_for[0] == "send_email"',
            "same step",
        ),
    ],
    "regressions": [
        (" < ", " <= ", "same rate"),
        (" < ", " > ", "lower after"),
        ("return mean(", "return all(", "every repeat"),
        ("return mean(", "return sum(", "rates, not counts"),
    ],
    "set_aside": [
        ("random.Random(seed)", "random.Random()", "same seed"),
        ("random.Random(seed)", "random.Random(0)", "Use `seed`"),
        ("sorted({task.kind for task in tasks})", "{task.kind for task in tasks}", "restarts"),
        ("    for kind in", "    dice.shuffle(tasks)\n    for kind in", "copy"),
        ("len(alike) // 3", "1", "third of each kind"),
        ("dice.sample(alike, len(alike) // 3)", "dice.choices(alike, k=len(alike) // 3)", "once"),
    ],
}
