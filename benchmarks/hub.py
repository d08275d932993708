"""A class on docs/jupyterhub_config.py: everyone signs in, runs lesson 00 and approves its email.

sudo HUB/bin/python benchmarks/hub.py [LEARNERS]      30 by default; see docs/classroom.md

It adds accounts with random passwords to this machine, and removes them at the end. Each learner is
a thread that sends what a browser would: the sign-in form, the cells, and clicks on the stepper.
"""

import json
import pwd
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from email import message_from_bytes
from pathlib import Path

import psutil
import requests
import websocket

from agentlib.course import Lesson
from agentlib.course.copying import FOLDER

CONFIG = Path(__file__).resolve().parent.parent / "docs" / "jupyterhub_config.py"
LESSON = "notebooks/00_start_here.ipynb"
PATIENCE = 600


class Learner:
    def __init__(self, name, number, hub):
        self.name, self.password, self.hub = name, secrets.token_urlsafe(24), hub
        self.server = f"{hub}/user/{name}"
        self.solves = [each for each in (1, 2, 3) if number >> (each - 1) & 1]
        self.web = requests.Session()
        self.web.trust_env = False
        self.buttons, self.errors, self.shown = {}, [], []

    def sign_in(self, password):
        login = f"{self.hub}/hub/login"
        self.web.get(login)
        form = {"username": self.name, "password": password, "_xsrf": self.web.cookies["_xsrf"]}
        return self.web.post(login, form, allow_redirects=False).status_code == 302

    def api(self, method, route, **body):
        token = {"X-XSRFToken": self.web.cookies.get("_xsrf", path=f"/user/{self.name}/")}
        reply = self.web.request(method, f"{self.server}/api/{route}", headers=token, json=body)
        reply.raise_for_status()
        return reply.json()

    def arrive(self):
        assert self.sign_in(self.password), f"{self.name} could not sign in"
        page, deadline = self.web.get(f"{self.hub}/hub/spawn"), time.monotonic() + PATIENCE
        while not (page.url.startswith(self.server) and LESSON in page.url):
            assert time.monotonic() < deadline and page.status_code != 500, page.text
            time.sleep(2)
            page = self.web.get(f"{self.hub}/hub/spawn-pending/{self.name}")
        page.raise_for_status()

    def study(self):
        cells = self.api("GET", f"contents/{LESSON}")["content"]["cells"]
        session = self.api("POST", "sessions", path=LESSON, type="notebook", kernel={})
        url = f"{self.server}/api/kernels/{session['kernel']['id']}/channels"
        cookie = self.web.prepare_request(requests.Request("GET", url)).headers["Cookie"]
        self.socket = websocket.create_connection(f"ws{url[4:]}", PATIENCE, cookie=cookie)
        with closing(self.socket):
            for code in (cell["source"] for cell in cells if cell["cell_type"] == "code"):
                for number in self.solves:
                    solution = Lesson(0).solution_file(number).read_text(encoding="utf-8")
                    code = code.replace(
                        f"lesson.check({number},", f"{solution}lesson.check({number},"
                    )
                self.send("execute_request", code=code, silent=False)
                if "Stepper(agent, GOAL)" in code:
                    for label in ["Next step"] * 5 + ["Approve", "To the end"]:
                        click = {"method": "custom", "content": {"event": "click"}}
                        self.send("comm_msg", comm_id=self.buttons[label], data=click)

    def send(self, kind, **content):
        """Send the kernel a message, and take in what it says until it is idle again."""
        ours = secrets.token_hex(8)
        header = {"msg_id": ours, "msg_type": kind, "session": self.name, "version": "5.3"}
        message = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
        self.socket.send(json.dumps(message | {"channel": "shell"}))
        while True:
            reply = json.loads(self.socket.recv())
            kind, said = reply["msg_type"], reply["content"]
            if kind == "comm_open":
                self.buttons[said["data"]["state"].get("description")] = said["comm_id"]
            elif kind == "execute_result":
                self.shown.append(said["data"]["text/plain"])
            elif kind == "error" or said.get("name") == "stderr" or "did not work" in str(said):
                self.errors.append(said)
            elif said.get("execution_state") == "idle" and ours in reply["parent_header"].values():
                return

    @property
    def course(self):
        return Path(pwd.getpwnam(self.name).pw_dir, FOLDER)


def processes_of(name):
    return [each for each in psutil.process_iter(["username"]) if each.info["username"] == name]


def megabytes(processes):
    """Proportional set size: pages that processes share are divided among them."""
    return sum(each.memory_full_info().pss for each in processes) / 1e6


