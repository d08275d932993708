import agents
from openai import AsyncOpenAI
from task import INSTRUCTIONS, Runner, Tools


def build(url: str, tools: Tools, steps: int | None) -> Runner:
    agent = agents.Agent(
        name="buyer",
        instructions=INSTRUCTIONS,
        model=agents.OpenAIChatCompletionsModel(
            "scripted", AsyncOpenAI(base_url=url, api_key="none")
        ),
        tools=[agents.function_tool(function) for function in tools],
    )
    turns = steps or agents.run.DEFAULT_MAX_TURNS
    return lambda goal: agents.Runner.run_sync(agent, goal, max_turns=turns).final_output
