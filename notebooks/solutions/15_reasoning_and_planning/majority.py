def majority(attempts):
    groups = {}
    for rows in filter(None, attempts):
        groups.setdefault(tuple(sorted(map(repr, rows))), []).append(rows)
    return max(groups.values(), key=len)[0] if groups else None
