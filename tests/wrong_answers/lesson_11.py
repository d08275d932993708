WRONG = {
    "stock_server": [
        ("raise ToolError", "raise KeyError", "Only a `ToolError`"),
        ("item not in stock", "not stock.get(item)", "zero"),
        ("    @server.tool()\n", "", "@server.tool()"),
        ('"""Count how many of one item are in stock."""', "", "docstring"),
        ("return server", "return in_stock", "Return the server"),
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
    "list_tools": [
        ('"id": number', '"id": 1', "of its own"),
        ('{"_meta": ABOUT_US}', "{}", "version of MCP"),
        ("is None:", 'is None or not page["tools"]:', "empty page"),
    ],
    "observation_of": [
        ('unknown.", "unknown"', 'unknown.", "error"', "Silence"),
        ('unknown.", "unknown"', 'lost.", "unknown"', "only the text"),
        ('"error" if result.get("isError") else ', "", "can be a failure"),
        ('result["content"]', 'result["content"][:1]', "every block"),
    ],
}
