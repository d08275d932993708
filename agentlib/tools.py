"""A tool is a function that a model can ask for: a definition going out, checks coming in."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING, Any, NewType, overload

from pydantic_core import to_json

from agentlib.events import Act, Observe
from agentlib.messages import Call, Json, sendable
from agentlib.run import Run
from agentlib.runtime.errors import NoEffect, explain
from agentlib.runtime.execution import Execution, Result, result_text
from agentlib.runtime.secrets import MASK

if TYPE_CHECKING:
    from pydantic import BaseModel

TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
LONGEST_TEXT = 10_000_000  # characters
EDITED = "\nA person edited the call before it ran: {}"

IdempotencyKey = NewType("IdempotencyKey", str)
"""Give a tool a parameter of this type and the loop fills it in; the model never sees it.

Taking one is a promise that a second call with the same key changes nothing, so the loop may
run the tool again when it does not know how the first call ended.
"""


class BadCall(ValueError):
    """The call cannot be run as it stands. The message tells its author what to change."""


@dataclass(frozen=True, repr=False)
class Tool:
    name: str
    description: str
    parameters: Json  # a JSON Schema
    function: Callable[..., Any]
    risky: bool = False  # it changes the world, so it needs approval and no duplicate runs
    when: Callable[[Run], object] | None = None  # it is offered only while this is true
    validator: type[BaseModel] | None = None  # without one, only missing arguments are caught
    key_parameter: str | None = None  # where the loop puts the IdempotencyKey
    read_only: bool = False  # it is risky, but says that it changes nothing

    def __post_init__(self) -> None:
        if not TOOL_NAME.fullmatch(self.name):
            raise ValueError(f"A tool's name takes 1 to 64 of a-z A-Z 0-9 _ -, not {self.name!r}.")

    def __repr__(self) -> str:
        return f"<{'risky ' * self.risky}tool {self.name}>"

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    @property
    def definition(self) -> Json:
        """All that a model ever learns about this tool."""
        about = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": about}

    @cached_property
    def async_function(self) -> Callable[..., Any] | None:
        """The function if it is async, or its `acall` if it can be called both ways."""
        for each in (self.function, type(self.function).__call__):
            if iscoroutinefunction(each):
                return self.function
        return getattr(self.function, "acall", None)

    @cached_property
    def takes_secrets(self) -> bool:
        return self.validator is not None and b'"writeOnly":true' in to_json(self.parameters)

    def validate(self, arguments: Json) -> Json:
        """Turn JSON arguments into the Python values that the function expects."""
        return self.parse(Call(self.name, arguments)).values

    def parse(self, call: Call) -> Parsed:
        if self.validator is None:
            required = self.parameters.get("required", ())
            if missing := [name for name in required if name not in call.arguments]:
                raise BadCall(f"Bad arguments for {self.name}. Missing: {', '.join(missing)}.")
            return Parsed(self, call, None)
        try:
            model = self.validator.model_validate_json(text := to_json(call.arguments))
        except Exception as error:  # a user's own validator may raise anything
            raise BadCall(f"Bad arguments for {self.name}. {explain(error)}") from None
        if b"true" in text or b"false" in text:
            from agentlib.runtime.schemas import counts_a_bool

            if counts_a_bool(call.arguments, model.model_dump(by_alias=True, warnings=False)):
                raise BadCall(f"Bad arguments for {self.name}. true and false are not numbers.")
        return Parsed(self, call, model)


@overload
def tool(function: Callable[..., Any], /, *, risky: bool = False, name: str = "") -> Tool: ...
@overload
def tool(
    *, risky: bool = False, when: Callable[[Run], object] | None = None, name: str = ""
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Any = None, /, *, risky: bool = False, when: Any = None, name: str = "") -> Any:
    """Make a tool of a function. The definition comes from its type hints and docstring."""
    if function is None:
        return partial(tool, risky=risky, when=when, name=name)
    from agentlib.runtime.schemas import describe

    if isinstance(function, partial) and isinstance(inner := function.func, Tool):
        function, risky = (
            partial(inner.function, *function.args, **function.keywords),
            risky or inner.risky,
        )
    found = describe(function, IdempotencyKey)
    about = name or found.name, found.description, found.schema
    return Tool(*about, function, risky, when, found.validator, found.key_parameter)


def on_offer(tools: Sequence[Tool], run: Run) -> dict[str, Json]:
    """The definitions for the next request, by name."""
    return {each.name: each.definition for each in tools if not each.when or each.when(run)}


def require_offered(run: Run, call: Call) -> None:
    if (offered := run.conversation.offered) is None:
        raise BadCall("The conversation was handed off first. Ask again if it is still needed.")
    if call.name not in offered:
        raise BadCall(f"There is no tool {call.name} now. Tools: {', '.join(offered) or None}.")
    if call.problem:
        raise BadCall(call.problem)


def tool_named(tools: Sequence[Tool], name: str) -> Tool:
    for each in tools:
        if each.name == name:
            return each
    raise BadCall(f"This agent has no tool named {name}.")


@dataclass(frozen=True)
class Parsed:
    """A call whose arguments fit its tool. What a person sees and what runs both come from here."""

    tool: Tool
    given: Call
    model: BaseModel | None

    @property
    def values(self) -> Json:
        if self.model is None:
            return deepcopy(self.given.arguments)
        fields = type(self.model).model_fields
        return {str(field.alias): getattr(self.model, name) for name, field in fields.items()}

    @cached_property
    def call(self) -> Call:
        """The call as it will run: "2" made 2, defaults filled in, secrets masked."""
        if self.model is None:
            return self.given
        shown = self.model.model_dump(mode="json", by_alias=True, warnings=False, fallback=str)
        return replace(self.given, arguments=shown)

    @cached_property
    def meaning(self) -> Call:
        """The same for calls that ask for the same, however their arguments were spelled."""
        from agentlib.runtime.schemas import canonical, meaning

        asked = canonical(self.given.arguments) if self.model is None else meaning(self.model)
        return Call(self.tool.name, asked)

    def changed_to(self, arguments: Json) -> Parsed:
        """Parse only the arguments that differ from those shown; the rest keep their values."""
        shown = self.call.arguments
        changes = {n: v for n, v in arguments.items() if n not in shown or shown[n] != v}
        if changes.items() <= self.given.arguments.items():
            return self
        new = self.tool.parse(replace(self.given, arguments=self.given.arguments | changes))
        if self.model is None or new.model is None:
            return new
        if became := {n: v for n, v in new.call.arguments.items() if changes.get(n, v) != v}:
            again = self.tool.parse(replace(new.given, arguments=new.given.arguments | became))
            if any(again.call.arguments[name] != value for name, value in became.items()):
                raise BadCall(f"{min(became)} cannot be edited: its type would change the value.")
        fields = type(self.model).model_fields
        update = {n: getattr(new.model, n) for n, field in fields.items() if field.alias in changes}
        return replace(new, model=self.model.model_copy(update=update))

    def invoke(self, key: str) -> Any:
        self.require_secrets()
        extra = {self.tool.key_parameter: key} if self.tool.key_parameter else {}
        return (self.tool.async_function or self.tool.function)(**self.values, **extra)

    def require_secrets(self) -> None:
        if self.tool.takes_secrets:
            from agentlib.runtime.schemas import masked_secrets

            if lost := [name for name, value in self.values.items() if any(masked_secrets(value))]:
                why = f"{lost[0]} is a secret, and was not kept; give it again."
                raise BadCall(why) from NoEffect()


def parsed(tools: Sequence[Tool], run: Run, call: Call) -> Parsed:
    """A pending call's arguments. They are parsed again only if the run has been loaded since."""
    tool = tool_named(tools, call.name)
    known: Parsed | None = run.conversation.parsed.get(call.id)
    if known is None or known.tool is not tool:
        known = run.conversation.parsed[call.id] = tool.parse(known.given if known else call)
    return known


