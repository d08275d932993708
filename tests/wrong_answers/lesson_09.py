WRONG = {
    "staff_only": [
        ("re.fullmatch", "re.match", "whole domain"),
        ("[a-z0-9._-]+@", ".+@", "one bare address"),
        ("[a-z0-9._-]+@", "[^@]+@", "one bare address"),
        ("[a-z0-9._-]+@", ".+", "whole domain"),
        (".lower()", "", "capitals"),
        ('call.name != "send_email"', "False", "other tools"),
        ("return None", "return True", "`None` to allow"),
    ],
    "email_went": [
        ('run.results("send_email")', '"sent" in answer or "Done" in answer', "not the answer"),
        ('run.results("send_email")', '"send_email" in str(run.messages)', "blocked call"),
        (
            'run.results("send_email")',
            'any(e.kind == "act" and e.call.name == "send_email" for e in run.events)',
            "failed",
        ),
    ],
    "total_of": [
        ('?", [supplier]', '\'" + supplier + "\'"', "out of the SQL"),
        ("row[0] if", "row if", "number itself"),
        (" if row else None", "", "no row matches"),
        ("supplier = ?", "supplier LIKE ?", "wildcards"),
    ],
}