def system(*command, text=""):
    subprocess.run(command, input=text, encoding="utf-8", check=True)


@contextmanager
def account(learner, homes, *options):
    system("useradd", "--create-home", "--base-dir", homes, *options, learner.name)
    try:
        system("chpasswd", text=f"{learner.name}:{learner.password}")
        yield
    finally:
        for process in (left := processes_of(learner.name)):
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(left, timeout=10)
        system("userdel", "--force", learner.name)


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def running_hub(folder, group, ports):
    """The shipped settings, but for the group's name and the three ports of the hub itself."""
    command = [sys.executable, "-m", "jupyterhub", "-f", CONFIG]
    command += [f"--PAMAuthenticator.allowed_groups={group}"]
    command += [f"--JupyterHub.bind_url=http://127.0.0.1:{ports[0]}"]
    command += [f"--JupyterHub.hub_bind_url=http://127.0.0.1:{ports[1]}"]
    command += [f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{ports[2]}"]
    log = folder / "hub.log"
    with log.open("wb") as file:
        hub = psutil.Popen(command, cwd=folder, stdout=file, stderr=file)
    try:
        while "JupyterHub is now running" not in log.read_text(encoding="utf-8"):
            assert hub.poll() is None, "the hub did not start"
            time.sleep(0.2)
        yield hub, log
    except BaseException:
        print(log.read_text(encoding="utf-8")[-6000:])
        raise
    finally:
        hub.terminate()
        hub.wait(180)


def together(learners, action):
    """How long each one took, when all begin at the same moment."""
    ready = threading.Barrier(len(learners))

    def timed(learner):
        ready.wait()
        started = time.monotonic()
        action(learner)
        return time.monotonic() - started

    with ThreadPoolExecutor(len(learners)) as pool:
        return spread(list(pool.map(timed, learners)))


def spread(values):
    return f"median {statistics.median(values):.0f}, most {max(values):.0f}"


def check_nothing_is_shared(learners):
    emails, ports = set(), set()
    for learner, neighbour in zip(learners, [*learners[1:], learners[0]], strict=True):
        assert not learner.errors, learner.errors
        (email,) = (learner.course / "notebooks/scratch/00/outbox").glob("*.eml")
        assert email.owner() == learner.name
        emails.add(message_from_bytes(email.read_bytes())["Message-ID"])
        assert f"You have passed {len(learner.solves)} of" in learner.shown[-1], learner.shown[-1]
        sockets = [each for p in processes_of(learner.name) for each in p.net_connections()]
        listening = {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}
        assert listening and {each.ip for each in listening} == {"127.0.0.1"}
        assert not ports & listening
        ports |= listening
        assert learner.web.get(f"{neighbour.server}/lab").status_code in (403, 404)
        for course, readable in ((learner.course, True), (neighbour.course, False)):
            look = subprocess.run(["test", "-r", course], user=learner.name, extra_groups=[])
            assert (look.returncode == 0) == readable
    assert len(emails) == len(learners)


def main(size):
    ports, group = free_ports(3), f"trial{secrets.token_hex(2)}"
    url = f"http://127.0.0.1:{ports[0]}"
    outsider, *learners = (Learner(f"{group}-{n:02}", n, url) for n in range(size + 1))
    with ExitStack() as stack:
        homes, state = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        homes.chmod(0o755)
        system("groupadd", group)
        stack.callback(system, "groupdel", group)
        stack.enter_context(account(outsider, homes))
        for learner in learners:
            stack.enter_context(account(learner, homes, "--groups", group))
        hub, log = stack.enter_context(running_hub(state, group, ports))
        assert not outsider.sign_in(outsider.password) and not learners[0].sign_in("wrong")
        print(f"{size} learners at once")
        print("from signing in to JupyterLab, s:", together(learners, Learner.arrive))
        print("lesson 00, with the kernel's start, s:", together(learners, Learner.study))
        print("memory a learner, MB:", spread([megabytes(processes_of(x.name)) for x in learners]))
        ours = [each for each in (hub, *hub.children()) if each.username() == hub.username()]
        print(f"memory of the hub and its proxy, MB: {megabytes(ours):.0f}")
        logged = [row for row in log.read_text(encoding="utf-8").splitlines() if row[:3] == "[E "]
        assert not logged, logged
        check_nothing_is_shared(learners)
        print("No errors. Nobody's outbox, port or progress is shared.")


if __name__ == "__main__":
    main(max(int(sys.argv[1]), 2) if sys.argv[1:] else 30)
