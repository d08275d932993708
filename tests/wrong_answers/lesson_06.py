WRONG = {
    "my_loop": [
        ("size([context(agent, run)", "size([run.messages", "same messages"),
        ("with_state(messages,", "with_state(run.messages,", "trimmed or not"),
        (
            "trim(run.messages, agent.context_tokens)",
            "trim(run.messages, 0)",
            "no more than you must",
        ),
    ],
    "two_cheapest": [
        ("[:2]", "", "two lowest"),
        (
            'run.results("read_letter")',
            "[seen.result for seen in run.observations]",
            "calls that worked",
        ),
        ('run.results("read_letter")', '[str(m["content"]) for m in run.messages]', "run.results"),
    ],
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
}
