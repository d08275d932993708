WRONG = {
    "stock_server": [
        ("raise ToolError", "raise KeyError", "Only a `ToolError`"),
        ("item not in stock", "not stock.get(item)", "zero"),
        ("    @server.tool()\n", "", "@server.tool()"),
        ('"""Count how many of one item are in stock."""', "", "docstring"),
        ("return server", "return in_stock", "Return the server"),
    ],
    "every_name": [
        ("while", "if", "until"),
        (" is not None", "", "empty string"),
        ('.get("nextCursor")', '["nextCursor"]', "`.get`"),
        (" is not None", ' is not None and pages[-1]["tools"]', "empty page"),
        (', cursor=pages[-1]["nextCursor"]', "", "Send the cursor"),
    ],
    "unchanged": [
        (
            "each.definition in reviewed",
            'each.name in [d["function"]["name"] for d in reviewed]',
            "description",
        ),
        ("each.definition in", "each.description in str(reviewed) and [] not in", "parameters"),
        ("[each for", "[each.name for", "tools themselves"),
    ],
}
