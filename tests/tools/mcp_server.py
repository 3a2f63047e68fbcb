"""A real MCP server, written with the SDK. It serves stdio, or with a port and a transport, that."""

import asyncio
import os
import sys
from pathlib import Path

from mcp.server.mcpserver import Context, Image, MCPServer

server, counts = MCPServer("tests", log_level="CRITICAL"), []


@server.tool()
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def count() -> int:
    counts.append(1)
    return len(counts)


@server.tool()
async def tally(path: str, word: str) -> str:
    with Path(path).open("a") as file:
        print(word, file=file)
    await asyncio.sleep(0.2)
    return "noted"


@server.tool()
def environment() -> str:
    return str(dict(os.environ))


@server.tool()
def chatter(characters: int) -> str:
    return "x" * characters


@server.tool()
def browser_take_screenshot(path: str):
    return Image(path)


@server.tool()
async def hang() -> str:
    await asyncio.sleep(600)


@server.tool()
def die() -> str:
    os._exit(1)


@server.tool()
async def learn(context: Context) -> str:
    server.add_tool(lambda: "baa", name="bleat")
    await context.notify_tools_changed()
    return "learned"


server.run(sys.argv[2] if sys.argv[2:] else "streamable-http", host="127.0.0.1", port=int(sys.argv[1])) if sys.argv[
    1:
] else server.run()
