import runpy
import socket
from types import SimpleNamespace
from unittest.mock import MagicMock

from tests.notebooks import ROOT


def test_a_restarted_hub_gives_out_no_port_that_is_still_held():
    def started():
        settings = runpy.run_path(ROOT / "docs/jupyterhub_config.py", {"get_config": MagicMock})

        def port_of(name):
            settings["give_a_port"](spawner := SimpleNamespace(user=SimpleNamespace(name=name)))
            return spawner.port

        return port_of

    held = started()("ada")
    with socket.create_server(("127.0.0.1", held)):
        port_of = started()
        assert len({held, port_of("ben"), port_of("cy")}) == 3
