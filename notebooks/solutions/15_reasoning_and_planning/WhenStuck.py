import json

from agentlib import Model
from agentlib.messages import exchanges


def is_sound(result):
    return result.startswith("{") and "doubt" not in json.loads(result)


class WhenStuck(Model):
    def __init__(self, model, costly):
        self.model, self.costly, self.label, self.price = model, costly, model.label, model.price

    def reply(self, messages, tools, options):
        results = [result for _, result in exchanges(messages)]
        is_stuck = results and not is_sound(results[-1])
        return (self.costly if is_stuck else self.model).reply(messages, tools, options)
