WRONG = {
    "limited_agent": [
        ("steps=steps", "steps=5", "the number that you were given"),
        ("steps=steps", "seconds=steps", "Limits(steps=steps)"),
        ("Limits(steps=steps)", "steps", "Limits(steps=steps)"),
        ("return ", "", "Return the agent"),
    ],
    "tools_that_ran": [
        ('"act"', '"observe"', "denied call"),
        (' if event.kind == "act"', "", "Not every kind of event"),
    ],
    "only_the_manager": [
        (".lower()", "", "Capitals"),
        (' == "manager@example.com"', '.endswith("manager@example.com")', "whole address"),
    ],
}
