def steps_within(budget, first, growth):
    steps, request = 0, first
    while request <= budget:
        budget -= request
        request += growth
        steps += 1
    return steps
