"""The `agentlib` command. Each subcommand is a module in agentlib/commands."""

import argparse
import ast
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from agentlib import ModelError, commands
from agentlib.messages import visible


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="agentlib")
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")
    for file in sorted(Path(commands.__file__).parent.glob("[!_]*.py")):
        about = ast.get_docstring(ast.parse(file.read_bytes()))  # importing them all takes seconds
        subcommand = subcommands.add_parser(file.stem, help=about, description=about)
        if file.stem in argv[:1]:
            module = import_module(f"{commands.__name__}.{file.stem}")
            module.add_arguments(subcommand)
            subcommand.set_defaults(main=module.main)
    args = parser.parse_args(argv)
    try:
        return int(args.main(args))
    except (ValueError, OSError, ModelError) as error:
        print(visible(f"agentlib: {error}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
