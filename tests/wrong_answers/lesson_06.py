WRONG = {
    "blank_old_results": [
        ("places[::-1][keep:]", "places[:-keep]", "-0"),
        ("places[::-1][keep:]", "places[keep:]", "newest"),
        ("places[::-1][keep:]", "places[: len(places) - keep]", "fewer results"),
        ('message | {"content": "[dropped]"}', '{"role": "tool", "content": "[dropped]"}', "_id"),
        (
            'message | {"content": "[dropped]"}',
            '(message.update(content="[dropped]") or message)',
            "copy",
        ),
    ],
    "only_allowed": [
        ("key: only_allowed(item, allowed)", "key: item", "inside a dict"),
        ("[only_allowed(item, allowed) for item in value]", "value", "list"),
        ("if key in allowed", "if key in allowed and item", "empty or zero"),
    ],
    "notes_for": [
        ('note["owner"] == owner', "True", "someone else"),
        ("reverse=True", "reverse=False", "newest first"),
        ('note["topic"]', 'note["text"]', "each topic"),
        ("[:most]", "", "at most"),
    ],
}
