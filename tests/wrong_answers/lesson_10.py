WRONG = {
    "strict_judge": [
        (
            'last_line.strip("*. ").upper() == "PASS"',
            '"PASS" in reply.text.upper()',
            "clear verdict",
        ),
        ('reply.ending == "complete" and ', "", "cut off"),
        ("Facts: {facts}", "", "only what you send"),
    ],
    "read_first": [
        (' and event.outcome == "ok"', "", "failed read"),
        (" and not has_read", "", "right order"),
        ("    return True", "    return has_read", "drafts no email"),
        ('if "send_email" in asked_for', 'if asked_for[0] == "send_email"', "same step"),
    ],
    "regressions": [
        (" < ", " <= ", "same rate"),
        (" < ", " > ", "lower after"),
        ("return mean(", "return all(", "every repeat"),
        ("return mean(", "return sum(", "rates, not counts"),
    ],
}
