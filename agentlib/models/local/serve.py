"""The process that holds the model. sharing.py starts it, in the folder where they meet."""

import os
import re
import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import xllamacpp
from filelock import FileLock

from agentlib.runtime.storage import write_atomically

# The file's own template drops earlier tool calls and prints the date, which spoils any reuse.
TEMPLATE = Path(__file__).with_name("smollm3.jinja")
IS_SMOLLM3 = re.compile(rb"general\.architecture.{12}smollm3", re.DOTALL)
AT_WORK = re.compile(r"requests_(processing|deferred) [1-9]")
OWNER, ADDRESS = Path("owner"), Path("address")


def parameters(file: Path, context: int, key: str) -> Any:
    params = xllamacpp.CommonParams()
    params.model.path, params.n_ctx, params.n_parallel = str(file), context, 1
    params.n_batch = params.n_ubatch = 128  # it looks for a Stop only between batches
    params.cache_ram_mib = 512  # earlier prompts, so that two notebooks can take turns
    params.sampling.temp = 0  # unless a request says otherwise
    with file.open("rb") as opened:
        if IS_SMOLLM3.search(opened.read(4096)):
            params.chat_template = TEMPLATE.read_text(encoding="utf-8")
    # Left alone, it would serve every user of this computer and every web page.
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.cors_origins, params.cors_credentials = "", False
    params.ui = params.endpoint_slots = False
    params.endpoint_metrics, params.verbosity = True, 1
    return params


def serve(file: Path, context: int, idle_seconds: int) -> None:
    key = secrets.token_urlsafe(32)
    server = xllamacpp.Server(parameters(file, context, key))
    write_atomically(ADDRESS, f"{server.listening_address}/v1 {key}".encode())
    OWNER.touch()
    with suppress(OSError):  # its folder has been deleted, so nobody can find it
        while True:
            time.sleep(min(idle_seconds / 4, 5))
            if AT_WORK.search(server.handle_metrics()):
                OWNER.touch()
            with FileLock("lock"):
                if time.time() - OWNER.stat().st_mtime > idle_seconds:
                    OWNER.unlink()
                    ADDRESS.unlink()
                    break
    os._exit(0)  # without waiting for llama.cpp's threads


if __name__ == "__main__":
    _, _mark, path, tokens, seconds = sys.argv
    serve(Path(path), int(tokens), int(seconds))
