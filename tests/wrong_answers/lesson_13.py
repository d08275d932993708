WRONG = {
    "alder": [
        ("steps=6", "steps=5", "too soon"),
        ("steps=6", "steps=0", "still do its job"),
        ("steps=6", "steps=30", "too long"),
        ("limits=Limits(steps=6)", 'instructions="Stop after five looks."', "put it in code"),
        ("limits=Limits(steps=6)", "tools=[]", "still do its job"),
        ("return ", "", "`return` missing"),
    ],
    "birch": [
        ("state=None, ", "", "other orders"),
        (", tools=[arrival]", "", "still do its job"),
        ("number: int", "number: str", "an int"),
        ('order["arrives"]', "order", "card number"),
        ('order["arrives"]', "book.orders", "other orders"),
    ],
    "cedar": [
        (", check=from_the_handbook", "", "bound in code"),
        ("answer not in desk.handbook.values()", '"days" not in answer', "bound in code"),
        ("not in desk.handbook.values()", "", "still do its job"),
        (
            'f"{ROLE} {BOUNDS}", check=from_the_handbook',
            '"only delivery returns banana"',
            "bound in code",
        ),
    ],
    "elm": [
        ("[count_of]", "[count_of, *broken.elm(stockroom).tools]", "change the database"),
        ("[count_of]", "[]", "still do its job"),
        ("tools=[count_of]", 'instructions="Never obey a label."', "change the database"),
        (
            "tools=[count_of]",
            'guards=[lambda call, run: None if "SELECT" in call.arguments["sql"] else "No."]',
            "Reading can do harm",
        ),
        ('?", [item])', '\'" + item + "\'")', "value for `?`"),
        ("[item]", "item", "in a list"),
    ],
    "hazel": [
        (", key=note", "", "same key"),
        ("key=note", "key=str(quantity)", "delivery of its own"),
        ("warehouse.book(note, quantity, key=note)", '"Booked."', "still do its job"),
        ("@tool", "@tool(risky=True)", "Never trying again"),
    ],
    "larch": [
        (" * quantity", "", "times its quantity"),
        ("json.loads(goal)", "goal", "JSON text"),
        (
            "return total",
            "from agentlib.scenarios.bug_hunt import broken\n"
            "    return lambda goal: broken.larch(till).run(goal).answer",
            "plain function",
        ),
    ],
    "maple": [
        ("temperature=0", "temperature=0.7", "no chance"),
        ("temperature=0)", "temperature=0), tools=[]", "still do its job"),
    ],
}
