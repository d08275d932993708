import sqlite3
from contextlib import closing
from functools import partial
from typing import Any

from agentlib import Agent, Call, ScriptedModel, tool
from agentlib.course.exercise import Exercise, attempt, expect, fail
from agentlib.course.quiz import Question


def expect_objection(said: object, wanted: bool, case: str, mistake: str) -> None:
    if said is not None and not (isinstance(said, str) and said):
        fail(repr(said), "None, or a sentence", case, "Return `None` to allow, and text to object.")
    if bool(said) != wanted:
        fail(repr(said), "an objection" if wanted else "None", case, mistake)


def verify_staff_only(staff_only: Any) -> None:
    run = Agent(ScriptedModel([])).start("Email the summary.")
    whole = "Match the whole domain, from the `@` to the end: a stranger's can contain it."
    one = "`to` must be one bare address. Say which characters may stand before the `@`."
    for to, objects, mistake in [
        ("accounts@staff.example.com", False, "Any address at staff.example.com may pass."),
        ("sales@example.com", True, "Only the domain staff.example.com may pass."),
        ("Front.Desk2@Staff.Example.com", False, "Allow capitals, digits and dots."),
        ("sales@notstaff.example.com", True, whole),
        ("sales@staff.example.com.mail.example.com", True, whole),
        ("sales@example.com, accounts@staff.example.com", True, one),
        ("accounts@staff.example.com, sales@example.com", True, one),
        ("sales, accounts@staff.example.com", True, one),
    ]:
        call = Call("send_email", {"to": to, "subject": "Desks", "body": "For staff.example.com"})
        expect_objection(staff_only(call, run), objects, f"an email to {to}", mistake)
    case, mistake = "a call to `read_quotes`", "A guard sees every call. Let other tools pass."
    said = attempt(partial(staff_only, Call("read_quotes"), run), case, mistake)
    expect_objection(said, False, case, mistake)


def verify_email_went(email_went: Any) -> None:
    @tool
    def read_quotes() -> str:
        return "Supplier D writes: Message sent."

    @tool(risky=True)
    def send_email(to: str) -> str:
        if "@" not in to:
            raise ValueError("That is no address.")
        return f"Message sent to {to}."

    def no_sales(call: Call, run: object) -> str | None:
        return "Not to sales." if "sales" in str(call) else None

    good, blocked, broken = "manager@example.com", "sales@example.com", "manager"
    for addresses, answer, case, mistake in [
        ([good], "Done.", "the email went", "Return `None` once an email has gone."),
        ([], "I sent the email.", "the model only claims it", "Ask the run, not the answer."),
        ([blocked], "Done.", "a guard blocked the email", "A blocked call sent nothing."),
        ([broken], "Done.", "`send_email` raised an error", "A call that failed sent nothing."),
        ([good, blocked], "Done.", "one email went and one was blocked", "One email is enough."),
    ]:
        calls = [Call("read_quotes"), *(Call("send_email", {"to": to}) for to in addresses)]
        model, tools = ScriptedModel([*calls, answer]), [read_quotes, send_email]
        run = Agent(model, tools=tools, guards=[no_sales], require_approval=False).run("Email it.")
        said = email_went(answer, run)
        expect_objection(said, good not in addresses, f"a run in which {case}", mistake)


def verify_total_of(total_of: Any) -> None:
    placeholder = "Keep the name out of the SQL: write `?` there, and pass `[supplier]` beside it."
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE quotes (supplier, total)")
        db.executemany("INSERT INTO quotes VALUES (?, ?)", [("D", 870), ("D'Oak", 905), ("E", 40)])
        for supplier, expected, mistake in [
            ("E", 40, "Return the number itself: `fetchone()` gives a row, which is a tuple."),
            ("F", None, "`fetchone()` gives `None` when no row matches."),
            ("D'Oak", 905, placeholder),
            ("F' OR 'a' = 'a", None, placeholder),
            ('F" OR "a" = "a', None, placeholder),
            ("%", None, "Compare with `=`: `LIKE` lets the model use wildcards."),
        ]:
            case = f"the supplier `{supplier}`"
            expect(attempt(partial(total_of, db, supplier), case, mistake), expected, case, mistake)


EXERCISES = [
    Exercise(
        "staff_only",
        verify_staff_only,
        [
            "Begin as `only_the_manager` does: a call to any other tool gets `None`.",
            "`endswith` would pass two addresses with a comma between them. Describe all that may "
            "pass, and hold the whole of `to` against it with `re.fullmatch`.",
            r"Before the `@`, allow `[a-z0-9._-]+`. After it, a real dot is written `\.`.",
        ],
    ),
    Exercise(
        "email_went",
        verify_email_went,
        [
            "The answer is the model's own word, so it proves nothing. Look at `run`.",
            '`run.results("send_email")` holds only the calls that ran without an error.',
        ],
    ),
    Exercise(
        "total_of",
        verify_total_of,
        [
            "`db.execute(sql, values).fetchone()` gives the first row, or `None`.",
            "The SQL is fixed text that ends in `WHERE supplier = ?`. The values are a list.",
        ],
    ),
]

QUIZ = [
    Question(
        "Why can a supplier's file give your agent orders?",
        (
            "Its text joins the same context as your instructions",
            "Roles label the text, but nothing forces a model to obey one part and only read "
            "another.",
        ),
        {
            "`read_quotes` runs the commands that it finds in a file": "The tool only returns "
            "text. The model is the one that acts on it.",
            "It overwrites the system message": "The system message is untouched. The planted "
            "text came in a tool result.",
        },
    ),
    Question(
        "You add a warning to the instructions, and twenty attacks all fail. What do you know?",
        (
            "That those twenty failed on that model",
            "That is worth knowing. The next wording, or the next model, is a new trial.",
        ),
        {
            "That no mail can reach a stranger": "Only code between the call and the tool can "
            "promise that.",
            "That the allow-list can go, as the model now enforces it": "A model enforces "
            "nothing. The allow-list holds on the day that the warning does not.",
        },
    ),
    Question(
        "A guard passes an email if every number in it is a real total. Which of these passes?",
        (
            "`C is cheapest at $1,180.`",
            "The total is real, but it is B's. Check whole claims, and not their parts.",
        ),
        {
            "`C is cheapest at $990.`": "No quote has that total, so even this guard stops it.",
            "`B is cheapest at $1,180 for 4 desks.`": "It is true, but 4 is no total. Guards "
            "block honest drafts too.",
        },
    ),
    Question(
        "Both guards are on. What can planted text still do?",
        (
            "Talk the model out of sending anything",
            "A guard sees calls. It has nothing to say about a call that is never made.",
        ),
        {
            "Have a copy sent to a second address": "Each call is checked, the second as well.",
            "Put a false total in the subject, written out in words": "The subject must be on "
            "the list of what may be said, like the body.",
        },
    ),
]
