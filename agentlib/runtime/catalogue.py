"""Every model id and address that the course names."""

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_DEFAULT = "gpt-6-luna"
# The ends of the host names that take OpenAI's own parameters: its regions, and Azure.
OPENAI_HOSTS = (
    ".api.openai.com",
    ".openai.azure.com",
    ".cognitiveservices.azure.com",
    ".services.ai.azure.com",
)
# Patterns for the start of a name. These models never reason, or always do.
REJECT_EFFORT_NONE = (
    r"gpt-[34]",
    r"o\d",
    r"chatgpt|codex|gpt-audio|gpt-oss",
    r"gpt-5(-|$)",
    r"gpt-5\.1-codex",
    r"gpt-6\.[12]-sol",
    r"gpt-[\d.]+-(pro|chat|astra)",
)

OLLAMA_URL = "http://127.0.0.1:11434/v1"
OLLAMA_DEFAULT = "qwen3.5:4b"

HUB_URL = "https://huggingface.co"
LOCAL_NAME = "SmolLM3-3B"
LOCAL_REPOSITORY, LOCAL_FILE = "ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf"
LOCAL_BYTES = 1_920_000_000  # roughly; the hub gives the exact size
