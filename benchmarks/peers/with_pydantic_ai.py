from pydantic_ai import Agent, UsageLimits
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from task import INSTRUCTIONS, Runner, Tools


def build(url: str, tools: Tools, steps: int | None) -> Runner:
    model = OpenAIChatModel("scripted", provider=OpenAIProvider(base_url=url, api_key="none"))
    agent = Agent(model, instructions=INSTRUCTIONS, tools=tools)
    limits = UsageLimits(request_limit=steps) if steps else None
    return lambda goal: agent.run_sync(goal, usage_limits=limits).output
