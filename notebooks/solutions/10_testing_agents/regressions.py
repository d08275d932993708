from statistics import mean


def regressions(results):
    def rate(configuration, task):
        return mean(r.passed for r in results.where(configuration=configuration, task=task))

    tasks = {result.task for result in results}
    return {task for task in tasks if rate("after", task) < rate("before", task)}
