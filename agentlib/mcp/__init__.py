"""The Model Context Protocol: tools that live in another program. Start with client.py."""

from agentlib.mcp.client import Connection, connect
from agentlib.mcp.serving import serve_http
from agentlib.mcp.session import ServerError

__all__ = ["Connection", "ServerError", "connect", "serve_http"]
