WRONG = {
    "forgiving": [
        ("{printed.output}{error}", "{error}", "both"),
        (', "max_memory": 50_000_000', "", "memory"),
    ],
    "guarded": [
        ("tool.validate(given)", "given", "validated"),
        ("Call(tool.name, arguments)", "Call(tool.name, given)", "validated"),
        ("in guards:", "in guards[:1]:", "every guard"),
    ],
    "rationed": [
        (
            "left -= 1\n            return function(*args, **kwargs)",
            "result = function(*args, **kwargs)\n            left -= 1\n            return result",
            "before it is made",
        ),
        ("left == 0", "left < 0", "one count"),
    ],
}
