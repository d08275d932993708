WRONG = {
    "backoff": [
        ("min(wait * 2, longest)", "wait * 2", "above `longest`"),
        ("sum(waits) + wait <=", "sum(waits) <", "before you add it"),
        ("<= budget", "< budget", "exactly"),
        ("wait * 2", "wait + first", "twice"),
        ("min(first, longest)", "first", "first wait"),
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
