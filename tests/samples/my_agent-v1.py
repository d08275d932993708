from decimal import Decimal

from agentlib import Agent, Limits, tool
from agentlib.scenarios.quotes import INSTRUCTIONS, quote_tools

GOAL = "Find the cheapest quote, split it over months=12, and email manager@example.com."


@tool
def instalments(total: Decimal, months: int) -> str:
    """Work out the monthly payment if a total is spread over some months."""
    return f"{months} payments of about {total / months:,.2f}"


def my_agent(folder, outbox, model):
    return Agent(model, INSTRUCTIONS, [*quote_tools(folder, outbox), instalments])


def main():
    import argparse
    from pathlib import Path

    from agentlib import answer, deny
    from agentlib.commands.quotes import as_table
    from agentlib.messages import visible
    from agentlib.scenarios.project import project_model
    from agentlib.scenarios.quotes.mail import Outbox, Smtp
    from agentlib.scenarios.quotes.reader import read_quotes

    def ask(call):
        print(f"\nThe agent asks to run {call.name}:")
        for name, value in call.arguments.items():
            print(visible(f"{name}: {value}"))
        try:
            if call.name == "ask_user":
                return answer(call, input("Your answer: "))
            return input("Allow it? [y/N] ").strip().lower() in ("y", "yes")
        except EOFError:  # nobody is there
            return deny(call)

    parser = argparse.ArgumentParser(description="Run my agent on a folder of quotes.")
    parser.add_argument("folder", nargs="?", type=Path, default='quotes')
    folder = parser.parse_args().folder
    try:
        print(visible(f"Quotes in {folder}\n{as_table(read_quotes(folder))}"))
        outbox = Outbox(Path(__file__).with_name("outbox"), Smtp.configured())
        agent = my_agent(folder, outbox, project_model())
    except ValueError as error:
        raise SystemExit(visible(str(error))) from None
    print(f"Model: {agent.model.label}")
    print("Mail is really sent." if outbox.smtp else f"Mail stays in {outbox.folder}")

    agent.approve, agent.require_approval = ask, True
    run = agent.run(GOAL)
    print(visible(f"\n{run.answer or run.reason}"))
    return 0 if run.status == "done" else 1


if __name__ == "__main__":
    import sys

    sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(main())
