def with_clock(messages, now):
    clock = {"role": "user", "content": f"It is now {now}."}
    return [*messages, clock]
