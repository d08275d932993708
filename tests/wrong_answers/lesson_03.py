WRONG = {
    "run_and_count": [
        ("in reply.calls:", "in reply.calls[:1]:", "one result for every"),
        ("if not reply.calls", "if reply.text", "not when it has text"),
        ("range(1, max_steps + 1)", "range(max_steps)", "takes a step too"),
    ],
    "carry_on": [
        ('if call["id"] not in answered', "", "exactly one result"),
        ("calls = reply.calls", "return reply.text", "usual loop"),
        ("json.loads(", "(", "json.loads"),
    ],
    "run_until_submitted": [
        (' and not result.startswith("Error")', "", "no success"),
        ('messages.append(user("Call submit to finish."))', "pass", "append a user message"),
        ('call.name == "submit" and ', "", "Only `submit`"),
    ],
}
