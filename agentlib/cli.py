"""The `agentlib` command. Each subcommand is a module in agentlib/commands."""

import argparse
import io
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from agentlib import ModelError, commands
from agentlib.messages import visible


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="agentlib")
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [argv[0]] if argv and argv[0] in names else names:  # import only what is needed
        module = import_module(f"{commands.__name__}.{name}")
        subcommand = subcommands.add_parser(name, help=module.__doc__, description=module.__doc__)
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
