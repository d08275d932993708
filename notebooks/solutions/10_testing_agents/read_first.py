def read_first(run):
    has_read = False
    for event in run.events:
        if event.kind == "observe" and event.call.name == "read_quotes" and event.outcome == "ok":
            has_read = True
        if event.kind == "decide" and not has_read:
            asked_for = [call.name for call in event.reply.calls]
            if "send_email" in asked_for:
                return False
    return True
