import json


def dispatch_text(tools, name, arguments):
    if name not in tools:
        return f"Error: there is no tool {name}. Choose from {', '.join(tools)}."
    try:
        values = json.loads(arguments)
    except ValueError as error:
        return f"Error: the arguments are not valid JSON: {error}"
    if not isinstance(values, dict):
        return "Error: the arguments must be a JSON object."
    try:
        return json.dumps(tools[name](**values))
    except Exception as error:
        return f"Error: {error}"
