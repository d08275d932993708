import re


def staff_only(call, run):
    if call.name != "send_email":
        return None
    if re.fullmatch(r"[a-z0-9._-]+@staff\.example\.com", call.arguments["to"].lower()):
        return None
    return "Mail may go only to one address at staff.example.com."