def masked(tools: Sequence[Tool], run: Run, call: Call) -> Call:
    """The call for the record. Its SecretStr values stay in memory, with the parsed arguments."""
    if call.problem:  # it would quote what was sent
        return replace(call, problem=call.problem.partition(" You sent:")[0])
    try:
        shown = parsed(tools, run, call).call.arguments
    except BadCall as error:
        return replace(call, arguments={}, problem=str(error))
    secrets = {name: shown[name] for name in call.arguments if MASK in str(shown[name])}
    return replace(call, arguments=call.arguments | secrets)


def execute(run: Run, calls: Sequence[tuple[Act, Parsed]]) -> list[Observe]:
    """Begin each tool in turn, so that the async ones overlap. Results keep the calls' order."""
    siblings = len(run.decisions[-1].reply.calls)  # past four, the calls of a step share the room
    room = run.limits.result_chars * 4 // max(siblings, 4)
    began = time.monotonic()
    executions: list[Execution] = []
    try:
        for act, call in calls:
            left = run.limits.seconds - run.seconds - (time.monotonic() - began)
            tool, seconds = call.tool, min(run.limits.tool_seconds, left)
            work = partial(call.invoke, act.key)
            executions.append(Execution(tool.name, work, tool.risky, room, seconds, tool.function))
            executions[-1].begin(is_async=bool(tool.async_function), owner=run.id)
        results = [each.end() for each in executions]
    finally:
        for each in executions:
            if each.job:
                each.job.abandon()
    share = (time.monotonic() - began) / len(calls)
    return [observation(act, got, share) for (act, _), got in zip(calls, results, strict=True)]


def observation(act: Act, result: Result, seconds: float) -> Observe:
    text = sendable(result.text)
    if act.approval == "edited":
        text += EDITED.format(act.call)
    return Observe(act.call, text, result.outcome, seconds, result.no_effect, result.ongoing)


def as_text(value: object) -> str:
    """A model reads only text: a string goes as it is, anything else as JSON."""
    return sendable(result_text(value, LONGEST_TEXT))
