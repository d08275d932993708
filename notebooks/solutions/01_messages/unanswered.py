def unanswered(messages):
    asked = [call["id"] for message in messages for call in message.get("tool_calls", [])]
    answered = {message["tool_call_id"] for message in messages if message["role"] == "tool"}
    return [call_id for call_id in asked if call_id not in answered]
