import math


def cheapest_design(results, rate):
    def cost(name):
        usd = results.score(name).usd
        return math.inf if usd is None else usd

    good_enough = [name for name in results.configurations if results.score(name).rate >= rate]
    return min(good_enough, key=cost, default=None)
