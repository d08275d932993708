WRONG = {
    "inbox": [("continue", "break", "for each file"), ("file.stem", "file.name", "without")],
    "attributes_of": [
        ("] = event.outcome", "] = event.result", "private"),
        ('"unknown"', "event.call.name", "own text"),
        ('!= "ok"', '== "error"', "Every outcome"),
    ],
    "with_clock": [
        ("*messages, clock", "clock, *messages", "after the history"),
        ("return [*messages, clock]", "messages.append(clock)\n    return messages", "own list"),
        ("{now}", "late", "not told"),
    ],
}
