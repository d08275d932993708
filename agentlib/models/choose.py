"""One setting, AGENTLIB_MODEL, moves everything from a simulation to a real model."""

from typing import Any

from agentlib.models.base import Model
from agentlib.models.chat import ChatModel
from agentlib.models.local import LocalModel
from agentlib.models.local.sharing import SET_UP
from agentlib.models.responses import ResponsesModel
from agentlib.runtime.catalogue import OLLAMA_DEFAULT, OLLAMA_URL, OPENAI_DEFAULT
from agentlib.runtime.settings import setting

FORMS = (
    "simulated, local, local:PATH.gguf, openai, openai:NAME, ollama, ollama:NAME, chat:NAME or "
    "responses:NAME"
)


def choose_model(otherwise: Model | None = None, **settings: Any) -> Model:
    """The live model that AGENTLIB_MODEL names. If it names none, `otherwise`."""
    chosen = setting("AGENTLIB_MODEL")
    provider, _, name = (part.strip() for part in chosen.partition(":"))
    url, key = setting("AGENTLIB_BASE_URL"), setting("AGENTLIB_API_KEY") or None
    match provider.lower():
        case "" | "simulated" if otherwise:
            return otherwise
        case "" | "simulated":
            raise ValueError(f"No live model is chosen in AGENTLIB_MODEL; {SET_UP}.")
        case "local":
            return LocalModel(name, **settings)
        case "openai" if url:
            raise ValueError(
                "openai means OpenAI itself; unset AGENTLIB_BASE_URL, or use responses:NAME."
            )
        case "openai":
            return ResponsesModel(name or OPENAI_DEFAULT, **settings)
        case "ollama":
            name, url = name or OLLAMA_DEFAULT, url or OLLAMA_URL
            return ChatModel(name, base_url=url, api_key=key, ollama=True, **settings)
        case "chat" | "responses" if not url:
            raise ValueError(f"AGENTLIB_MODEL={chosen} needs the address in AGENTLIB_BASE_URL.")
        case "chat" if name:
            return ChatModel(name, base_url=url, api_key=key, **settings)
        case "responses" if name:
            return ResponsesModel(name, base_url=url, api_key=key, **settings)
        case _ if provider.startswith("gpt-") and not name and not url:
            return ResponsesModel(provider, **settings)
    raise ValueError(f"AGENTLIB_MODEL is not understood; it must be one of: {FORMS}.")
