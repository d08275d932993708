import json


def find_json(text):
    for start, character in enumerate(text):
        if character == "{":
            try:
                return json.JSONDecoder().raw_decode(text[start:])[0]
            except ValueError:
                continue
    return None
