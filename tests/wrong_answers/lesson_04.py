WRONG = {
    "steps_within": [
        ("request <= budget", "request < budget", "exactly"),
        ("request += growth", "pass", "grows"),
        ("budget -= request", "budget -= not growth and request", "all the steps"),
        ("request <= budget", "budget > 0", "does not fit"),
    ],
    "going_in_circles": [
        ("(call.name, call.arguments)", "call", "`id`"),
        ("(call.name, call.arguments)", "call.name", "arguments differ"),
        ("(call.name, call.arguments)", "call.arguments", "different tools"),
        ("(call.name, call.arguments)", "str(call)", "order"),
        ("for each in asked", "for each in asked[-1:]", "any call"),
        (">= times", "> times", "or more"),
    ],
    "lowest_step_limit": [
        (' if run.status == "done"', "", '"done"'),
        ("math.ceil", "int", "Round up"),
        ("sorted", "list", "Sort"),
        ("return None", "return 0", "no evidence"),
    ],
}
