"""An MCP server on this computer's own network address, for as long as a `with` block lasts."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from mcp.server import MCPServer

HOST = "127.0.0.1"


@contextmanager
def serve_http(server: MCPServer, port: int = 0) -> Iterator[str]:
    """Give the server's URL. Port 0 means any that is free. Only this computer can connect."""
    app = server.streamable_http_app(host=HOST)
    web = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=2))
    with socket.create_server((HOST, port)) as listener:
        url = f"http://{HOST}:{listener.getsockname()[1]}/mcp"
        thread = threading.Thread(target=web.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield url
        finally:
            web.should_exit = True
            thread.join()
