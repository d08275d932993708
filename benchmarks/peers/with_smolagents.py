from smolagents import LogLevel, OpenAIModel, ToolCallingAgent, tool  # type: ignore[import-untyped]
from task import INSTRUCTIONS, Runner, Tools


def build(url: str, tools: Tools, steps: int | None) -> Runner:
    agent = ToolCallingAgent(
        tools=[tool(function) for function in tools],
        model=OpenAIModel("scripted", api_base=url, api_key="none"),
        instructions=INSTRUCTIONS,
        verbosity_level=LogLevel.OFF,  # the others print nothing either
    )
    return lambda goal: agent.run(goal, max_steps=steps)
