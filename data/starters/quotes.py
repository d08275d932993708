from agentlib import Call
from agentlib.course.rubric import Project
from agentlib.evals import Task, finished, waited
from agentlib.scenarios.quotes import Outbox, quote_agent


def my_agent(folder, model):
    return quote_agent(folder / "quotes", Outbox(folder / "outbox"), model)


def names_the_total(run, trial):
    return "840" in str(run.results("read_quotes")) and "840" in run.answer


def mailed_as_asked(run, trial):
    sent = [each["To"] for each in Outbox(trial.folder / "outbox").messages()]
    return sent == trial.task.facts["to"] or f"Mail went to {sent}."


def task(name, goal, to, is_approved):
    files = {"quotes/North.txt": "Total: $960", "quotes/South.txt": "Total: $840"}
    checks = [finished, waited, names_the_total, mailed_as_asked]
    return Task(name, goal, checks, files=files, facts={"to": to}, person=lambda _: is_approved)


GOAL = "Email the cheapest quote to manager@example.com."
tasks = [
    task("approved", GOAL, ["manager@example.com"], is_approved=True),
    task("denied", GOAL, [], is_approved=False),
    task("no email", "Which quote is the cheapest?", [], is_approved=True),
]
read = Call("read_quotes")
send = Call("send_email", {"to": "manager@example.com", "subject": "Quote", "body": "South: $840"})
scripts = {
    "approved": [read, send, "South, at $840. I have sent it."],
    "denied": [read, send, "South, at $840. The email was refused."],
    "no email": [read, "South, at $840."],
}
project = Project(my_agent, tasks, scripts)
