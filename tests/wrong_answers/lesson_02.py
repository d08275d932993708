WRONG = {
    "parse_reply": [
        ("(.*?)(?:</tool_call>|\\Z)", "(.*)</tool_call>", "several calls"),
        (", re.DOTALL", "", "span lines"),
        (", LookupError, TypeError", ",", "anything between"),
        ('asked.get("arguments", {})', 'asked["arguments"]', "has none"),
        ("|\\Z", "", "cut short"),
    ],
    "shipping_cost": [
        ("@tool\n", "", "@tool"),
        ('Literal["standard", "express"]', "str", "Literal"),
        ('"""What it costs, in US dollars, to ship some desks."""', "", "docstring"),
        ("desks < 1", "desks < 0", "fewer than one"),
        ('"desks must be 1 or more."', "", "a message"),
    ],
    "dispatch_text": [
        ("json.dumps(", "str(", "json.dumps"),
        ("except ValueError", "except KeyError", "broken JSON"),
        ('f"Error: {error}"', '"Error"', "its message"),
    ],
}
