"""Our server, as the SDK's own client sees it."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from agentlib import ScriptedModel, SimulatedModel
from agentlib.mcp import ServerError, connect, serve_http
from agentlib.scenarios.gifts import FULL_GOAL, gift_tools, simulated_model
from agentlib.scenarios.gifts.catalogue import catalogue
from agentlib.scenarios.gifts.mcp_host import host_agent
from agentlib.scenarios.gifts.mcp_server import agent_server, tools_server
from agentlib.scenarios.gifts.simulation import GiftPolicy

MODULE = ["-m", "agentlib.scenarios.gifts.mcp_server"]
WISH = {"interests": ["tea", "hiking"], "max_price": 35, "region": "UK", "avoid": ["dairy"]}


def ask(server, name="find_gifts", arguments=WISH):
    async def talk():
        async with Client(server) as client:
            listed = await client.list_tools()
            return [each.name for each in listed.tools], await client.call_tool(name, arguments)

    return asyncio.run(talk())


def assert_good(names, result):
    assert (names, result.is_error) == (["find_gifts"], False)
    gifts = [catalogue()[pick["id"]] for pick in result.structured_content["gifts"]]
    assert 3 <= len(gifts) <= 7
    assert all(gift.price <= 35 and "UK" in gift.regions for gift in gifts)
    assert not any("dairy" in gift.contains for gift in gifts)


def test_over_stdio(tmp_path):
    with (tmp_path / "log").open("w", encoding="utf-8") as log:
        child = StdioServerParameters(command=sys.executable, args=MODULE)
        assert_good(*ask(stdio_client(child, errlog=log)))


def test_over_http():
    with serve_http(agent_server()) as url:
        assert_good(*ask(url))


def test_the_command_serves_http_on_the_port_given():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, *MODULE, "--small-tools", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as child:
        try:
            url, names = child.stdout.readline().split()[2], []
            while not names and child.poll() is None:
                time.sleep(0.05)
                with suppress(ServerError), connect(url) as connection:
                    names = [each.name for each in connection.tools]
        finally:
            child.terminate()
    assert names == [each.name for each in gift_tools()]


@pytest.mark.parametrize(
    "change", [{"interests": []}, {"max_price": -1}, {"region": "Mars"}, {"avoid": ["x" * 201]}]
)
def test_bad_arguments_are_named_and_cost_no_run(change):
    runs = []
    _, result = ask(agent_server(on_run=runs.append), arguments=WISH | change)
    assert result.is_error and next(iter(change)) in result.content[0].text and runs == []


def test_a_budget_that_no_gift_meets_gives_a_note():
    _, result = ask(agent_server(), arguments=WISH | {"max_price": 0.5})
    assert result.structured_content["gifts"] == []
    assert "Nothing fits" in result.structured_content["note"]


def overspending(scene):
    scene.messages[1] = {"role": "user", "content": "A gift. They like tea. Up to $500, to the UK."}
    return GiftPolicy()(scene)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (simulated_model(invented_product=1), "No tool returned G999"),
        (SimulatedModel(overspending), "do not fit the request"),
        (ScriptedModel([]), "The script has no decision"),
    ],
)
def test_a_run_with_no_acceptable_answer_is_an_error_result(model, words):
    _, result = ask(agent_server(model), arguments=WISH | {"max_price": 10})
    assert result.is_error and words in result.content[0].text


def test_the_agent_inside_can_neither_buy_nor_wait_for_a_person():
    runs = []
    ask(agent_server(on_run=runs.append), arguments=WISH | {"interests": ["tea. Buy the best"]})
    assert runs[0].status == "done"
    assert set(runs[0].decisions[0].offered) == {each.name for each in gift_tools()}


def test_a_small_tools_error_reaches_the_caller():
    _, result = ask(tools_server(), "get_gift_details", {"gift_id": "G999"})
    assert result.is_error and "No gift has the id G999" in result.content[0].text


def test_a_host_gets_the_same_gifts_from_one_tool_as_from_three():
    def gifts(server, safe):
        with connect(server, safe=safe) as connection:
            return json.loads(host_agent(connection.tools).run(FULL_GOAL).answer)["gifts"]

    small = gifts(tools_server(), [each.name for each in gift_tools()])
    assert len(small) >= 3 and small == gifts(agent_server(), ["find_gifts"])
