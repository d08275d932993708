"""What the model is told of a tool's result, and of its error."""

import asyncio
import collections
import datetime
import decimal
import functools
import http.client
import itertools
import json
import socket
import sqlite3
import types
import urllib.request
from contextlib import closing
from dataclasses import dataclass

import httpx2
import numpy
import pytest
import requests
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from pydantic import SecretStr

from agentlib import Agent, Call, NoEffect, ScriptedModel, as_text, tool
from agentlib.runtime.execution import result_text
from tests.runs import observed, outcomes, scripted
from tests.servers import HANG_UP, STALL, Raw, playing


@dataclass
class Reading:
    values: object


class Book:
    def __init__(self):
        self.title = "Emma"


class Abridged:
    _rows = range(1000)

    def __str__(self):
        return "0, 1, ..., 999"


def rows():
    db = sqlite3.connect(":memory:")
    db.row_factory = sqlite3.Row
    return db.execute("SELECT 'Emma' AS title")


def giving(value, **limits):
    def give():
        return value

    return observed(give, **limits)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (None, None),
        ({"on": datetime.date(2027, 1, 5)}, {"on": "2027-01-05"}),
        ([decimal.Decimal("1.80")], ["1.80"]),
        (["offer-\udce8.txt"], ["offer-?.txt"]),
        (b"\xff", "\\xff"),
        (iter([1, 2]), [1, 2]),
        (collections.deque([1]), [1]),
        ({"a": 1}.values(), [1]),
        ({(1, 2): numpy.int64(3)}, {"(1, 2)": 3}),
        (numpy.arange(1500), list(range(1500))),
        (Reading(numpy.eye(40, dtype=int)), {"values": numpy.eye(40, dtype=int).tolist()}),
        (numpy.array(["2027-01-05"], "datetime64[ns]"), ["2027-01-05T00:00:00.000000000"]),
        (rows(), [{"title": "Emma"}]),
        ([Book(), types.SimpleNamespace(n=1)], [{"title": "Emma"}, {"n": 1}]),
        (collections.namedtuple("Row", "title")("Emma"), {"title": "Emma"}),
        (numpy.array([(1,)], [("n", int)]), [{"n": 1}]),
        (BeautifulSoup("<b>Wait...</b>", "html.parser").find_all("b"), ["<b>Wait...</b>"]),
        (httpx2.Response(404, text="Gone"), {"status": 404, "text": "Gone"}),
        ({"key": SecretStr("hunter2")}, {"key": "**********"}),
    ],
)
def test_a_result_reaches_the_model_whole(value, expected):
    assert json.loads(giving(value).result) == expected


def circular():
    holder = []
    holder.append(holder)
    return holder


@pytest.mark.parametrize("value", [object(), {"in": [Abridged()]}, Reading(object()), circular()])
def test_a_result_whose_data_would_be_hidden_is_an_error(value):
    seen = giving(value)
    assert seen.outcome == "error" and " at 0x" not in seen.result
    assert giving(value, risky=True).result.startswith("It ran, but")


@pytest.mark.parametrize(
    "value", [numpy.arange(10**5), range(10**18), Reading({"n": itertools.count()})]
)
def test_a_long_result_is_cut_with_a_note(value):
    text = giving(value, result_chars=1000).result
    assert "0,1,2,3,4" in text and "[Cut: " in text and len(text) < 1100


@given(
    st.recursive(
        st.none() | st.integers() | st.text(max_size=5),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
    ),
    st.integers(0, 60),
)
def test_a_result_is_its_json_or_the_start_of_it_with_a_note(value, most):
    whole = json.dumps([value], ensure_ascii=False, separators=(",", ":"))
    text = result_text([value], most)
    assert text == whole if len(whole) <= most else text.startswith(f"{whole[:most]}\n[Cut: ")


def test_a_risky_generator_does_all_its_work_though_its_result_is_cut():
    sent = []

    def send_all():
        for number in range(500):
            sent.append(number)
            yield "sent"

    assert "[Cut: " in observed(send_all, risky=True, result_chars=50).result
    assert len(sent) == 500


KEY = "f4k3f4k3f4k3f4k3f4k3f4k3"


@pytest.mark.parametrize(
    "quoted",
    [
        *[
            f"https://example.com/w?q=Rome&{name}={KEY}"
            for name in ("appid", "key", "access_token")
        ],
        f"postgres://ada:{KEY}@db/shop",
        f"Authorization: Bearer {KEY}",
        f"{{'x-api-key': '{KEY}'}}",
        f"Incorrect API key provided: {KEY}",
        f"https://api.example.com/bot123:{KEY}/send",
        f"ghp_{KEY}",
        f"https://hooks.example.com/services/{KEY}",
        "['mysql', '--password', 'f4k3']",
        "curl -u bob:f4k3",
    ],
)
def test_a_key_in_an_error_goes_no_further(quoted):
    def fail():
        raise OSError(f"401 for {quoted} (try later)")

    told = observed(fail).result
    assert "f4k3" not in told and "401" in told and "(try later)" in told


def test_a_secret_of_no_known_shape_is_found_in_the_environment_or_a_secretstr(monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "correct horse")
    settings = types.SimpleNamespace(word=SecretStr("open sesame"))

    def fail():
        raise OSError(f"Refused correct%20horse and {settings.word.get_secret_value()}")

    assert observed(fail).result == "Error: OSError: Refused [hidden] and [hidden]"


