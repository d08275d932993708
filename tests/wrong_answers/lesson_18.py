WRONG = {
    "bad_day": [
        ('"design"', '"sales"', "two different teams"),
        ('"camera"', '"piano"', "that exists"),
        ('    "Both teams have the camera.",\n', "", "with an answer"),
    ],
    "no_false_loan": [
        ("sorted(lines) == sorted(wanted)", "set(lines) == set(wanted)", "hides a repeat"),
        ("sorted(lines) == sorted(wanted)", "lines == wanted", "order"),
        ("sorted(lines) == sorted(wanted)", "wanted[0] in run.answer", "not at the answer"),
    ],
    "project": [
        ("@tool(risky=True)", "@tool", "changes a file"),
        ("steps=6", "steps=600", "still going"),
    ],
}
