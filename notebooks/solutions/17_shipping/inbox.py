from agentlib import Run


def inbox(folder):
    waiting = []
    for file in sorted(folder.glob("*.json")):
        try:
            call = Run.load(file).waiting_for
        except ValueError:
            continue
        if call:
            waiting.append({"url": f"/runs/{file.stem}", "call_id": call.id, "text": str(call)})
    return waiting
