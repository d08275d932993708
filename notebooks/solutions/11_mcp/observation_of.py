from agentlib.events import Observe


def observation_of(call, response):
    if response is None:
        return Observe(call, "No reply came, so the outcome is unknown.", "unknown")
    if "error" in response:
        return Observe(call, f"Error: {response['error']['message']}", "error")
    result = response["result"]
    text = "\n".join(block["text"] for block in result["content"])
    return Observe(call, text, "error" if result.get("isError") else "ok")
