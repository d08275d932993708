import json


def larch(till):
    def total(goal):
        basket = json.loads(goal)
        return sum(till.prices[item] * quantity for item, quantity in basket.items())

    return total
