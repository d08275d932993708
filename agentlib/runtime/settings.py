"""Settings come from the environment, or else from the nearest .env file."""

import io
import os
from pathlib import Path

from agentlib.runtime.paths import SHIPPED, course_folder
from agentlib.runtime.storage import write_atomically


def setting(name: str) -> str:
    """The value, or "". The file is read afresh, and nothing in it enters the environment."""
    if name in os.environ:
        return os.environ[name].strip()
    from dotenv import dotenv_values, find_dotenv

    if not (path := find_dotenv(usecwd=True)):
        return ""
    values = dotenv_values(stream=text_of(path))
    return ({key.upper(): value for key, value in values.items()}.get(name) or "").strip()


def save_setting(name: str, value: str) -> Path:
    """Change one line of the nearest .env file, or start one at the top of the course."""
    from dotenv import find_dotenv
    from dotenv.parser import parse_stream

    top = next(filter(Path.cwd().is_relative_to, (SHIPPED, course_folder(), Path.cwd())))
    path = Path(find_dotenv(usecwd=True) or top / ".env")
    lines = parse_stream(text_of(path)) if path.exists() else ()
    others = "".join(line.original.string for line in lines if (line.key or "").upper() != name)
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    written = value if value.isalnum() else f"'{escaped}'"
    write_atomically(path, f"{others.rstrip()}\n{name}={written}\n".lstrip().encode())
    return path


def text_of(path: str | Path) -> io.StringIO:
    from charset_normalizer import from_path

    return io.StringIO(str(from_path(path).best() or ""))
