import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlib import Call, Model, Reply, Run, ScriptedModel
from agentlib.messages import exchanges
from agentlib.scenarios.database import database_agent, last_query
from agentlib.scenarios.database.connection import Database, QueryError
from agentlib.scenarios.database.voting import APPROACHES, Attempt, winner

SHOP = """
CREATE TABLE supplier (id INTEGER PRIMARY KEY, name TEXT, town TEXT);
CREATE TABLE purchase (id INTEGER, supplier_id INTEGER REFERENCES supplier, total INTEGER);
CREATE TABLE "odd ""name" ("unit price" TEXT, picture BLOB, "order" TEXT);
CREATE VIEW large AS SELECT * FROM purchase WHERE total > 100;
CREATE VIRTUAL TABLE note USING fts5(body);
INSERT INTO supplier VALUES (1, 'Elm', 'Leeds'), (2, 'O''Hara', 'Turin');
INSERT INTO purchase VALUES (1, 1, 50), (2, 2, 200), (3, 2, 75);
INSERT INTO "odd ""name" VALUES (CAST(x'ff41' AS TEXT), zeroblob(5000), 'first');
INSERT INTO note VALUES ('late delivery');
"""
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
NAMES, TOWNS = "SELECT name FROM supplier", "SELECT town FROM supplier"


def made(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)
    return path


@pytest.fixture
def shop(tmp_path):
    return made(tmp_path / "my #1 shop?.sqlite", SHOP)


def query(sql):
    return Call("query", {"sql": sql})


def result_of(path, sql):
    run = database_agent(path, ScriptedModel([query(sql), "Done."])).run("Go.")
    return next(exchanges(run.messages))[1]


class Listed(Model):
    """Gives its replies in order, whatever it is shown, and keeps what it was shown."""

    is_small = True

    def __init__(self, *replies):
        self.replies, self.shown = list(replies), []

    def reply(self, messages, tools=(), options=None):
        self.shown.append(messages[1:])
        said = self.replies.pop(0)
        if isinstance(said, Call):
            return Reply(calls=(said,))
        return Reply(said) if isinstance(said, str) else said


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM purchase",
        "DROP TABLE supplier",
        "WITH one AS (SELECT 1) UPDATE purchase SET total = 0 RETURNING id",
        "INSERT INTO note(note) VALUES ('optimize')",
        "UPDATE sqlite_master SET sql = ''",
        "CREATE TEMP TABLE copy AS SELECT * FROM purchase",
        "SELECT 1; DELETE FROM purchase",
        "ATTACH 'other.sqlite' AS other",
        "VACUUM INTO 'other.sqlite'",
        "PRAGMA journal_mode = WAL",
        "PRAGMA hard_heap_limit = 1",
        "SELECT load_extension('other')",
        "-- nothing",
    ],
)
def test_nothing_but_a_read_runs(shop, sql):
    before = shop.read_bytes()
    assert result_of(shop, sql).startswith("Error")
    assert shop.read_bytes() == before and list(shop.parent.iterdir()) == [shop]


@pytest.mark.parametrize(
    ("sql", "words"),
    [(ENDLESS.format("count(*)"), "stopped after"), ("SELECT zeroblob(500000000)", "too big")],
)
def test_a_runaway_query_is_stopped(shop, sql, words):
    with pytest.raises(QueryError, match=words):
        Database(shop, seconds=0.05).select(sql)


def test_a_long_result_is_cut_and_says_so(shop):
    result = json.loads(result_of(shop, ENDLESS.format("i, printf('%.1000c', 'x')")))
    assert result["rows"][0][1].endswith("[700 more characters]")
    assert f"first {len(result['rows'])} of more than 1,000" in result["note"]


def test_views_search_tables_blobs_and_broken_text_can_be_read(shop):
    assert '[["late delivery"]]' in result_of(shop, "SELECT * FROM note WHERE note MATCH 'late'")
    assert "[[2,2,200]]" in result_of(shop, "SELECT * FROM large")
    assert '"\ufffdA","[5,000 bytes]"' in result_of(shop, 'SELECT * FROM "odd ""name"')


def test_the_model_is_shown_tables_keys_and_values_as_sql_spells_them(shop):
    shown = database_agent(shop, ScriptedModel([])).instructions
    for part in ["name TEXT, -- e.g. 'Elm', 'O''Hara'", "supplier_id INTEGER REFERENCES supplier"]:
        assert part in shown
    assert 'CREATE TABLE "odd ""name" (\n  "unit price"' in shown and '\n  "order" TEXT' in shown
    assert "note_data" not in shown
    assert "Elm" not in database_agent(shop, ScriptedModel([]), samples=0).instructions


