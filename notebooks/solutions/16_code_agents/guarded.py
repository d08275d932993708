import inspect

from agentlib import Call


def guarded(tool, guards, run):
    def inside(*args, **kwargs):
        given = inspect.signature(tool.function).bind(*args, **kwargs).arguments
        arguments = tool.validate(given)
        for guard in guards:
            if objection := guard(Call(tool.name, arguments), run):
                raise PermissionError(objection)
        return tool(**arguments)

    return inside
