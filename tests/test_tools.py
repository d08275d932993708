import datetime
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator, BaseModel, Field, SecretStr

from agentlib import Call, IdempotencyKey, tool
from agentlib.tools import BadCall


class Line(BaseModel):
    title: str
    price: Decimal


def test_the_definition_comes_from_the_hints_and_the_docstring():
    @tool
    def book(
        room: Literal["big", "small"],
        hours: Annotated[int, Field(gt=0, description="Whole hours")] = 1,
        *,
        key: IdempotencyKey,
    ) -> str:
        """Book a room."""

    assert book.definition["function"] == {
        "name": "book",
        "description": "Book a room.",
        "parameters": {
            "type": "object",
            "additionalProperties": False,
            "required": ["room"],
            "properties": {
                "room": {"type": "string", "enum": ["big", "small"]},
                "hours": {
                    "type": "integer",
                    "exclusiveMinimum": 0,
                    "default": 1,
                    "description": "Whole hours",
                },
            },
        },
    }


def test_arguments_arrive_as_the_hinted_types():
    @tool
    def order(lines: list[Line], day: datetime.date) -> None: ...

    values = order.validate({"lines": [{"title": "Desk", "price": "2.50"}], "day": "2027-01-05"})
    assert values == {
        "lines": [Line(title="Desk", price=Decimal("2.50"))],
        "day": datetime.date(2027, 1, 5),
    }
    assert "title" in order.parameters["$defs"]["Line"]["properties"]


def test_a_parameter_may_have_any_name():
    @tool
    def odd(json: str, schema: int, _hidden: int, model_config: int, self: int) -> None: ...

    arguments = {"json": "a", "schema": 1, "_hidden": 2, "model_config": 3, "self": 4}
    assert odd.validate(arguments) == arguments


def test_true_is_not_a_number_but_is_still_a_bool():
    @tool
    def pay(amount: float, count: int | None = None, rush: bool = False) -> None: ...

    assert pay.validate({"amount": 2, "rush": True})["rush"] is True
    for arguments in ({"amount": True}, {"amount": 1, "count": False}):
        with pytest.raises(BadCall, match="number"):
            pay.validate(arguments)


def test_spelling_a_call_out_never_changes_what_the_tool_gets():
    @tool
    def pay(cents: Annotated[int, AfterValidator(lambda n: n * 100)], pin: SecretStr) -> None: ...

    values = pay.validate(pay.spelled_out(Call("pay", {"cents": 2, "pin": "1234"})).arguments)
    assert (values["cents"], values["pin"].get_secret_value()) == (200, "1234")


def test_a_function_that_cannot_be_described_is_refused():
    def unhinted(amount): ...
    def starred(*names: str): ...
    def perché(): ...

    for function, words in [(unhinted, "type hint"), (starred, "by name"), (perché, "name takes")]:
        with pytest.raises((TypeError, ValueError), match=words):
            tool(function)
