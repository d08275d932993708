def blank_old_results(history, keep):
    places = [n for n, message in enumerate(history) if message["role"] == "tool"]
    old = set(places[::-1][keep:])
    return [
        message | {"content": "[dropped]"} if n in old else message
        for n, message in enumerate(history)
    ]
