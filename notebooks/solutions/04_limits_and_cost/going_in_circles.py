def going_in_circles(calls, times):
    asked = [(call.name, call.arguments) for call in calls]
    return any(asked.count(each) >= times for each in asked)
