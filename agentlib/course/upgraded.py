"""What a notebook from an earlier release is told."""

import glob
import os
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from agentlib.course.updating import NEW


def news() -> str:
    """Where the new version of the open notebook is, if it has one."""
    name = glob.escape(Path(os.environ.get("JPY_SESSION_NAME", "")).stem)
    if newer := max(Path().glob(f"{name}{NEW}*.ipynb"), default=None):
        return f"This lesson has been updated. The new version is {newer}, beside this one."
    return ""


def explain_missing_imports() -> None:
    def show(shell: Any, kind: type, error: ImportError, trace: Any, tb_offset: Any = None) -> None:
        if not (error.name or "").startswith("agentlib"):
            shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
            return
        said = ImportError(
            f"{error.msg.partition(' (')[0]}. Unless that is a slip in typing, this notebook is "
            f"from an earlier release, and CHANGELOG.md has the new name. {news()}"
        )
        shell.showtraceback((ImportError, said, None), exception_only=True)

    if shell := get_ipython():
        shell.set_custom_exc((ImportError,), show)
