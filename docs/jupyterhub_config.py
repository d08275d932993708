"""A JupyterHub for one class on one Linux machine. classroom.md says how to set it up."""

import shlex
import socket
import sys
from pathlib import Path

from agentlib.course.copying import FOLDER
from agentlib.course.lab import FIRST_LESSON, lab_environment

c = get_config()  # noqa: F821  JupyterHub provides it

# Passwords cross no network in the clear: only this machine can connect until you add HTTPS.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# Learners sign in with their own account on this machine, if it is in this group.
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {"learners"}

# Each server runs under its learner's account, in a copy of the course that nobody else can read.
# The copy is made by that account too, so that root never writes into a learner's folder.
programs = shlex.quote(str(Path(sys.executable).parent))
launch = f"""umask 077
export JUPYTER_RUNTIME_DIR="$HOME/.jupyter/run"
{programs}/agentlib start "$HOME/{FOLDER}" --no-launch
exec {programs}/jupyterhub-singleuser "$@"
"""
c.JupyterHub.spawner_class = "localprocess"
c.Spawner.cmd = ["sh", "-c", launch, "sh"]
c.Spawner.notebook_dir = f"~/{FOLDER}"
c.Spawner.default_url = FIRST_LESSON
# A kernel on a TCP port could be overheard from any account; a socket in the home folder cannot.
c.Spawner.args = ["--KernelManager.transport=ipc"]

# Learners can read whatever you add here, so a key for a hosted model does not belong in it.
c.Spawner.environment = {**lab_environment(), "OPENBLAS_NUM_THREADS": "1"}
# Lesson 00's button then uses the one model that you share, and not a download for each learner.
c.Spawner.environment["AGENTLIB_CLASS_MODEL"] = "/srv/class-model"

# A class signs in at once: servers and kernels are slow to start, and random ports could clash.
c.Spawner.http_timeout = 600
c.Spawner.args += ["--MappingKernelManager.kernel_info_timeout=300"]
ports = {}


def is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def give_a_port(spawner):
    """Servers can outlive the hub, so a port that it never gave out may still be held."""
    ports.pop(spawner.user.name, None)
    unclaimed = (port for port in range(18000, 32000) if port not in ports.values())
    spawner.port = ports[spawner.user.name] = next(filter(is_free, unclaimed))


c.Spawner.pre_spawn_hook = give_a_port