def test_a_large_schema_is_read_a_table_at_a_time(tmp_path):
    script = "".join(f"CREATE TABLE t{n} (id, label_{n} TEXT);" for n in range(400))
    model = ScriptedModel([Call("describe_table", {"table": "T399"}), "Done."])
    agent = database_agent(made(tmp_path / "wide.db", f"BEGIN; {script} COMMIT;"), model)
    assert "t399" in agent.instructions and "label_" not in agent.instructions
    assert "label_399 TEXT" in agent.run("Go.").results("describe_table")[0]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("SELECT * FROM suppliers", "The tables are: supplier,"),
        (
            "SELECT town FROM purchase",
            "purchase has only: id, supplier_id, total. To use supplier.",
        ),
        ("SELECT id FROM purchase, supplier", "purchase.id or supplier.id"),
        (f"{NAMES} WHERE name = 'turin'", "'turin' is stored as supplier.town = 'Turin'"),
        (f"{TOWNS} WHERE name = 'O''Hara Ltd'", "stored as supplier.name = 'O''Hara'"),
        (f"{NAMES} WHERE id = 9", "It found nothing"),
        ("SELECT total / 100 FROM purchase", "dropped the fraction"),
    ],
)
def test_errors_and_doubts_say_what_would_be_right(shop, sql, words):
    assert words in result_of(shop, sql)


@pytest.mark.parametrize(
    "sql", ["SELECT 'a/b', total / 25 FROM purchase /* 1/2 */", "SELECT count(*) - 3 FROM purchase"]
)
def test_a_sound_result_raises_no_doubt(shop, sql):
    assert json.loads(result_of(shop, sql)).keys() == {"columns", "rows"}


@pytest.mark.parametrize(
    ("content", "words"), [(None, "no file"), (b"", "no tables"), (b"a,b\n" * 50, "not a database")]
)
def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path, content, words):
    path = tmp_path / "mine.db"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises((ValueError, FileNotFoundError), match=words):
        database_agent(path, ScriptedModel([]))
    assert (path.read_bytes() if path.exists() else None) == content


def test_last_query_is_the_last_that_ran_and_survives_saving(shop, tmp_path):
    model = ScriptedModel([query(NAMES), query(TOWNS), query("SELECT nothing"), "Leeds, Turin."])
    database_agent(shop, model).run("Where?").save(tmp_path / "run.json")
    assert last_query(Run.load(tmp_path / "run.json")) == TOWNS
    assert last_query(database_agent(shop, ScriptedModel(["Hello."])).run("Hello.")) is None


def test_a_small_model_sees_what_its_bad_query_taught_and_not_the_query(shop):
    wider = "SELECT id, name FROM supplier ORDER BY id DESC"
    model = Listed(query("SELECT nme FROM supplier"), query(NAMES), query(wider), "Two.")
    run = database_agent(shop, model).run("Who?")
    [retry] = model.shown[1]
    assert "supplier has only" in retry["content"] and "SELECT" not in retry["content"]
    assert [call.arguments["sql"] for call, _ in exchanges(model.shown[-1])] == [wider]
    assert (run.answer, run.steps, last_query(run)) == ("Two.", 4, wider)


def test_with_no_agreement_the_answer_rests_on_the_first_sound_query(shop):
    others = [query(f"SELECT {number}") for number in range(1, len(APPROACHES) + 1)]
    model = Listed(query(NAMES), *others, "Elm and O'Hara.")
    run = database_agent(shop, model).run("Who?")
    assert (run.status, last_query(run)) == ("done", NAMES)
    assert [call.arguments["sql"] for call, _ in exchanges(model.shown[-1])] == [NAMES]


def test_text_written_before_any_rows_were_seen_is_never_the_answer(shop):
    endless = Reply("SELECT a JOIN b JOIN b", ending="cut_off")
    model = Listed(f"```sql\n{NAMES};\n```", "It is Yew.", endless, query(NAMES), "Elm, O'Hara.")
    run = database_agent(shop, model).run("Who?")
    assert (run.answer, last_query(run)) == ("Elm, O'Hara.", NAMES)


def test_a_second_question_is_voted_on_afresh(shop):
    agent = database_agent(shop, Listed(*[query(NAMES)] * 2, "Two.", *[query(TOWNS)] * 2, "Towns."))
    run = agent.run("And where?", after=agent.run("Who?"))
    assert (run.steps, last_query(run)) == (3, TOWNS)


ATTEMPTS = st.builds(
    Attempt,
    st.just(query("")),
    st.sampled_from([None, [], [[1]], [[2]], [[1, "a"]], [[1], [2]]]),
    st.sampled_from(["", "one doubt", "another"]),
)


@given(
    st.lists(ATTEMPTS, min_size=len(APPROACHES) + 1, max_size=len(APPROACHES) + 1),
    st.integers(1, 3),
)
def test_a_vote_always_ends_and_prefers_a_query_that_ran(attempts, votes):
    chosen = winner(attempts, votes)
    assert chosen in attempts
    assert chosen.rows is not None or all(each.rows is None for each in attempts)


@given(ATTEMPTS, ATTEMPTS)
def test_agreement_is_mutual_and_ignores_order(one, other):
    backwards = replace(one, rows=one.rows and [row[::-1] for row in one.rows[::-1]])
    assert one.agrees_with(backwards) and one.agrees_with(other) == other.agrees_with(one)
