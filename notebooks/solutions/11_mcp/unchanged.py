def unchanged(tools, reviewed):
    return [each for each in tools if each.definition in reviewed]