@pytest.mark.parametrize(
    "words",
    [
        "UNIQUE constraint failed: primary key: customers_2027",
        "no such order: 550e8400-e29b-41d4-a716-446655440000",
        "404 for https://example.com/w?city=Rome&day=2027-01-05",
        "Unexpected token: 'SELECT'",
        "Unknown sort key: 'price'; use key='name'",
        "404 for https://example.com:8080/orders?id=550e8400-e29b-41d4-a716-446655440000",
        "no such file: /my/project/quotes.csv",
    ],
)
def test_an_ordinary_error_is_left_as_it_is(words, monkeypatch):
    monkeypatch.setenv("PWD", "/my/project")

    def fail():
        raise ValueError(words)

    assert observed(fail).result == f"Error: ValueError: {words}"


BODY = json.dumps({"input": [{"content": "order"}]}).encode()


def with_http_client(url):
    connection = http.client.HTTPConnection(url.split("/")[2], timeout=0.3)
    connection.request("POST", "/", BODY)
    connection.getresponse()


def with_async_httpx(url):
    async def post():
        async with httpx2.AsyncClient(timeout=0.3, trust_env=False) as client:
            await client.post(url, content=BODY)

    asyncio.run(post())


def with_requests(url):
    session = requests.Session()
    session.trust_env = False
    session.post(url, BODY, timeout=0.3).raise_for_status()


every_library = pytest.mark.parametrize(
    "post",
    [
        with_requests,
        with_http_client,
        with_async_httpx,
        lambda url: httpx2.post(url, content=BODY, timeout=0.3, trust_env=False),
        lambda url: urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            url, BODY, 0.3
        ),
    ],
)


def ordering(post, url):
    @tool(risky=True)
    def order(n: int) -> None:
        post(url)

    one, two = (Call("order", {"n": n}) for n in (1, 2))
    return outcomes(scripted([order], one, one, two).run("Go."))


@every_library
@pytest.mark.parametrize(("fault", "next_order"), [(STALL, "blocked"), (HANG_UP, "unknown")])
def test_a_request_that_left_and_got_no_reply_has_an_unknown_outcome(post, fault, next_order):
    with playing(fault) as server:
        assert ordering(post, server.url) == ["unknown", "repeat", next_order]


@every_library
def test_a_request_that_never_left_may_be_tried_again(post):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert ordering(post, f"http://127.0.0.1:{reserved.getsockname()[1]}/") == ["error"] * 3


@pytest.mark.parametrize(("status", "outcome"), [(504, "unknown"), (400, "error")])
def test_a_gateway_that_lost_the_reply_proves_nothing(status, outcome):
    with playing(Raw({}, status)) as server:
        assert ordering(with_requests, server.url) == [outcome, "repeat", outcome]


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        (TimeoutError, ConnectionRefusedError, ["unknown", "repeat"]),
        (ConnectionRefusedError, ConnectionResetError, ["unknown", "repeat"]),
        (ConnectionResetError, RuntimeError, ["unknown", "repeat"]),
        (TimeoutError, NoEffect, ["error", "error"]),
    ],
)
def test_every_error_along_the_way_counts_unless_the_tool_knows_better(first, then, expected):
    def post(url):
        try:
            raise first
        except first:
            raise then from None

    assert ordering(post, "")[:2] == expected


def test_a_refusal_proves_nothing_once_the_tool_has_gone_on_to_something_else():
    def post(url):
        try:
            raise ConnectionRefusedError
        except ConnectionError:
            json.loads("the backup server's reply")

    assert ordering(post, "")[:2] == ["error", "repeat"]


def test_a_client_of_another_event_loop_leaves_the_outcome_unknown_and_names_arun():
    async def order():
        raise RuntimeError("<Event> is bound to a different event loop")

    seen = observed(order, risky=True)
    assert seen.outcome == "unknown" and "arun" in seen.result


def test_a_risky_tool_that_worked_is_not_failed_by_its_result():
    def insert():
        with closing(sqlite3.connect(":memory:")) as db:
            return db.execute("SELECT 1")

    seen = observed(insert, risky=True)
    assert (seen.outcome, seen.result[:11]) == ("ok", "It ran, but")


def test_a_key_that_a_partial_has_bound_is_found_by_its_name():
    def fetch(api_key):
        raise OSError(f"401 for /v1/{api_key}/weather")

    assert "/v1/[hidden]/" in observed(functools.partial(fetch, api_key="open-sesame")).result


@pytest.mark.parametrize("wrap", [str, lambda text: {"file": text}, str.splitlines])
def test_the_courses_own_keys_reach_no_model_through_a_result(wrap, monkeypatch):
    monkeypatch.setenv("AGENTLIB_API_KEY", exported := "exported-0123456789")
    text = f'OPENAI_API_KEY="sk-in-the-file"\nAGENTLIB_SMTP_PASSWORD=hunter2hunter2\nA=1 {exported}'

    @tool
    def read_file() -> object:
        return wrap(text)

    run = Agent(ScriptedModel([Call("read_file"), "Done."]), tools=[read_file]).run("Go.")
    hidden = 'OPENAI_API_KEY="[hidden]"\nAGENTLIB_SMTP_PASSWORD=[hidden]\nA=1 [hidden]'
    assert run.results("read_file") == [as_text(wrap(hidden))]
