"""Set the course up in .venv, then open it.

python start.py [JupyterLab options]     open lesson 00
python start.py local [FILE.gguf]        download a real model (1.9 GB), or use yours
python start.py test [pytest options]    run the tests
"""

# Even Python 2.7 must parse this file to reach the version message. So types are comments, and
# there are no f-strings and no [*unpacking].
# ruff: noqa: RUF005, UP036
import sys

if sys.version_info < (3, 11):
    sys.exit(
        "This course needs Python 3.11 or newer, and this is Python " + sys.version.split()[0] + "."
        "\nInstall a newer one from https://www.python.org/downloads/ and run start.py with it."
    )

import hashlib
import os
import re
import signal
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
STAMP = VENV / "installed-by-start.txt"
UNFINISHED = "unfinished"
PIP = ("-m", "pip", "install", "--disable-pip-version-check", "--no-user")
WORK = ROOT / "agent-course"  # the learner's copy, which git ignores
TEST_TOOLS = "[test]"
LONGEST_FOLDER = 95  # JupyterLab has files over 160 characters below it


def environment():
    # type: () -> dict[str, str]
    """The user's environment, with .venv's programs and packages ahead of any others."""
    variables = dict(os.environ, VIRTUAL_ENV=str(VENV))
    for name in ("PYTHONHOME", "PYTHONPATH"):
        variables.pop(name, None)
    variables["PATH"] = os.pathsep.join(filter(None, [str(PYTHON.parent), variables.get("PATH")]))
    return variables


def succeeds(*arguments, **settings):
    # type: (str, str) -> bool
    """Run .venv's Python with these arguments, and these settings added to its environment."""
    variables = dict(environment(), **settings)
    try:
        return subprocess.call((str(PYTHON),) + arguments, cwd=ROOT, env=variables) == 0
    except OSError:
        return False


def wanted_stamp():
    # type: () -> str
    """Where the environment belongs, and a digest of what belongs in it."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    return ROOT.as_uri() + "\n" + hashlib.sha256(pins).hexdigest()


def mirror():
    # type: () -> dict[str, str]
    """uv reads none of pip's settings, so it is told of the index that pip was given, if any."""
    settings = subprocess.run([PYTHON, "-m", "pip", "config", "list"], capture_output=True).stdout
    found = re.search(r"\.index-url='(.+)'", os.fsdecode(settings))
    return {"UV_DEFAULT_INDEX": found[1]} if found else {}


def install_quickly(wanted):
    # type: (tuple[str, ...]) -> bool
    has_uv = succeeds(*PIP + ("--quiet", "-c", "requirements.txt", "uv"))
    return has_uv and succeeds("-m", "uv", "pip", "install", "--system-certs", *wanted, **mirror())


def install(extra):
    # type: (str) -> str | None
    """Install the course, at the pinned versions. Returns what went wrong, if anything did."""
    if not succeeds("-m", "ensurepip", "--default-pip"):
        return "This Python cannot install pip. On Debian or Ubuntu: sudo apt install python3-venv"
    wanted = ("-c", "requirements.txt", "-e", "." + extra)
    if not (install_quickly(wanted) or succeeds(*PIP + wanted)):
        if WINDOWS and len(str(ROOT)) > LONGEST_FOLDER:
            return (
                "The install failed, most likely because this folder's path is too long: Windows "
                "allows 260 characters for a file's. Move the folder nearer the top of the drive."
            )
        return "The install failed; pip says why above. It needs the internet and 1 GB of disk."
    # Python 3.11 reads this link to the course in the system's encoding, which on Windows garbles
    # a path with accents. A relative path has none.
    for link in VENV.rglob("*agent_loop_course.pth"):
        link.unlink()  # uv's files are hard links into its cache
        link.write_text(os.path.relpath(ROOT, link.parent) + "\n", encoding="utf-8")
    return None


def set_up(extra=""):
    # type: (str) -> None
    """Bring .venv up to date: in place if it is sound, to keep what the user added to it."""
    wanted = wanted_stamp() + extra
    found = STAMP.read_text(encoding="utf-8") if STAMP.exists() else ""
    moved_or_unfinished = found.partition("\n")[0] not in ("", ROOT.as_uri())
    if moved_or_unfinished or not succeeds("-c", "import sys; exit(sys.version_info < (3, 11))"):
        venv.create(VENV, clear=True, symlinks=not WINDOWS)
        found = UNFINISHED
    if found in (wanted, wanted + TEST_TOOLS):
        return
    sys.stderr.write("Installing the course into .venv. This is needed only once.\n")
    STAMP.write_text(UNFINISHED, encoding="utf-8")
    problem = install(extra)
    STAMP.write_text(found if problem else wanted, encoding="utf-8")
    if problem:
        sys.exit(problem + "\nThen run start.py again.")


def command(arguments):
    # type: (list[str]) -> list[str]
    """What .venv's Python is to run."""
    if arguments[:1] == ["test"]:
        return ["-m", "pytest", "-n", "2", "--dist", "loadfile"] + arguments[1:]
    if arguments[:1] == ["local"]:  # a file's path counts from where the user stands
        rest = [each if each[:1] == "-" else str(Path(each).absolute()) for each in arguments[1:]]
        return ["-m", "agentlib.cli", "local"] + rest
    return ["-m", "agentlib.cli", "start", str(WORK), "--"] + arguments


def hand_over(arguments, folder):
    # type: (list[str], Path) -> None
    """Become .venv's Python, so that Ctrl+C and the exit code are its own."""
    os.chdir(folder)
    program = [str(PYTHON)] + arguments
    if WINDOWS:
        signal.signal(signal.SIGINT, lambda number, frame: None)
        sys.exit(subprocess.call(program, env=environment()))
    os.execve(PYTHON, program, environment())


def main(arguments):
    # type: (list[str]) -> None
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return
    is_test = arguments[:1] == ["test"]
    try:
        set_up(TEST_TOOLS if is_test else "")
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run start.py again to finish the install.")
    except (OSError, ValueError) as error:
        sys.exit(
            "Could not set up .venv: " + str(error) + "\nKeep start.py in the course's folder, in "
            "a place where you may write, and close any program that is using .venv."
        )
    hand_over(command(arguments), WORK if WORK.is_dir() and not is_test else ROOT)


if __name__ == "__main__":
    main(sys.argv[1:])
