import json


def flower_key(run_id, call):
    asked = call.arguments
    purchase = [asked["bouquet"], asked["address"].casefold(), asked.get("quantity", 1)]
    return json.dumps([run_id, purchase])
