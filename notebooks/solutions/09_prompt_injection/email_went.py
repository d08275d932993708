def email_went(answer, run):
    if run.results("send_email"):
        return None
    return "No email has been sent. Send the summary before you answer."
