"""What a notebook from an earlier release is told."""

import glob
import os
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from agentlib.course.updating import NEW


class NotInThisRelease(ImportError):
    def _render_traceback_(self) -> list[str]:
        return [self.msg]


def news() -> str:
    """Where the new version of the open notebook is, if it has one."""
    name = glob.escape(Path(os.environ.get("JPY_SESSION_NAME", "")).stem)
    if newer := max(Path().glob(f"{name}{NEW}*.ipynb"), default=None):
        return f"This lesson has been updated. The new version is {newer}, beside this one."
    return ""


def explain_missing_imports() -> None:
    def show(shell: Any, kind: type, error: ImportError, trace: Any, tb_offset: Any = None) -> None:
        if (error.name or "").startswith("agentlib"):
            error = NotInThisRelease(
                f"{error.msg.partition(' (')[0]}. Unless that is a slip in typing, this notebook "
                f"is from an earlier release, and CHANGELOG.md has the new name. {news()}"
            )
        shell.showtraceback((type(error), error, trace), tb_offset=tb_offset)

    if shell := get_ipython():
        shell.set_custom_exc((ImportError,), show)  # type: ignore[no-untyped-call]
