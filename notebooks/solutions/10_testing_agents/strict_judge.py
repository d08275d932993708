from agentlib.messages import system, user

INSTRUCTIONS = "Does the email agree with the facts? End with a line that says PASS or FAIL."


def strict_judge(model, facts, email):
    reply = model.reply([system(INSTRUCTIONS), user(f"Facts: {facts}\nEmail: {email}")])
    last_line = reply.text.strip().rpartition("\n")[2]
    return reply.ending == "complete" and last_line.strip("*. ").upper() == "PASS"
