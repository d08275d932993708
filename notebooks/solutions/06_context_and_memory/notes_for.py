def notes_for(notes, owner, most):
    newest = {}
    for note in sorted(notes, key=lambda note: note["day"], reverse=True):
        if note["owner"] == owner:
            newest.setdefault(note["topic"], note["text"])
    return list(newest.values())[:most]
