def results_of(messages, name):
    calls = [call for message in messages for call in message.get("tool_calls", [])]
    ids = {call["id"] for call in calls if call["function"]["name"] == name}
    return [message["content"] for message in messages if message.get("tool_call_id") in ids]
