WRONG = {
    "within_budget": [
        ("> budget", ">= budget", "exactly the budget"),
        ("> budget", "> 50", "budget that you were given"),
        ("join(too_dear)", "join(too_dear[:1])", "every gift"),
        ("join(too_dear)", "join(pick.id for pick in answer.gifts)", "only the gifts"),
        ("return None", "return True", "return None"),
    ],
    "find_json": [
        ("json.JSONDecoder().raw_decode(text[start:])[0]", "json.loads(text[start:])", "after"),
        ("continue", "break", "next"),
        ("text[start:])[0]", "text[start:])", "the dict itself"),
        ("except ValueError", "except KeyError", "ValueError"),
    ],
    "agreement": [
        ("frozenset", "tuple", "order"),
        (" if ids is not None", "", "None"),
        ("len(answers)", "max(counts.total(), 1)", "all the runs"),
        (", default=0", "", "no answer at all"),
    ],
}
