"""A saved run: versioned JSON, and the step from each older version to today's."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar
from weakref import WeakValueDictionary

from pydantic_core import from_json, to_json

from agentlib.runtime.ledger import Entry, Ledger, entries_of_format_1
from agentlib.runtime.storage import UnreadableFile, require_version, write_atomically

T = TypeVar("T")
FORMAT = 3
LARGEST_FILE = 256 * 2**20
TOO_LARGE = f"a saved run holds at most {LARGEST_FILE >> 20} MB."


ledgers: WeakValueDictionary[str, Ledger] = WeakValueDictionary()  # copies of a run share one


class Saveable:
    """The part of Run that takes it out of this process, and brings it back."""

    ledger: Ledger

    def settled(self) -> dict[str, Entry]:
        """What this copy's own events would have put in the ledger."""
        raise NotImplementedError

    def save(self, path: str | Path) -> None:
        data = encode(self._fields(), type(self))
        self.ledger.share()
        write_atomically(Path(path), data)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        run, version = read(Path(path), cls._restore)
        if version == 1:  # it had a ledger in each folder
            with suppress(UnreadableFile):
                run.ledger.move_to_disk(run.settled() | entries_of_format_1(Path(path).parent))
        return run

    def take_over(self) -> None:
        """Vouch that no other copy has gone further, where this computer's ledger cannot tell."""
        self.ledger.move_to_disk(self.settled())

    def _fields(self) -> dict[str, Any]:
        return {each.name: copy(getattr(self, each.name)) for each in fields(self)}  # type: ignore[arg-type]

    @classmethod
    def _restore(cls, saved: dict[str, Any]) -> Self:
        ledger = ledgers.setdefault(saved["id"], Ledger(saved["id"], on_disk=True))
        kind: type = cls
        run: Self = validator(kind)(saved)
        run.ledger = ledger
        return run

    def __reduce__(self) -> tuple[Any, ...]:
        if getattr(self, "status", None) in ("waiting", "failed"):
            self.ledger.share()
        return self._restore, (self._fields(),)


def encode(run: dict[str, Any], kind: type) -> bytes:
    """The file's bytes, once they are known to open again."""
    try:
        data = to_json({"format": "agentlib-run", "version": FORMAT, "run": run}, indent=1)
        if len(data) > LARGEST_FILE:
            raise ValueError(TOO_LARGE)
        validator(kind)(from_json(data)["run"])
    except ValueError as error:
        raise ValueError(f"The run was not saved, as it could not be loaded: {error}") from None
    return data


def read(path: Path, build: Callable[[dict[str, Any]], T]) -> tuple[T, int]:
    """What `build` makes of the run's fields in today's form, and the version that the file has."""
    if path.stat().st_size > LARGEST_FILE:
        raise UnreadableFile(path, TOO_LARGE)
    try:
        saved: Any = from_json(path.read_text(encoding="utf-8-sig"))
        version, run = saved["version"], saved["run"]
        if version == 1:
            upgrade_from_1(run)
        elif version != 2:  # which only lacks each reply's `model_calls`
            require_version(path, version, FORMAT)
        if not {"id", "events"} <= set(run):
            raise LookupError
        return build(run), version
    except UnreadableFile:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UnreadableFile(path, "it is damaged, or is not a saved run.") from error


@cache
def validator(kind: type) -> Callable[[object], Any]:
    from pydantic import TypeAdapter

    return TypeAdapter(kind).validate_python


def upgrade_from_1(run: dict[str, Any]) -> None:
    run["system_prompt"] = run.pop("instructions")
    for event in run["events"]:
        match event:
            case {"kind": "guardrail", "call": None}:
                event["kind"] = "reask"
                del event["call"]
            case {"kind": "guardrail"}:
                del event["problem"]
            case {"kind": "observe", "outcome": "rehearsed"}:
                event["outcome"] = "dry_run"
            case {"kind": "act"}:
                if event["approval"] != "not needed":
                    event["fingerprints"] = [event["key"]]
                if delegate := event["delegate"]:
                    delegate["system_prompt"] = delegate.pop("instructions")
