"""A server on the official SDK, over Streamable HTTP on loopback. Usage: counter.py PORT"""

import sys

from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("counter", log_level="ERROR")


async def count(to: int, context: Context) -> int:
    for number in range(1, to + 1):
        await context.report_progress(number, to)
    return to


for era in ("legacy", "auto"):
    server.add_tool(count, name=f"count_{era}")
server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
