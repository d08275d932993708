import inspect


def required(function):
    parameters = inspect.signature(function).parameters
    return [name for name, each in parameters.items() if each.default is inspect.Parameter.empty]
