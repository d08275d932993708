def without_tools(messages):
    return [
        {"role": message["role"], "content": message["content"]}
        for message in messages
        if message["role"] != "tool" and message["content"]
    ]
