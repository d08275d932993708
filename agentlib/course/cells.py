"""The notebook's own cells: gather the code that a name rests on, and rewrite the running cell."""

import ast
import symtable
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from IPython.core.getipython import get_ipython


@dataclass(frozen=True, order=True)
class Definition:
    place: tuple[int, int]  # the cell, and the line in it
    text: str
    module: str | None = None  # for `from module import text`


def history() -> list[str]:
    """Every cell that has been run, ending with the one that is running."""
    return list(namespace().get("In", [""]))


def namespace() -> dict[str, Any]:
    return getattr(get_ipython(), "user_ns", {})


def rewrite(text: str, *, replace: bool) -> None:
    """Put `text` in the running cell, or else in a new cell under it."""
    if shell := get_ipython():
        shell.set_next_input(text, replace=replace)


def become(text: str) -> None:
    """Put `text` in the running cell, as if it had been there when the cell was run."""
    rewrite(text, replace=True)
    namespace().get("In", [""])[-1] = text


def run(text: str, names: dict[str, Any]) -> dict[str, Any]:
    shell = get_ipython()
    name = shell.compile.cache(text) if shell else "my_loop.py"  # so that tracebacks show lines
    exec(compile(text, name, "exec", dont_inherit=True), names)
    return names


def gather(name: str, cells: Sequence[str], *, without: str = "") -> str:
    """A module with the latest definition of `name`, and of all that it uses."""
    latest = {n: each for place, cell in enumerate(cells) for n, each in definitions(place, cell)}
    latest.pop(without, None)
    needed, waiting = set[Definition](), [name]
    while waiting:
        if (found := latest.get(waiting.pop())) and found not in needed:
            needed.add(found)
            waiting += [] if found.module else globals_in(found.text)
    imported = defaultdict(list)
    for each in needed:
        imported[each.module].append(each.text)
    code = [each.text for each in sorted(needed) if each.module is None]
    imports = [f"import {text}" for text in sorted(imported.pop("", []))] + [
        f"from {module} import {', '.join(sorted(imported[module]))}"
        for module in sorted(filter(None, imported))
    ]
    return "\n\n\n".join(filter(None, ["\n".join(imports), *code])) + "\n"


def definitions(cell_number: int, cell: str) -> Iterator[tuple[str, Definition]]:
    statements, lines, assigned = [], cell.splitlines(), dict[str, Definition]()
    with suppress(SyntaxError, ValueError):
        statements = ast.parse(cell).body
    for statement in statements:
        first = min(each.lineno for each in [statement, *getattr(statement, "decorator_list", [])])
        while first > 1 and lines[first - 2].startswith("#"):
            first -= 1
        place = cell_number, first
        whole = Definition(place, "\n".join(lines[first - 1 : statement.end_lineno]))
        match statement:
            case ast.Import(names=names) | ast.ImportFrom(names=names):
                module = getattr(statement, "module", "")
                for each in names:
                    bound = each.asname or each.name.partition(".")[0]
                    yield bound, Definition(place, ast.unparse(each), module)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield name, whole
            case ast.ClassDef(name=name):
                yield name, whole
            case _:
                for name, is_new in names_changed(statement):
                    if is_new:
                        assigned[name] = whole
                    elif name in assigned:  # as in `table["key"] = value`
                        assigned[name] = Definition(place, f"{assigned[name].text}\n{whole.text}")
                    else:
                        continue
                    yield name, assigned[name]


def names_changed(statement: ast.AST) -> Iterator[tuple[str, bool]]:
    """Each name that it binds anew (True), or whose value it changes in place (False)."""
    match statement:
        case ast.Assign(targets=parts) | ast.Tuple(elts=parts):
            for part in parts:
                yield from names_changed(part)
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.Name(id=name):
            yield name, True
        case (
            ast.AugAssign(target=owner)
            | ast.Subscript(value=owner)
            | ast.Attribute(value=owner)
            | ast.Expr(value=ast.Call(func=ast.Attribute(value=owner)))
        ):
            yield from ((name, False) for name, _ in names_changed(owner))


def globals_in(code: str) -> list[str]:
    def used(scope: symtable.SymbolTable) -> Iterator[str]:
        symbols = scope.get_symbols()
        yield from (s.get_name() for s in symbols if s.is_global() and s.is_referenced())
        for inner in scope.get_children():
            yield from used(inner)

    return list(used(symtable.symtable(code, "cell", "exec")))


def same_code(one: str, other: str) -> bool:
    """Whatever their comments, their layout, their imports and the order of their parts."""

    def parts(code: str) -> set[str]:
        statements = ast.parse(code).body
        return {ast.dump(s) for s in statements if not isinstance(s, ast.Import | ast.ImportFrom)}

    return parts(one) == parts(other)
