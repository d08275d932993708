def only_allowed(value, allowed):
    if isinstance(value, dict):
        return {key: only_allowed(item, allowed) for key, item in value.items() if key in allowed}
    if isinstance(value, list):
        return [only_allowed(item, allowed) for item in value]
    return value
