import json

import pytest

from agentlib.cli import main
from tests.servers import Raw, Says, playing


def test_a_sound_install_passes(capsys):
    assert main(["doctor"]) == 0
    assert capsys.readouterr().out.count("ok  ") == 3


def test_a_missing_library_is_named(capsys, monkeypatch):
    monkeypatch.setattr("importlib.metadata.requires", lambda name: ["no-such-library>=1"])
    assert main(["doctor"]) == 1
    assert "no-such-library is missing" in capsys.readouterr().out


def test_a_kernel_of_another_python_is_found(capsys, monkeypatch, tmp_path):
    (folder := tmp_path / "kernels" / "python3").mkdir(parents=True)
    spec = {"argv": [str(tmp_path / "gone")], "display_name": "Old", "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    assert main(["doctor"]) == 1
    assert "ipykernel install" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        (Says(calls=[("x", "read_quotes", "{}")]), 0, "answers and calls tools"),
        (Says("Hello."), 1, "did not call a tool"),
        (Raw({"error": "model 'tiny' not found"}, 404), 1, "pull it first"),
    ],
)
def test_the_chosen_model_is_tried(capsys, monkeypatch, reply, status, words):
    with playing(reply) as server:
        monkeypatch.setenv("AGENTLIB_MODEL", "ollama:tiny")
        monkeypatch.setenv("AGENTLIB_BASE_URL", server.url)
        assert main(["doctor"]) == status
    assert words in capsys.readouterr().out
