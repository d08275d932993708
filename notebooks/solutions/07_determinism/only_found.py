import json


def only_found(answer, run):
    found = {book["title"] for result in run.results("search") for book in json.loads(result)}
    invented = [title for title in answer.titles if title not in found]
    if invented:
        return f"No search returned {', '.join(invented)}."
    return None
