"""The course as it reaches someone who has no checkout: from a wheel, or from a git URL."""

import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from agentlib.cli import main
from agentlib.course import copying
from tests.notebooks import LESSONS, ROOT, read

LITTER = [
    ".env",
    "agentlib/__pycache__/loop.cpython-311.pyc",
    "data/.ipynb_checkpoints/a-checkpoint.txt",
    "data/quotes/.env",
    "notebooks/.agentlib-ledger.sqlite",
    "notebooks/.ipynb_checkpoints/00_start_here-checkpoint.ipynb",
    "notebooks/.progress/v1/00-limited_agent",
    "notebooks/00_start_here-Copy1.ipynb",
    "notebooks/Untitled.ipynb",
    "notebooks/outbox/001.eml",
    "notebooks/paused.json",
    "notebooks/scratch/00/outbox/001.eml",
    "notebooks/solutions/00_start_here/__pycache__/x.pyc",
]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir", "--no-compile"]
WHERE = (
    "import agentlib.loop, agentlib.runtime.paths as p; "
    "print(agentlib.loop.__file__, p.data(), sep='|')"
)


def run(*command, cwd):
    environment = os.environ | {"PYTHONUTF8": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def names(folder):
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A checkout in which someone has worked, with no .gitignore to hide what they left."""
    folder = tmp_path_factory.mktemp("source") / "dépôt du cours"
    for part in ("agentlib", "notebooks", "data", "docs"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "CHANGELOG.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    for name in LITTER:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("litter", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def wheel(checkout):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", "..", cwd=checkout)
    return next(checkout.parent.glob("*.whl"))


def install(folder, *what):
    """The Python of a new environment that has `what`, and borrows our libraries but not the
    course: Python does not follow the .pth files of a folder that a .pth file names."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    Path(paths["purelib"], "ours.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    python = shutil.which("python", path=paths["scripts"])
    run(python, "-m", "pip", "install", "--ignore-installed", *OFFLINE, *what, cwd=folder)
    return Path(python)


def git_url(checkout):
    if not shutil.which("git"):
        pytest.fail("no git") if os.environ.get("CI") else pytest.skip("no git on PATH")
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=0"]
    for command in (["init"], ["add", "--force", "."], ["commit", "-m", "The course"]):
        run("git", *who, *command, cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_course_is_copied_out_and_runs_away_from_the_checkout(
    way, checkout, wheel, tmp_path
):
    python = install(tmp_path / "mon école", wheel if way == "wheel" else git_url(checkout))
    mine = tmp_path / "Zoë's leçons"
    run(shutil.which("agentlib", path=python.parent), "start", mine, "--no-launch", cwd=tmp_path)

    assert not names(mine) & set(LITTER)
    for lesson in (checkout / "notebooks" / path.name for path in LESSONS):
        assert (mine / "notebooks" / lesson.name).read_bytes() == lesson.read_bytes()
        prose = "\n".join(c.source for c in read(lesson).cells if c.cell_type == "markdown")
        for link in re.findall(r"\]\(\.\./([^)#]+)", prose):
            assert (mine / link).exists() == (checkout / link).exists(), link
    for folder in (mine, mine / "notebooks"):
        package, data = map(Path, run(python, "-c", WHERE, cwd=folder).split("|"))
        assert package.is_relative_to(tmp_path / "mon école")
        assert data == mine / "data"
    cells = [cell.source for cell in read(LESSONS[0]).cells if cell.cell_type == "code"]
    run(python, "-c", "\n".join(cells), cwd=mine / "notebooks")
    assert list((mine / "notebooks" / "scratch").rglob("*.eml"))


def test_the_wheel_and_a_used_checkout_give_the_same_files_and_no_litter(
    checkout, wheel, monkeypatch
):
    with zipfile.ZipFile(wheel) as archive:
        packed = [name for name in archive.namelist() if ".dist-info/" not in name]
        assert not [name for name in packed if archive.read(name) == b"litter"]
    assert all(name.startswith("agentlib/") for name in packed)
    monkeypatch.setattr(copying, "SHIPPED", checkout)
    from_checkout = copying.shipped(*copying.TO_RUN, *copying.TO_READ)
    assert {name for name in packed if "/shipped/" in name} == {
        f"agentlib/shipped/{name.as_posix()}" for name in from_checkout
    }


def test_an_editable_install_goes_on_using_the_checkout(checkout, tmp_path):
    python = install(tmp_path / "environment", "--editable", checkout)
    package, data = map(Path, run(python, "-c", WHERE, cwd=tmp_path).split("|"))
    assert (package, data) == (checkout / "agentlib" / "loop.py", checkout / "data")


def test_a_second_start_keeps_work_and_restores_what_was_deleted(tmp_path, capsys):
    assert main(["start", "--no-launch"]) == 0
    mine = tmp_path / copying.FOLDER
    work, deleted = mine / "notebooks" / LESSONS[0].name, mine / "data" / "quotes" / "a.txt"
    work.write_text("my work", encoding="utf-8")
    deleted.unlink()
    capsys.readouterr()
    os.chdir(mine / "notebooks")

    assert main(["start", "--no-launch"]) == 0
    said = capsys.readouterr().out
    assert work.read_text(encoding="utf-8") == "my work"
    assert deleted.read_bytes() == (ROOT / "data" / "quotes" / "a.txt").read_bytes()
    assert said == f"The course is in {mine}: 1 files added, 0 updated, 0 removed.\n"


def test_a_file_in_the_folders_place_is_named_and_left(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine", encoding="utf-8")
    assert main(["start", "notes", "--no-launch"]) == 1
    assert "notes is a file" in capsys.readouterr().err
    assert (tmp_path / "notes").read_text(encoding="utf-8") == "mine"


def test_a_write_that_fails_leaves_no_half_file(tmp_path):
    with pytest.raises(TypeError):
        copying.create(tmp_path / "lesson.ipynb", "not bytes")
    assert names(tmp_path) == set()


def test_work_from_a_clone_stands_in_the_way_of_no_pull_and_is_never_lost(checkout, tmp_path):
    origin = shutil.copytree(checkout, tmp_path / "origin", ignore=shutil.ignore_patterns(".git"))
    for name in LITTER:
        (origin / name).unlink()
    shutil.copy(ROOT / ".gitignore", origin)
    git_url(origin)
    run("git", "clone", origin, clone := tmp_path / "clone", cwd=tmp_path)
    before, after, untouched = (Path("notebooks", each.name) for each in LESSONS[:3])
    mine, passed = clone / copying.FOLDER, "notebooks/.progress/v1/00-limited_agent"

    def start():
        run(sys.executable, "-m", "agentlib.cli", "start", "--no-launch", cwd=clone)

    (clone / before).write_bytes(b"answered in the clone itself")
    (clone / passed).parent.mkdir(parents=True)
    (clone / passed).touch()
    start()
    run("git", "restore", ".", cwd=clone)
    (mine / after).write_bytes(b"answered in the copy")
    assert run("git", "status", "--porcelain", cwd=clone) == ""

    for name in (before, after, untouched):
        (origin / name).write_bytes(b"the next release")
    git_url(origin)
    run("git", "pull", cwd=clone)
    start()
    assert (mine / before).read_bytes() == b"answered in the clone itself"
    assert (mine / after).read_bytes() == b"answered in the copy"
    assert (mine / passed).exists()
    for name in (before.with_stem(f"{before.stem}-new"), after.with_stem(f"{after.stem}-new")):
        assert (mine / name).read_bytes() == (mine / untouched).read_bytes() == b"the next release"
