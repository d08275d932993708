WRONG = {
    "my_loop": [
        ("{successes}", "{run.steps}", "not the step"),
        ("{run.id}:", "", "run.id"),
        (":{successes}", "", "Count successes"),
        (" and not made_before(run, call)", "", "waived only"),
        (" and agent.is_risky(s.call)", "", "A safe call runs"),
        ('("ok", "error", "unknown")', '("ok",)', "may have worked"),
        ("except OutcomeUnknown", "except KeyError", "catch `OutcomeUnknown`"),
        ('if s.outcome == "ok" and agent', "if agent", "took no effect"),
    ],
    "idempotent": [
        ("if key not in seen", "if True", "only for a new key"),
        ("if key is None", "if False", "`None`"),
        ("amount != first_amount", "False", "Keep the amount"),
        ("def idempotent(charge):\n    seen = {}", "def idempotent(charge, seen={}):", "its own"),
    ],
    "flower_key": [
        (".casefold()", "", "capitals"),
        ('asked.get("quantity", 1)', 'asked.get("quantity")', "left out"),
        ("[run_id, purchase]", "purchase", "run id"),
        ("[run_id, purchase]", "[run_id, call.id, purchase]", "`call.id`"),
        ("[run_id, purchase]", '[run_id, asked["card"], purchase]', "card"),
        ("json.dumps([run_id, purchase])", 'run_id + "".join(map(str, purchase))', "run together"),
    ],
    "refund_tool": [
        ("@tool(risky=True)", "@tool", "risky=True"),
        ("key: IdempotencyKey", "key: str", "IdempotencyKey"),
        ("cents, key)", "cents, object())", "unchanged"),
        ("attempts=3", "attempts=2", "three attempts"),
        ("attempts=3", "attempts=5", "Stop after"),
        ('raise OutcomeUnknown("the bank did not reply") from None', 'return "No"', "may have"),
    ],
}
