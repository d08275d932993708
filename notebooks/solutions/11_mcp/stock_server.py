from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError


def stock_server(stock):
    server = MCPServer("stock", log_level=None)

    @server.tool()
    def in_stock(item: str) -> int:
        """Count how many of one item are in stock."""
        if item not in stock:
            raise ToolError(f"There is no {item}. Items: {', '.join(stock)}.")
        return stock[item]

    return server
