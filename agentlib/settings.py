"""Settings come from the environment, or else from the nearest .env file."""

import os


def setting(name: str) -> str:
    """The value, or "". The file is read afresh, and nothing in it enters the environment."""
    if name in os.environ:
        return os.environ[name].strip()
    from dotenv import dotenv_values, find_dotenv

    return (dotenv_values(find_dotenv(usecwd=True), encoding="utf-8-sig").get(name) or "").strip()
