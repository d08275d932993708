WRONG = {
    "on_evidence": [
        ("Try another query. {doubt}", "Try again.", "evidence"),
        (' if each.call.name == "query"', "", "only at"),
        ('seen[-1].outcome != "ok"', 'any(e.outcome != "ok" for e in seen)', "recovered"),
    ],
    "majority": [
        ("tuple(sorted(map(repr, rows)))", "repr(rows)", "order"),
        ("tuple(sorted(map(repr, rows)))", "frozenset(map(repr, rows))", "twice"),
        ("tuple(sorted(map(repr, rows)))", "frozenset(rows)", "cannot be a key"),
        ("filter(None, attempts)", "(e for e in attempts if e is not None)", "no vote"),
    ],
    "WhenStuck": [
        ("not is_sound(results[-1])", "not all(map(is_sound, results))", "last result"),
        ("not is_sound(results[-1])", 'results[-1].startswith("Error")', "both"),
    ],
}
