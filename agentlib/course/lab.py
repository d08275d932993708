"""Open the course in JupyterLab."""

import os
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

FIRST_LESSON = "/lab/tree/notebooks/00_start_here.ipynb"
# Settings that keep JupyterLab from calling out for news, updates and extensions, or offering to.
SETTINGS = Path(__file__).parent / "jupyter"


def lab_environment() -> dict[str, str]:
    """The search paths, with this Python's programs and kernel ahead of any others."""
    first = {
        "PATH": sysconfig.get_path("scripts"),
        "JUPYTER_PATH": str(Path(sys.prefix, "share", "jupyter")),
        "JUPYTER_CONFIG_PATH": str(SETTINGS),
    }
    return {
        name: os.pathsep.join(filter(None, [folder, os.environ.get(name)]))
        for name, folder in first.items()
    }


def lab_options(folder: Path, theirs: Sequence[str]) -> list[str]:
    """The user's options win over ours."""
    ours = {"--LabApp.default_url": FIRST_LESSON, "--ServerApp.root_dir": str(folder)}
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        ours["--ServerApp.allow_root"] = "True"  # A container often has no other user.
    given = {option.partition("=")[0] for option in theirs}
    return [*(f"{name}={value}" for name, value in ours.items() if name not in given), *theirs]


def open_lab(folder: Path, options: Sequence[str]) -> None:
    """Returns when JupyterLab is shut down."""
    os.environ.update(lab_environment())
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(lab_options(folder.resolve(), options))  # type: ignore[no-untyped-call]
