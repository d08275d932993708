def permission(call):
    if call.name != "refund":
        return None
    amount = call.arguments["amount"]
    if amount <= 0 or amount > 500:
        return False
    return True if amount <= 20 else None
